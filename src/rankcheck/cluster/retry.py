"""The one retry policy: how often something that may pass is tried, and how long to wait in between."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from tenacity import RetryCallState, Retrying, stop_after_attempt, wait_exponential, wait_random

ATTEMPTS = 6
BACKOFF = wait_exponential(multiplier=0.25, max=4) + wait_random(0, 0.1)
# Of `retry_rest`, each of which gained something.
_MAX_ROUNDS = 4 * ATTEMPTS

T = TypeVar("T")
Sleep = Callable[[float], None]

_log = logging.getLogger(__name__)


def retry_while(
    what: str,
    ask: Callable[[int], T],
    may_pass: Callable[[T, int], bool],
    attempts: int = ATTEMPTS,
    sleep: Sleep | None = None,
) -> T:
    """The first answer that is final, or else the last. Both functions get the attempt's number, from 1."""

    def answer(state: RetryCallState) -> T:
        assert state.outcome
        result: T = state.outcome.result()
        return result

    retrying: Retrying = Retrying(
        stop=stop_after_attempt(attempts),
        wait=BACKOFF,
        sleep=sleep or time.sleep,
        retry=lambda state: may_pass(answer(state), state.attempt_number),
        retry_error_callback=answer,
        before_sleep=lambda state: _log.info("%s: attempt %d failed; retrying", what, state.attempt_number),
    )
    return retrying(lambda: ask(retrying.statistics["attempt_number"]))


def retry_rest(
    what: str, ask: Callable[[Sequence[T]], Sequence[T]], items: Sequence[T], sleep: Sleep | None = None
) -> Sequence[T]:
    """`ask` returns the items that the cluster was too busy for. They are asked again for as long as that gains any."""

    def until_any_is_done(pending: Sequence[T]) -> Sequence[T]:
        return retry_while(what, lambda _: ask(pending), lambda rest, _: len(rest) == len(pending), sleep=sleep)

    for _ in range(_MAX_ROUNDS):
        asked, items = items, until_any_is_done(items)
        if len(items) in (0, len(asked)):
            break
        _log.info("%s: the cluster was too busy for %d; retrying", what, len(items))
        (sleep or time.sleep)(0.1)
    return items
