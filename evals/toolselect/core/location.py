"""Where something was written."""

import os
from pathlib import Path
from typing import NamedTuple


def display_path(path: Path) -> str:
    """A path as the user would type it from the working directory."""
    if path.is_relative_to(Path.cwd()):
        return str(path.relative_to(Path.cwd()))
    return str(path)


class Location(NamedTuple):
    """A file, and a line in it if that is known."""

    file: Path
    line: int | None = None

    def __str__(self) -> str:
        return self._with_line(display_path(self.file))

    def under(self, root: Path) -> str:
        """The location relative to `root`, so that a report reads the same on every machine."""
        return self._with_line(Path(os.path.relpath(self.file, root)).as_posix())

    def _with_line(self, name: str) -> str:
        return f"{name}:{self.line}" if self.line else name
