"""Get an answer for every query of a batch that can have one, whatever the others do."""

import random
import re
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext

from rankcheck.api.errors import EngineError
from rankcheck.cluster.hits import Hits
from rankcheck.cluster.retry import retry_rest
from rankcheck.cluster.searches import CaseSearch
from rankcheck.cluster.throttle import RateLimiter
from rankcheck.errors import RefusedError

Answers = dict[str, Hits | EngineError]
# One call for these searches; when the flag is set, it runs them one at a time.
Ask = Callable[[Sequence[CaseSearch], bool], Answers]

_REQUESTS_FAULT = (400, 404, 413, 500)
# This many refusals of single queries, picked at random, with none accepted, stand for the whole batch.
_PROOF_OF_ALL = 24
# After a rejection, every worker asks gently and in turn for this many seconds.
_COOL_DOWN = 10


class BatchRetry:
    def __init__(self, limiter: RateLimiter) -> None:
        self._limiter = limiter
        self._any_accepted = False
        self._universal: EngineError | None = None
        self._gentle_until = 0.0
        self._turn = threading.Lock()

    def answers(self, ask: Ask, searches: Sequence[CaseSearch]) -> Answers:
        """Queries that the cluster was too busy for are asked again, gently, for as long as that gains any."""
        answers: Answers = {}

        def rejected(pending: Sequence[CaseSearch]) -> list[CaseSearch]:
            if answers:
                self._gentle_until = time.monotonic() + _COOL_DOWN
            answers.update(self._split_if_refused(ask, pending))
            return [search for search in pending if may_pass(answers[search.case.id])]

        retry_rest("a batch of queries", rejected, searches, self._limiter.sleep)
        return answers

    def _ask(self, ask: Ask, searches: Sequence[CaseSearch]) -> Answers:
        gently = time.monotonic() < self._gentle_until
        with self._turn if gently else nullcontext():
            self._limiter.wait(len(searches))
            return ask(searches, gently)

    def _split_if_refused(self, ask: Ask, searches: Sequence[CaseSearch]) -> Answers:
        """One bad query fails a whole call without being named, so halve until it stands alone."""
        answers: Answers = {}
        parts, accepted = [list(searches)], False
        refusals: list[EngineError] = []
        while parts:
            part = parts.pop()
            try:
                answers |= self._ask(ask, part)
                accepted = self._any_accepted = True
                continue
            except RefusedError as error:
                if error.status not in _REQUESTS_FAULT:
                    raise
                cause = EngineError(error.type, _without_position(error.reason))
            if len(part) == 1:
                answers[part[0].case.id] = cause
                refusals.append(cause)
            else:
                random.Random(0).shuffle(part)
                parts += [part[len(part) // 2 :], part[: len(part) // 2]]
            proven = not accepted and len(refusals) >= _PROOF_OF_ALL and {one.type for one in refusals} == {cause.type}
            if proven or (cause == self._universal and not self._any_accepted):
                self._universal = cause
                return {search.case.id: cause for search in searches} | answers
        return answers


def may_pass(answer: Hits | EngineError) -> bool:
    return isinstance(answer, EngineError) and answer.may_pass


def _without_position(reason: str) -> str:
    """A line and column in our own call tell the user nothing, and would make one cause look like many."""
    return re.sub(r"^\[\d+:\d+\] |\s+at \[Source: .*", "", reason, flags=re.DOTALL)
