"""Git LFS, which commits a short pointer in place of a file's content."""

import re
from pathlib import Path

from toolselect.core.location import display_path
from toolselect.errors import InputError

MAX_POINTER_BYTES = 1024
_POINTER_START = b"version https://git-lfs.github.com/spec/"


def is_pointer(content: bytes) -> bool:
    return content.startswith(_POINTER_START)


def object_path(store: Path, pointer: bytes) -> Path | None:
    """Where a repository's LFS store has the content, if it was fetched."""
    match = re.search(rb"^oid sha256:([0-9a-f]{64})", pointer, re.MULTILINE)
    if match is None:
        return None
    digest = match[1].decode()
    path = store / "objects" / digest[:2] / digest[2:4] / digest
    return path if path.is_file() else None


def not_pulled(path: Path) -> InputError:
    return InputError(
        f"{display_path(path)} is a Git LFS pointer, and its content is not here. "
        "Install Git LFS and run: git lfs pull (with actions/checkout, set lfs: true)"
    )


def not_fetched(path: Path, commit: str) -> InputError:
    return InputError(
        f"{display_path(path)} is in Git LFS, and its content at {commit[:7]} is not here. "
        f"Install Git LFS and run: git lfs fetch origin {commit}"
    )
