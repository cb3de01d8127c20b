"""The engine's explanation of a score, reduced to parts whose values can be replaced."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import isclose, prod
from operator import itemgetter
from statistics import fmean
from typing import Any, NamedTuple

_TERM = re.compile(r"weight\((.*) in \d+\)", re.DOTALL)
_FIELD_AND_TERM = re.compile(r"([^\s:(]+):(.*)", re.DOTALL)
_SYNONYM = re.compile(r"([^\s:(]+):([^\s^]+)")
_PHRASE = re.compile(r'"(.*)"(?:~\d+)?', re.DOTALL)
_TIE_BREAKER = re.compile(r"max plus ([\d.eE-]+) times others of")
_OPEN_END = re.compile(r"-?(?:214748364[78]|922337203685477580[78]|Infinity)(?= TO |\])")
_BY_INDEX_OR_VALUES = re.compile(r"IndexOrDocValuesQuery\(indexQuery=(.*?), dvQuery=.*?\)")
_BOOST = re.compile(r"\^[\d.]+$")
_FUNCTION_NAMES = (
    (re.compile(r"field value function.*?doc\['(.*?)'\]"), "{}"),
    (re.compile(r"Function for field (.*?):"), "{}"),
    (re.compile(r"match filter.*?: (?:ConstantScore\((.*)\)|(.*))"), "the weight for {}"),
    (re.compile(r"(script score) function"), "the script"),
    (re.compile(r"(random score) function"), "random_score"),
)
_FEATURE = re.compile(r"function on the (\S+) field for the (\S+) feature|^(Distance score)")
_SCORE_MODE = re.compile(r"score mode \[(\w+)\]")
_SCORE_MODES: dict[str, Callable[[Sequence[float]], float]] = {
    "multiply": prod,
    "sum": sum,
    "avg": fmean,
    "min": min,
    "max": max,
    "first": itemgetter(0),
}
VECTOR_SIMILARITY = "vector similarity"
RESCORE_WEIGHTS = {"primaryWeight": "query_weight", "secondaryWeight": "rescore_query_weight"}

Explanation = Mapping[str, Any]


class Bm25(NamedTuple):
    boost: float
    idf: float
    holders: float | None  # documents with the term; None for a phrase
    frequency: float
    k1: float
    b: float
    length: float
    mean_length: float

    @property
    def tf(self) -> float:
        norm = self.k1 * (1 - self.b + self.b * self.length / self.mean_length)
        return self.frequency / (self.frequency + norm)


@dataclass(eq=False, slots=True)
class Term:
    """A term, a phrase or a set of synonyms that matched in one field."""

    value: float
    field: str
    terms: tuple[str, ...]
    bm25: Bm25 | None  # None under another similarity


@dataclass(eq=False, slots=True)
class Functions:
    """The functions of one `function_score`, combined."""

    value: float
    by_name: dict[str, float] = field(default_factory=dict)
    scale_the_query: bool = False  # a script that reads `_score`; the value is its result over that score
    score_mode: str = "multiply"

    def value_like(self, other: "Functions", name: str) -> float:
        """Its value if this one function gave what it gives in `other`, where it may not apply at all."""
        values = {key: other.by_name.get(key) if key == name else self.by_name[key] for key in (*self.by_name, name)}
        applying = [value for value in values.values() if value is not None]
        return _SCORE_MODES.get(self.score_mode, max)(applying) if applying else 1.0

    @property
    def combined(self) -> float:
        """As `value_like` works it out, which leaves `max_boost` aside."""
        return self.value_like(self, "")


@dataclass(eq=False, slots=True)
class Clause:
    """A clause that gives one number, such as a `constant_score`, a `prefix` or a vector's similarity."""

    value: float
    name: str


@dataclass(eq=False, slots=True)
class Unread:
    """A part whose shape we don't know."""

    value: float
    name: str


Part = Term | Functions | Clause | Unread
# None takes a part out, which in a product is not the same as 0.
Values = Mapping[Part, float | None]


class Combination(NamedTuple):
    combine: Callable[[Sequence[float]], float]
    nodes: list["Node"]


Node = Part | Combination


class ScoreTree:
    def __init__(self, explanation: Explanation) -> None:
        self._root = _read(explanation)
        self.parts = list(_parts(self._root))
        self.terms = [part for part in self.parts if isinstance(part, Term)]
        self.functions = [part for part in self.parts if isinstance(part, Functions)]
        self.unread = {part.name for part in self.parts if isinstance(part, Unread)}
        self.value = float(explanation["value"])

    def value_with(self, values: Values) -> float:
        return (_value(self._root, values) or 0.0) if values else self.value


def _value(node: Node | None, values: Values) -> float | None:
    if not isinstance(node, Combination):
        return None if node is None else values.get(node, node.value)
    found = [value for child in node.nodes if (value := _value(child, values)) is not None]
    return node.combine(found) if found else None


def _parts(node: Node | None) -> Iterator[Part]:
    if isinstance(node, Combination):
        for child in node.nodes:
            yield from _parts(child)
    elif node is not None:
        yield node


