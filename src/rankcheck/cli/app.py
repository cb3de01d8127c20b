"""Dispatch to a verb, and turn whatever goes wrong into one message and an exit code."""

import gc
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cyclopts import App, CycloptsError, Parameter

from rankcheck.cli import exits
from rankcheck.cli.messages import say
from rankcheck.errors import InputError, RankcheckError

# Each is the function `command` of its module, which is imported only when it is used.
_VERBS = {
    "demo": ("demo", "Break a mapping on a throwaway engine, and see it caught and explained."),
    "init": ("init", "Write a working suite from a judgments file."),
    "validate": ("validate", "Check a suite or a judgments file."),
    "run": ("run", "Evaluate a suite on a cluster, alone or against a baseline."),
    "try": ("trial", "Try a mapping on a hidden copy of the index."),
    "score": ("score", "Score a results file, without a cluster."),
    "compare": ("compare", "Compare two stored runs."),
    "report": ("report", "Render a stored run again, or the trend of a history."),
    "accept": ("accept", "Make a run the reference of a history."),
    "unrated": ("unrated", "Write a sheet of the hits that have no judgment."),
}


def _version() -> str:
    from importlib.metadata import version

    return version("rankcheck")


def _app() -> App:
    app = App(
        name="rankcheck",
        help="Measure Elasticsearch search quality, and catch and explain regressions.",
        version=_version,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for position, (verb, (module, summary)) in enumerate(_VERBS.items()):
        app.command(f"rankcheck.cli.{module}:command", name=verb, help=summary, sort_key=position)
    return app


@contextmanager
def _whole_process_settings() -> Iterator[None]:
    """A scheduler's SIGTERM saves and cleans up as Ctrl-C does; and runs are large, acyclic data not worth scanning."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000, 50, 100)
    on_main_thread = threading.current_thread() is threading.main_thread()
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler) if on_main_thread else None
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        if previous is not None:
            signal.signal(signal.SIGTERM, previous)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    try:
        with _whole_process_settings():
            code = _app()(arguments, exit_on_error=False, print_error=False)
            sys.stdout.flush()
        return int(code or exits.FINE) if arguments else exits.BAD_INPUT
    except CycloptsError as error:
        say(f"Error: {error} See --help.")
        return exits.BAD_INPUT
    except RankcheckError as error:
        say(f"Error: {error}")
        return exits.BAD_INPUT if isinstance(error, InputError) else exits.NOT_MEASURED
    except KeyboardInterrupt:
        say("Interrupted.")
        return exits.NOT_MEASURED
    except BrokenPipeError:
        # The reader, such as `head`, has left. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + 13
    except Exception:
        say(f"{traceback.format_exc()}\nThis is a bug in rankcheck. Please report it with the lines above.")
        return exits.OUR_BUG
