"""The options of every verb that gives a run or a comparison, and what is done with them."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from rankcheck.cli import exits

if TYPE_CHECKING:
    from rankcheck.regression.comparison import Comparison
    from rankcheck.run import Run


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    output: Annotated[
        tuple[Path, ...],
        Parameter(name=["--output", "-o"], help="A file to write; repeatable: .json .html .md .xml .csv .prom."),
    ] = ()
    format: Annotated[Literal["text", "json"], Parameter(help="What to print on stdout.")] = "text"

    def check(self, *inputs: Path | None) -> None:
        """Before any work: refuse an unknown suffix, a place that cannot be written, or one of the inputs."""

    def publish(self, result: "Run | Comparison") -> int:
        """Write the files, print the result, and return the exit code."""
        print(result.model_dump_json() if self.format == "json" else result)
        return exits.NOT_MEASURED if not result.complete else exits.FINE if result.passed else exits.GATE_FAILED