def _read(node: Explanation) -> Node | None:
    """None for a filter, which adds nothing."""
    text, value, details = node["description"], float(node["value"]), node.get("details") or []
    if found := _TERM.match(text):
        return _term(found[1], node) or _unread(node)
    if text.startswith("match on required clause"):
        return None
    if text.startswith("min of") and details and details[-1]["description"] == "maxBoost":
        return _functions(node)
    if text.startswith("script score function"):
        return _functions(node)
    if found := _FEATURE.search(text):
        return Functions(value, {found[2] or "distance_feature": value})
    if not details:
        return Clause(value, _clause_name(text))
    combine = _combination(text)
    if combine is None or not isclose(
        combine([float(one["value"]) for one in details]), value, rel_tol=1e-3, abs_tol=1e-9
    ):
        return _unread(node)
    nodes = [child for child in map(_read, details) if child is not None]
    return Combination(combine, nodes) if len(nodes) > 1 else next(iter(nodes), None)


def _clause_name(text: str) -> str:
    if text.startswith("within top"):
        return VECTOR_SIMILARITY
    name = RESCORE_WEIGHTS.get(text) or _plain(_BOOST.sub("", text))
    return name[len("ConstantScore(") : -1] if name.startswith("ConstantScore(") else name


def _plain(clause: str) -> str:
    """A range as `year:[2015 TO *]`, on every engine."""
    return _OPEN_END.sub("*", _BY_INDEX_OR_VALUES.sub(r"\1", clause))


def _combination(text: str) -> Callable[[Sequence[float]], float] | None:
    if found := _TIE_BREAKER.match(text):
        share = float(found[1])
        return lambda values: max(values) + share * (sum(values) - max(values))
    if text.startswith(("sum of", "Score based on")):  # the latter shows the best nested document alone
        return sum
    if text.startswith("avg of"):
        return fmean
    if text.startswith(("max of", "min of")):
        return max if text.startswith("max") else min
    return prod if text.rstrip(":").endswith("product of") else None


def _unread(node: Explanation) -> Unread:
    """Named by its kind alone, without the numbers and terms that differ from one document to the next."""
    text = node["description"].removeprefix("weight(")
    return Unread(float(node["value"]), re.split(r"[(:,]", re.sub(r"\d+", "N", text))[0].strip())


def _term(clause: str, node: Explanation) -> Term | None:
    if clause.startswith("Synonym(") and (pairs := _SYNONYM.findall(clause[:-1])):
        return Term(float(node["value"]), pairs[0][0], tuple(sorted(term for _, term in pairs)), _bm25(node))
    if not (found := _FIELD_AND_TERM.fullmatch(clause)):
        return None
    phrase = _PHRASE.fullmatch(found[2])
    terms = [term.strip("()") for term in phrase[1].split() if term != "?"] if phrase else [found[2]]
    return Term(float(node["value"]), found[1], tuple(terms), _bm25(node))


def _bm25(node: Explanation) -> Bm25 | None:
    try:
        factors = _by_name(node["details"][0])
        idf, tf = factors["idf"], _by_name(factors["tf"])
        holders = _by_name(idf).get("n")
        bm25 = Bm25(
            float(factors["boost"]["value"]) if "boost" in factors else 1.0,
            float(idf["value"]),
            float(holders["value"]) if holders else None,
            float(factors["tf"]["details"][0]["value"]),
            *(float(tf[name]["value"]) for name in ("k1", "b", "dl", "avgdl")),
        )
        reproduced = isclose(bm25.boost * bm25.idf * bm25.tf, float(node["value"]), rel_tol=1e-3)
    except (LookupError, ZeroDivisionError):
        return None
    return bm25 if reproduced else None


def _by_name(node: Explanation) -> dict[str, Explanation]:
    return {detail["description"].partition(",")[0]: detail for detail in node["details"]}


def _functions(node: Explanation) -> Node:
    value = float(node["value"])
    mode = next(filter(None, (_SCORE_MODE.search(one["description"]) for one in _descendants(node))), None)
    functions = Functions(value, dict(_named_functions(node)), score_mode=mode[1] if mode else "multiply")
    scripts = [one for one in _descendants(node) if one["description"].startswith("script score function")]
    if not (reading := [script for script in scripts if "_score" in script["description"] and script["details"]]):
        return functions
    query = reading[0]["details"][0]
    if len(functions.by_name) > 1 or not query["details"] or not float(query["value"]):
        return Unread(value, "a script that reads _score")
    ratio = value / float(query["value"])
    scale = Functions(ratio, {"the script": ratio}, scale_the_query=True)
    return Combination(prod, [*filter(None, [_read(query["details"][0])]), scale])


def _descendants(node: Explanation) -> Iterator[Explanation]:
    yield node
    for detail in node.get("details") or []:
        yield from _descendants(detail)


def _named_functions(node: Explanation) -> Iterator[tuple[str, float]]:
    """Each function with its weight. One with a filter goes by that filter, unless it reads a field."""
    inner = node["details"][0] if node["description"].startswith("min of") else node
    for function in inner["details"] if "score mode" in inner["description"] else [inner]:
        texts = [one["description"] for one in _descendants(function)]
        for pattern, name in _FUNCTION_NAMES:
            if found := next(filter(None, map(pattern.match, texts)), None):
                yield name.format(_plain(found[found.lastindex or 0])), float(function["value"])
                break
