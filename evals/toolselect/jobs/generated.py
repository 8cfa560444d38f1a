"""The files of cases that `draft` and `import` write. They only add to them, so a person's edits stay."""

import json
from pathlib import Path

from toolselect.core.json_values import Json
from toolselect.core.location import display_path
from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.files.atomic_write import save
from toolselect.files.disk import DISK
from toolselect.recordings.keys import digest
from toolselect.suite.editing import with_cases


class GeneratedCases:
    """cases/NAME/KIND.yaml, with a ledger of all that was ever written, so that a deleted case does not come back."""

    def __init__(self, suite: Suite, kind: str) -> None:
        self._suite = suite
        self.path = suite.path.parent / suite.name / f"{kind}.yaml"
        self._ledger_path = self.path.with_name(f"{kind}.ledger.json")
        self.written = self._read_ledger()
        """For each tool, the fingerprints of the cases that were written for it."""

    def note(self, tool: str, fingerprint: str) -> None:
        self.written.setdefault(tool, []).append(fingerprint)

    def add(self, entries: list[Json], *, header: str, options: Json | None = None) -> None:
        """Appends the entries, saves what was noted, and names the file in the suite, as a sample with `options`."""
        if not entries and not self.path.is_file():
            return
        # This goes first, since it can refuse.
        suite_text = self._suite_with_file(options or {})
        append_cases(self.path, entries, header=header)
        save(self._ledger_path, json.dumps(self.written, indent=1, ensure_ascii=False) + "\n")
        if suite_text:
            save(self._suite.path.resolve(), suite_text)

    def _suite_with_file(self, options: Json) -> str | None:
        """None if the suite reads the file already."""
        text = _exact_text(self._suite.path)
        name = f"{self._suite.name}/{self.path.name}"
        is_read = any(case.location.file == self.path for case in self._suite.cases)
        if is_read or any(name in line.partition("#")[0] for line in text.splitlines()):
            return None
        return with_cases(text, [{"file": name, "sample": True, **options}], self._suite.path)

    def _read_ledger(self) -> dict[str, list[str]]:
        # Whoever deletes the whole file means to start again.
        if not self.path.is_file() or not self._ledger_path.is_file():
            return {}
        try:
            return {tool: list(items) for tool, items in json.loads(DISK.text(self._ledger_path)).items()}
        except (ValueError, AttributeError, TypeError) as error:
            raise InputError(
                f"{display_path(self._ledger_path)} is damaged. Restore it from git. If you delete it instead, cases "
                "that you removed may come back."
            ) from error


def fingerprint(content: object) -> str:
    return digest(content)[:12]


def append_cases(path: Path, entries: list[Json], *, header: str) -> None:
    """`header` becomes the comment at the top of a new file."""
    if not entries:
        return
    comment = "".join(f"# {line}".rstrip() + "\n" for line in header.splitlines())
    text = _exact_text(path) if path.is_file() else comment
    save(path.resolve(), with_cases(text, entries, path))


def _exact_text(path: Path) -> str:
    """With its own line ends and byte order mark. Reading it the usual way first gives the usual errors."""
    DISK.text(path)
    return path.read_bytes().decode()
