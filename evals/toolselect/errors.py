"""The errors that users see, and the exit codes."""

from enum import IntEnum

INTERRUPTED = "Interrupted. Every answer that arrived is kept. Run the same command again to resume."


class Exit(IntEnum):
    OK = 0
    GATE_FAILED = 1
    BAD_INPUT = 2
    UNMEASURED = 3


class ToolselectError(Exception):
    """A failure whose message names the cause and the remedy."""

    exit_code = Exit.UNMEASURED


class InputError(ToolselectError):
    """A file or an option is wrong. Nothing was sent."""

    exit_code = Exit.BAD_INPUT
