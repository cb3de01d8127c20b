"""Get an answer for every query of a batch that can have one, whatever the others do."""

import random
import re
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

from rankcheck.api.causes import Cause
from rankcheck.cluster.connection import ATTEMPTS
from rankcheck.cluster.load import Pace
from rankcheck.cluster.searches import CaseSearch
from rankcheck.errors import RefusedError

Hits = list[dict[str, Any]]
Answers = dict[str, Hits | Cause]
# One call for these searches; when the flag is set, it runs them one at a time.
Ask = Callable[[Sequence[CaseSearch], bool], Answers]

_REQUESTS_FAULT = (400, 404, 413, 500)
# This many refusals of single queries, picked at random, with none accepted, stand for the whole batch.
_PROOF_OF_ALL = 24
_MAX_ROUNDS = 4 * ATTEMPTS
# After a rejection, every worker asks gently and in turn for this many seconds.
_COOL_DOWN = 10


class Persistence:
    def __init__(self, pace: Pace) -> None:
        self._pace = pace
        self._any_accepted = False
        self._universal: Cause | None = None
        self._gentle_until = 0.0
        self._turn = threading.Lock()

    def answers(self, ask: Ask, searches: Sequence[CaseSearch]) -> Answers:
        """Queries that the cluster was too busy for are asked again, gently, for as long as that gains any."""
        answers = self._split_if_refused(ask, searches)
        fruitless = 0
        for _ in range(_MAX_ROUNDS):
            again = [search for search in searches if may_pass(answers[search.case.id])]
            fruitless = fruitless + 1 if len(again) == len(searches) else 0
            if not again or fruitless == ATTEMPTS:
                break
            self._pace.sleep(0.1 * 2**fruitless + random.uniform(0, 0.1))
            searches = again
            self._gentle_until = time.monotonic() + _COOL_DOWN
            answers |= self._split_if_refused(ask, searches)
        return answers

    def _ask(self, ask: Ask, searches: Sequence[CaseSearch]) -> Answers:
        gently = time.monotonic() < self._gentle_until
        with self._turn if gently else nullcontext():
            self._pace.wait(len(searches))
            return ask(searches, gently)

    def _split_if_refused(self, ask: Ask, searches: Sequence[CaseSearch]) -> Answers:
        """One bad query fails a whole call without being named, so halve until it stands alone."""
        answers: Answers = {}
        parts, accepted = [list(searches)], False
        refusals: list[Cause] = []
        while parts:
            part = parts.pop()
            try:
                answers |= self._ask(ask, part)
                accepted = self._any_accepted = True
                continue
            except RefusedError as error:
                if error.status not in _REQUESTS_FAULT:
                    raise
                cause = Cause(error.type, _without_position(error.reason))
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


def may_pass(answer: Hits | Cause) -> bool:
    return isinstance(answer, Cause) and answer.may_pass


def _without_position(reason: str) -> str:
    """A line and column in our own call tell the user nothing, and would make one cause look like many."""
    return re.sub(r"^\[\d+:\d+\] |\s+at \[Source: .*", "", reason, flags=re.DOTALL)
