"""Keeps track of a program and of all that it starts, so that nothing is left running."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

SECONDS_TO_END = 0.5


class ProcessTree:
    """A program and its descendants. Clients often start servers outside their own process group."""

    def __init__(self, program: subprocess.Popen[bytes]) -> None:
        self._program = program
        self._root = psutil.Process(program.pid)
        self._seen = {self._root}

    def note_descendants(self) -> None:
        """Once the program has ended, nothing tells which processes were its own."""
        with suppress(psutil.Error):
            self._seen.update(self._root.children(recursive=True))

    def stop(self) -> None:
        self.note_descendants()
        self._signal(force=False)
        try:
            with suppress(subprocess.TimeoutExpired):
                self._program.wait(SECONDS_TO_END)
        finally:
            self._signal(force=True)
        self._program.wait()

    def _signal(self, *, force: bool) -> None:
        for process in self._seen.copy():
            with suppress(psutil.Error):
                if force:
                    process.kill()
                else:
                    process.terminate()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._program.pid, signal.SIGKILL if force else signal.SIGTERM)


@contextmanager
def termination_as_interrupt() -> Iterator[None]:
    """A cancelled job or a closed terminal then cleans up as Ctrl-C does."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    numbers = [number for number in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
