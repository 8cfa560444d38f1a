"""Reads the environment, and adds a file's variables to it when the user names one."""

import io
import os
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from toolselect.core.location import display_path
from toolselect.core.model import Model
from toolselect.errors import InputError

_MAX_FILE_SIZE = 128 << 10
_lock = threading.Lock()
# How many calls rely on each variable that came from a file. The Python API may be called from several threads.
_users: Counter[str] = Counter()


def variable(name: str | None) -> str:
    """Empty where it is not set."""
    if not name:
        return ""
    return os.environ.get(name, "").strip()


@contextmanager
def env_file(path: str | Path | None) -> Iterator[None]:
    """Sets the file's variables for the length of the block. One that already has a value keeps it."""
    values = {} if path is None else _read(Path(path))
    with _lock:
        added = [name for name in values if _users[name] or not variable(name)]
        for name in added:
            if not _users[name]:
                os.environ[name] = values[name]
            _users[name] += 1
    try:
        yield
    finally:
        with _lock:
            for name in added:
                _users[name] -= 1
                if not _users[name]:
                    os.environ.pop(name, None)


def _read(path: Path) -> dict[str, str]:
    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    text = _text_of(path)
    for binding in parse_stream(io.StringIO(text)):
        # The line itself may hold a key, so it is not shown.
        if binding.error or "\0" in binding.original.string or "=" in (binding.key or ""):
            raise InputError(f"{path}:{binding.original.line}: This line cannot be read. Write it as NAME=value.")
    return {name: value for name, value in dotenv_values(stream=io.StringIO(text)).items() if value}


def _text_of(path: Path) -> str:
    """The file may be a pipe."""
    try:
        with path.open(encoding="utf-8-sig") as stream:
            text = stream.read(_MAX_FILE_SIZE + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror}). Check the path after --env-file.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if len(text) > _MAX_FILE_SIZE:
        raise InputError(f"{path} is larger than the limit of {_MAX_FILE_SIZE >> 10} KB. Keep only the keys in it.")
    return text


def env_file_hint(model: Model) -> str:
    """A sentence, with a space before it, where no file was named but a .env lies here or near the model's suite."""
    if _users.total():
        return ""
    folders = [Path.cwd()]
    if model.location:
        folders += model.location.file.parents[:2]
    for folder in folders:
        if (folder / ".env").is_file():
            return f" A .env file is read only on request: --env-file {display_path(folder / '.env')}"
    return ""
