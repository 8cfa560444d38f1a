"""Finds the case entries that `cases` lists or names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from toolselect.core.json_values import Json
from toolselect.core.location import Place, shown
from toolselect.errors import InputError
from toolselect.suite.cases import benchmarks
from toolselect.suite.cases.csv_rows import Columns, read_table
from toolselect.suite.context import Reading, matches
from toolselect.suite.parsing import yaml_json
from toolselect.suite.parsing.located import Map, placed_items
from toolselect.suite.spec import CaseFileSpec, CaseSpec
from toolselect.wording import excerpt, suggest

Entry = tuple[Json, Place]


def case_entries(value: Any, place: Place, reading: Reading) -> list[Entry]:
    entries: list[Entry] = []
    for entry, where in placed_items(value, place):
        with reading.mistakes.caught(where):
            if isinstance(entry, str):
                entries += _from_files(CaseFileSpec(file=entry), reading)
            elif isinstance(entry, dict) and "file" in entry:
                entries += _from_files(reading.mistakes.validate(CaseFileSpec, entry, where), reading)
            else:
                entries.append((_as_case(entry, where), where))
    return entries


def _as_case(entry: Any, place: Place) -> Json:
    if not isinstance(entry, dict):
        raise InputError(f"{place}: {excerpt(repr(entry), 60)} is not a case. Give it an ask and an expect.")
    return entry


def _from_files(spec: CaseFileSpec, reading: Reading) -> Iterator[Entry]:
    for key in spec.columns.keys() - CaseSpec.model_fields.keys():
        raise InputError(f"columns: a case has no key {key}. {suggest(key, CaseSpec.model_fields)}")
    for path in reading.expand(spec.file):
        entries = list(_from_file(path, spec, reading))
        if not entries:
            raise InputError(f"{shown(path)} holds no cases. Add some, each with an ask and an expect.")
        for entry, place in entries:
            names = [entry.get("id"), *(label for label, _ in placed_items(entry.get("expect"), place))]
            if not any(isinstance(name, str | int) and matches(str(name), spec.exclude) for name in names):
                if spec.tags:
                    entry["tags"] = [*(tag for tag, _ in placed_items(entry.get("tags"), place)), *spec.tags]
                yield entry, place


def _from_file(path: Path, spec: CaseFileSpec, reading: Reading) -> Iterator[Entry]:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{shown(path)} is a spreadsheet. Save it as CSV UTF-8, and name that file.")
    text = reading.files.text(path)
    columns = Columns(spec.columns, path, reading.mistakes)
    if path.suffix.lower() in (".csv", ".tsv"):
        yield from read_table(text, path, columns)
        return
    answers = benchmarks.BfclAnswers(path, spec.answers, reading)
    for row, place in _rows(text, path, reading):
        row = _as_case(row, place)
        if "question" in row and "function" in row:
            yield benchmarks.from_bfcl(row, place, answers), place
        elif "function_name" in row and "query" in row and "tools" in row:
            yield from ((case, place) for case in benchmarks.from_functionchat(row, place))
        else:
            yield row if isinstance(row, Map) and not spec.columns else columns.rename(row, place), place


def _rows(text: str, path: Path, reading: Reading) -> list[tuple[Any, Place]]:
    suffix = path.suffix.lower()
    # BFCL's JSON Lines files end in .json.
    first_line = text.lstrip().partition("\n")[0].rstrip()
    if suffix in (".jsonl", ".ndjson") or (suffix == ".json" and first_line[:1] + first_line[-1:] == "{}"):
        rows = list(yaml_json.json_lines(text, path))
        if len(rows) != 1 or not isinstance(rows[0][0], dict) or "cases" not in rows[0][0]:
            return rows
    data = yaml_json.parse(text, path, reading.mistakes)
    return placed_items(data["cases"] if isinstance(data, dict) and list(data) == ["cases"] else data, Place(path))
