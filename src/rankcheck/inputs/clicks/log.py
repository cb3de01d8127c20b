"""What has been read of the logs so far, and what was assumed on the way."""

from collections import Counter, defaultdict

from rankcheck.inputs.clicks.counts import BLANK, DEEPEST, Counts, Numbering
from rankcheck.wording import count, some

_INCOMPLETE = "without a query, a document or a position"
_OUT_OF_RANGE = f"outside the first {DEEPEST} positions"


class ClickLog:
    def __init__(self, first_position: int | None) -> None:
        self.queries = Numbering(lambda text: " ".join(text.split()))
        self.documents = Numbering(str.strip)
        self.counts = Counts()
        self.has_mean_positions = False
        self._first_position = first_position
        self._open: dict[str, Counts] = defaultdict(Counts)
        self._notes: list[str] = []
        self._sources_by_start: dict[int, list[str]] = defaultdict(list)
        self._left_out: Counter[str] = Counter()

    def add(self, source: str, query: int, document: int, position: int | None, impressions: int, clicks: int) -> None:
        """`source` names a file or an application. Each numbers its positions in its own way."""
        if query == BLANK or document == BLANK or position is None:
            self._left_out[_INCOMPLETE] += impressions
        elif not 0 <= position <= DEEPEST:
            self._left_out[_OUT_OF_RANGE] += impressions
        elif impressions:
            self._open[source].add(query, document, position, impressions, clicks)

    def end_sources(self) -> None:
        """Move what was added into `counts`, now that it is known where its positions start."""
        for source in sorted(self._open):
            counts = self._open.pop(source)
            impressions, _ = counts.by_position()
            start = self._first_position
            if start is None:
                # A few zeros among positions that start at 1 stand for "unknown".
                start = 0 if impressions[0] > impressions[1] / 2 else 1
            self._sources_by_start[start].append(source)
            self._left_out[_OUT_OF_RANGE] += int(impressions[DEEPEST if start == 0 else 0])
            self.counts.take(counts, start)

    def note(self, sentence: str) -> None:
        if sentence not in self._notes:
            self._notes.append(sentence)

    @property
    def notes(self) -> list[str]:
        starts, left_out = sorted(self._sources_by_start.items()), sorted(self._left_out.items())
        return [
            *self._notes,
            *(f"Positions start at {start} in {some(sources)}." for start, sources in starts),
            *(f"Left out {count(number, 'impression')} {why}." for why, number in left_out if number),
        ]
