"""The first step of every job that is given a suite's name."""

from collections.abc import Callable
from pathlib import Path

from toolselect.core.suite import Suite
from toolselect.suite.load import find_suite, load_suite


def open_suite(named: str | Path | None, *, sync: bool, log: Callable[[str], None], needs_cases: bool = True) -> Suite:
    """Finds and loads a suite, and logs what was skipped while reading it."""
    suite = load_suite(find_suite(named), sync=sync, needs_cases=needs_cases)
    for note in suite.notes:
        log(note)
    return suite
