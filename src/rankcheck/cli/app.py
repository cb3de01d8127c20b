"""Dispatch to a verb, and turn whatever goes wrong into one message and an exit code."""

import errno
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cyclopts import App, CycloptsError, Group, Parameter

from rankcheck.cli import exits
from rankcheck.cli.messages import say
from rankcheck.errors import InputError, RankcheckError
from rankcheck.memory import collecting_rarely

# By job. Each is the function `command` of its module, which is imported only when it is used.
_VERBS = {
    "Get started": {
        "demo": ("demo", "Break a mapping on a throwaway engine, and see it caught and explained."),
        "init": ("init", "Write a working suite from judgments, or from queries alone."),
        "validate": ("validate", "Check a suite or a judgments file, and show how it is read."),
    },
    "Measure search": {
        "run": ("run", "Evaluate a suite, alone or against a baseline or a history."),
        "why": ("why", "Say what one run loses, to what, and what to fix first."),
        "score": ("score", "Score a results file, without a cluster."),
    },
    "Check a change": {
        "try": ("trial", "Try a mapping on a hidden copy of the index."),
        "compare": ("compare", "Compare two stored runs."),
    },
    "Get judgments": {
        "unrated": ("unrated", "Write a sheet of the hits that have no judgment."),
        "clicks": ("clicks", "Make judgments from a click log."),
    },
    "Follow it over time": {
        "report": ("report", "Render a stored run again, or the trend of a history."),
        "accept": ("accept", "Make a run the reference of a history."),
    },
}
# Files that we write ourselves turn these into an `InputError`, so one that gets this far is stdout's.
_STDOUT_FAULTS = (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


def _version() -> str:
    from rankcheck.version import __version__

    return __version__


def _app() -> App:
    app = App(
        name="rankcheck",
        help="Measure Elasticsearch search quality, and catch and explain regressions.",
        version=_version,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for place, (job, verbs) in enumerate(_VERBS.items()):
        group = Group(job, sort_key=place)
        for position, (verb, (module, summary)) in enumerate(verbs.items()):
            app.command(f"rankcheck.cli.{module}:command", name=verb, help=summary, group=group, sort_key=position)
    return app


@contextmanager
def _signals_as_ctrl_c() -> Iterator[None]:
    """SIGTERM and a closed terminal clean up as Ctrl-C does."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if on_main_thread and hasattr(signal, name)]
    # Under nohup, SIGHUP is ignored, and must stay so.
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, signal.default_int_handler) for number in heeded}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    try:
        with _signals_as_ctrl_c(), collecting_rarely():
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
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _STDOUT_FAULTS:
            return _give_up_stdout(error)
        say(f"{traceback.format_exc()}\nThis is a bug in rankcheck. Please report it with the lines above.")
        return exits.OUR_BUG


def _give_up_stdout(error: OSError) -> int:
    # Python would complain again when it flushes at exit.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(error, BrokenPipeError):
        return 128 + 13  # the reader, such as `head`, has left
    say(f"Error: stdout cannot be written: {error.strerror}. Send it to another place.")
    return exits.BAD_INPUT
