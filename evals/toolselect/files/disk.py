"""Where a suite's files come from: the disk here, a git commit in `git.py`."""

import glob
import io
from collections.abc import Iterator
from pathlib import Path

from toolselect.core.location import display_path
from toolselect.errors import InputError

MAX_FILE_BYTES = 32 << 20


class Files:
    def exists(self, path: Path) -> bool:
        return path.is_file()

    def matching(self, folder: Path, pattern: str) -> list[Path]:
        found = (folder / name for name in glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207
        return sorted(path for path in found if path.is_file())

    def open(self, path: Path) -> io.BufferedIOBase:
        return path.open("rb")

    def lines(self, path: Path, limit: int) -> Iterator[bytes]:
        """Each line, or as much of it as shows that it is over the limit."""
        with self._opened(path) as stream:
            while line := stream.readline(limit + 1):
                yield line

    def text(self, path: Path) -> str:
        with self._opened(path) as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"{display_path(path)} is larger than the limit of {MAX_FILE_BYTES >> 20} MB. Split it.")
        not_text = InputError(f"{display_path(path)} is not UTF-8 text. Save it with the encoding UTF-8.")
        if b"\0" in data:
            raise not_text
        try:
            return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
        except UnicodeDecodeError:
            raise not_text from None

    def _opened(self, path: Path) -> io.BufferedIOBase:
        try:
            if not self.exists(path):
                raise InputError(f"There is no file {display_path(path)}. Check the path.")
            return self.open(path)
        except OSError as error:
            raise InputError(
                f"Cannot read {display_path(path)}: {error.strerror}. Check the path and its rights."
            ) from error


DISK = Files()
