"""The files of cases that `draft` and `import` write. They only add to them, so a person's edits stay."""

import json
import os
from pathlib import Path
from typing import Any

import msgspec
import yaml

from toolselect.core.json_values import Json
from toolselect.core.location import display_path
from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.files.atomic_write import save_edits
from toolselect.files.disk import DISK
from toolselect.recordings.keys import digest
from toolselect.suite.editing import listed_cases, with_cases
from toolselect.suite.generated_files import generated_path


class GeneratedCases:
    """cases/NAME/KIND.yaml, with a ledger of all that was ever written, so that a deleted case does not come back."""

    def __init__(self, suite: Suite, kind: str) -> None:
        self._suite = suite
        self.path = generated_path(suite.path, kind)
        self._ledger_path = self.path.with_name(f"{kind}.ledger.json")
        self.written = self._read_ledger()
        """For each tool, the fingerprints of the cases that were written for it."""
        self.refuse_globs_that_match(self.path)

    def note(self, tool: str, fingerprint: str) -> None:
        self.written.setdefault(tool, []).append(fingerprint)

    def add(self, entries: list[Json], *, header: str) -> None:
        """Names the file in the suite as a sample, appends the entries, and saves what was noted.

        In that order, wherever it is stopped, the suite reads all that was written, so none of it is written twice.
        """
        is_new = not self.path.is_file()
        if is_new and not entries:
            return
        texts = {}
        suite_path = self._suite.path
        if self.path not in self._named_files():
            entry = {"file": f"{self._suite.name}/{self.path.name}", "sample": True}
            texts[suite_path] = with_cases(_exact_text(suite_path), [entry], suite_path)
        if entries:
            texts[self.path] = _appended(self.path, entries, header=header)
        if is_new:
            # A ledger may be left from before the file was deleted.
            save_edits({self._ledger_path: _ledger_text({})})
        texts[self._ledger_path] = _ledger_text(self.written)
        save_edits(texts)

    def refuse_globs_that_match(self, path: Path) -> None:
        """Through a glob, the suite would read the cases twice, or read disputed ones."""
        for named in self._named_files():
            pattern = os.path.relpath(named, self._suite.path.parent)
            relative = path.relative_to(self._suite.path.parent)
            # Path.match knows no **, and matches from the right unless both start at the root.
            forms = (pattern, pattern.replace(f"**{os.sep}", ""))
            if named != path and any((os.sep / relative).match(os.sep + form) for form in forms):
                raise InputError(
                    f"{pattern}, under cases, would also match {display_path(path)}, which this command writes. "
                    "Name those files one by one, or move them to a folder of their own."
                )

    def _named_files(self) -> list[Path]:
        paths = []
        for entry in cases_as_written(self._suite.path):
            name = entry.get("file") if isinstance(entry, dict) else entry
            if isinstance(name, str):
                paths.append(Path(os.path.normpath(self._suite.path.parent / name.replace("\\", "/"))))
        return paths

    def _read_ledger(self) -> dict[str, list[str]]:
        # A link is read in any case, since it may lead to a file that is no ledger and must not be overwritten.
        is_needed = self.path.is_file() or self._ledger_path.is_symlink()
        if not is_needed or not self._ledger_path.is_file():
            return {}
        try:
            written = msgspec.json.decode(DISK.text(self._ledger_path), type=dict[str, list[str]])
        except msgspec.DecodeError as error:
            raise InputError(
                f"{display_path(self._ledger_path)} is damaged. Restore it from git. If you delete it instead, cases "
                "that you removed may come back."
            ) from error
        # Whoever deletes the whole file means to start again.
        return written if self.path.is_file() else {}


def fingerprint(content: object) -> str:
    return digest(content)[:12]


def append_cases(path: Path, entries: list[Json], *, header: str) -> None:
    """`header` becomes the comment at the top of a new file."""
    if entries:
        save_edits({path: _appended(path, entries, header=header)})


def _appended(path: Path, entries: list[Json], *, header: str) -> str:
    comment = "".join(f"# {line}".rstrip() + "\n" for line in header.splitlines())
    text = _exact_text(path) if path.is_file() else comment
    return with_cases(text, entries, path)


def cases_as_written(path: Path) -> list[Any]:
    if not path.is_file():
        return []
    try:
        return listed_cases(DISK.text(path))
    except yaml.YAMLError as error:
        raise InputError(f"{display_path(path)} is not valid YAML. Correct it, and run the command again.") from error


def _ledger_text(written: dict[str, list[str]]) -> str:
    return json.dumps(written, indent=1, ensure_ascii=False) + "\n"


def _exact_text(path: Path) -> str:
    """With its own line ends and byte order mark. Reading it the usual way first gives the usual errors."""
    DISK.text(path)
    return path.read_bytes().decode()
