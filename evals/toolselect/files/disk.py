"""Reads files from the disk, with a limit on their size and errors that a user can act on."""

import glob
import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from toolselect.core.location import display_path
from toolselect.errors import InputError
from toolselect.files import lfs
from toolselect.files.project import project_files

MAX_FILE_BYTES = 32 << 20


class _Reader(io.BufferedReader):
    """A large recording stays open for as long as its answers are in use, which is no cause for a warning."""

    def __del__(self) -> None:
        self.close()


class TooLarge(InputError):
    """A file passes the limit on its size."""


class Files:
    """The files on the disk. `git.Commit` overrides `exists`, `matching`, `search` and `open`."""

    def exists(self, path: Path) -> bool:
        return path.is_file()

    def matching(self, folder: Path, pattern: str) -> list[Path]:
        """The files that a glob matches, sorted."""
        names = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
        paths = [folder / name for name in names]
        return sorted(filter(Path.is_file, paths))

    def search(self, folder: Path, suffix: str | tuple[str, ...]) -> list[Path]:
        """The files whose names end so, anywhere in the project that holds the folder. It follows no link."""
        return project_files(folder, suffix)

    def open(self, path: Path) -> io.BufferedIOBase:
        return _Reader(io.FileIO(path), buffer_size=1 << 14)

    def lines(self, path: Path, limit: int) -> Iterator[bytes]:
        with self.open_or_explain(path) as stream:
            yield from lines_of(stream, limit)

    def text(self, path: Path) -> str:
        """A UTF-8 file, without its byte order mark and with Unix line ends."""
        with self.open_or_explain(path) as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise TooLarge(f"{display_path(path)} is larger than the limit of {MAX_FILE_BYTES >> 20} MB. Split it.")
        # UTF-16 can decode as UTF-8, but is then full of NULs.
        if b"\0" in data:
            raise _not_utf8(path)
        try:
            return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
        except UnicodeDecodeError:
            raise _not_utf8(path) from None

    def open_or_explain(self, path: Path) -> io.BufferedIOBase:
        try:
            if not self.exists(path):
                raise InputError(f"There is no file {display_path(path)}. Check the path.")
            stream = self.open(path)
            is_pointer = lfs.is_pointer(stream.read(lfs.MAX_POINTER_BYTES))
            stream.seek(0)
        except OSError as error:
            raise InputError(
                f"Cannot read {display_path(path)}: {error.strerror}. Check the path and its rights."
            ) from error
        if is_pointer:
            stream.close()
            raise lfs.not_pulled(path)
        return stream


def lines_of(stream: io.BufferedIOBase, limit: int) -> Iterator[bytes]:
    """Each line, or as much of it as shows that it is over the limit."""
    return iter(partial(stream.readline, limit + 1), b"")


def _not_utf8(path: Path) -> InputError:
    return InputError(f"{display_path(path)} is not UTF-8 text. Save it with the encoding UTF-8.")


DISK = Files()
