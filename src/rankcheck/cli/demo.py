"""`rankcheck demo`."""

from dataclasses import replace
from pathlib import Path

from rankcheck.cli.messages import say
from rankcheck.cli.output import Output


def command(*, output: Output = Output()) -> int:
    """Start a throwaway engine, break a mapping, and catch and explain it. Writes rankcheck-demo.html."""
    from rankcheck.workflows.demo import demo

    output = replace(output, output=output.output or (Path("rankcheck-demo.html"),))
    output.check()
    code = output.show(demo(say))
    say(f"\nThe full report: {', '.join(map(str, output.output))}. For your own index: rankcheck init --help")
    return code
