"""The errors that users see, and the exit codes."""

from enum import IntEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toolselect.core.location import Location

INTERRUPTED = "Interrupted. Every answer that arrived is kept. Run the same command again to resume."


class Exit(IntEnum):
    """The exit code of a command."""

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

    def __init__(self, message: str, *, location: "Location | None" = None) -> None:
        """With a location, the error prints as `FILE:LINE: message`."""
        super().__init__(message if location is None else f"{location}: {message}")
        self.message = message
        self.location = location
