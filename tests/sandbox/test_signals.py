"""Signals start the clean-up, and cannot cut it short."""

import signal
import subprocess
import sys

import pytest

from rankcheck.sandbox import lifetime
from rankcheck.sandbox.lifetime import cleanup_stack

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
PROGRAM = """
import signal, sys
from rankcheck.sandbox.lifetime import cleanup_stack

signal.signal(signal.SIGHUP, signal.SIG_DFL)  # nohup passes on "ignore"

def clean_up():
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.raise_signal(number)
    print("clean", flush=True)

with cleanup_stack() as cleanup:
    cleanup.callback(clean_up)
    signal.raise_signal(int(sys.argv[1]))
print("went on")
"""


@pytest.mark.parametrize("number", SIGNALS, ids=lambda number: number.name)
def test_the_clean_up_finishes_and_then_the_program_ends(number):
    done = subprocess.run([sys.executable, "-c", PROGRAM, str(number.value)], capture_output=True, text=True)
    assert (done.stdout, -done.returncode in SIGNALS) == ("clean\n", True)


def test_a_signal_during_an_ordinary_clean_up_comes_after_it():
    before, steps = [*map(signal.getsignal, SIGNALS)], []
    with pytest.raises(KeyboardInterrupt), cleanup_stack() as cleanup:
        cleanup.callback(lambda: [signal.raise_signal(signal.SIGINT), steps.append("clean")])
    assert (steps, [*map(signal.getsignal, SIGNALS)]) == (["clean"], before)


def test_a_clean_up_that_hangs_can_be_interrupted(monkeypatch):
    monkeypatch.setattr(lifetime, "HOLD_SECONDS", 0)
    steps = []
    with pytest.raises(KeyboardInterrupt), cleanup_stack() as cleanup:
        cleanup.callback(lambda: [signal.raise_signal(signal.SIGINT), steps.append("clean")])
    assert steps == []


def test_a_signal_after_a_finished_clean_up_is_no_echo():
    with cleanup_stack():  # as when a sandbox engine outlives each trial
        for _ in range(2):
            with pytest.raises(KeyboardInterrupt), cleanup_stack():
                signal.raise_signal(signal.SIGINT)


def test_a_programs_own_handler_gets_every_signal():
    received = []
    previous = signal.signal(signal.SIGTERM, lambda number, frame: received.append(number))
    try:
        with cleanup_stack():
            signal.raise_signal(signal.SIGTERM)
            signal.raise_signal(signal.SIGTERM)
    finally:
        signal.signal(signal.SIGTERM, previous)
    assert received == [signal.SIGTERM] * 2
