"""Where something was written."""

import os
from pathlib import Path
from typing import NamedTuple


def display_path(path: Path) -> str:
    """A path as the user would type it from the working directory."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


class Location(NamedTuple):
    file: Path
    line: int | None = None

    def __str__(self) -> str:
        return self._with_line(display_path(self.file))

    def under(self, root: Path) -> str:
        """The same on every machine and from every working directory, for reports."""
        return self._with_line(Path(os.path.relpath(self.file, root)).as_posix())

    def _with_line(self, name: str) -> str:
        return f"{name}:{self.line}" if self.line else name
