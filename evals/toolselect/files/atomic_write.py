"""Writes a whole file or nothing."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from toolselect.errors import ToolselectError


def save(path: Path, content: str | bytes) -> None:
    """Writes a file of toolselect's own. A link in its place is replaced, as a stranger's link could lead anywhere."""
    _save_all({path: content})


def save_edits(contents: Mapping[Path, str | bytes]) -> None:
    """Writes files of the user's, in order. A link stays a link, and a full disk leaves all of them as they were."""
    _save_all({Path(os.path.realpath(path)): content for path, content in contents.items()})


def _save_all(contents: Mapping[Path, str | bytes]) -> None:
    """Writes temporary files and only then renames them, so that a crash never leaves half a file."""
    # Threads share a process id, and so do containers that share a folder.
    temporaries = {path: path.with_name(f".{os.urandom(8).hex()}.tmp") for path in contents}
    try:
        for path, content in contents.items():
            _write(temporaries[path], content, like=path)
        for path, temporary in temporaries.items():
            temporary.replace(path)
    except OSError as error:
        raise unwritable(path, error) from error
    finally:
        for temporary in temporaries.values():
            with suppress(OSError):
                temporary.unlink()


def _write(path: Path, content: str | bytes, *, like: Path) -> None:
    if isinstance(content, str):
        content = content.encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as stream:
        # A private file stays private. A new file has no mode to copy, and some file systems have none.
        with suppress(OSError):
            shutil.copymode(like, path)
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def unwritable(path: Path, error: OSError) -> ToolselectError:
    """The error to raise when a write to `path` has failed."""
    return ToolselectError(
        f"Cannot write to {path.parent}: {error.strerror}. Free some space or make the folder writable, "
        "then run the command again. Nothing already stored is lost."
    )
