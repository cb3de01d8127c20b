"""Send a `RankEvalRequest` as it is."""

from pydantic import ValidationError

from rankcheck.api.request import RankEvalRequest
from rankcheck.api.response import RankEvalResponse
from rankcheck.cluster.connection import Connection
from rankcheck.cluster.target import capabilities
from rankcheck.errors import ClusterError, InputError, RefusedError
from rankcheck.wording import quoted, some


def rank_eval(connection: Connection, index: str, request: RankEvalRequest) -> RankEvalResponse:
    _check_rated_indices(connection, index, request)
    return send(connection, index, request)


def send(connection: Connection, index: str, request: RankEvalRequest) -> RankEvalResponse:
    """Every `_rank_eval` call goes through here."""
    try:
        body = request.to_json()
    except ValueError as error:
        raise InputError(f"The _rank_eval request cannot be written as JSON: {error}. Use plain JSON values.") from None
    answer = connection.call_unparsed("POST", index, "_rank_eval", body=body, params=request.to_params())
    try:
        if isinstance(answer, bytes):
            return RankEvalResponse.model_validate_json(answer)
        return RankEvalResponse.model_validate(answer)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise ClusterError(f"The answer to _rank_eval has an unknown shape ({place}: {first['msg']}).") from None


def _check_rated_indices(connection: Connection, index: str, request: RankEvalRequest) -> None:
    options = {name: value for name, value in request.to_params().items() if name not in ("search_type", "filter_path")}
    try:
        concrete, _ = capabilities(connection, index, "_id", options)
    except RefusedError as error:
        if error.type in ("index_not_found_exception", "index_closed_exception"):
            return  # the server lists these under `failures`
        raise
    for item in request.requests:
        for rating in item.ratings:
            if rating.index not in concrete:
                raise InputError(
                    f"request {quoted(item.id)}: document {quoted(rating.id)} is rated in {quoted(rating.index)}, "
                    f"but hits from {quoted(index)} carry the concrete index {some(concrete)}, so it could never "
                    "match. Rate it there, or use a Suite, which finds the index itself."
                )
