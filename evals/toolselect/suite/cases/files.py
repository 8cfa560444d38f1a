"""Finds the case entries that `cases` lists or names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from toolselect.core.json_values import Json
from toolselect.core.location import Location, display_path
from toolselect.errors import InputError
from toolselect.suite.cases import benchmarks
from toolselect.suite.cases.csv_rows import Columns, read_table
from toolselect.suite.context import LoadContext, matches
from toolselect.suite.parsing import yaml_json
from toolselect.suite.parsing.located import Map, located_items
from toolselect.suite.spec import CaseFileSpec, CaseSpec
from toolselect.wording import excerpt, suggest

Entry = tuple[Json, Location]


def case_entries(value: Any, location: Location, context: LoadContext) -> list[Entry]:
    entries: list[Entry] = []
    for entry, where in located_items(value, location):
        with context.problems.caught(where):
            if isinstance(entry, str):
                entries += _from_files(CaseFileSpec(file=entry), context)
            elif isinstance(entry, dict) and "file" in entry:
                entries += _from_files(context.problems.validate(CaseFileSpec, entry, where), context)
            else:
                entries.append((_as_case(entry, where), where))
    return entries


def _as_case(entry: Any, location: Location) -> Json:
    if not isinstance(entry, dict):
        raise InputError(f"{location}: {excerpt(repr(entry), 60)} is not a case. Give it an ask and an expect.")
    return entry


def _from_files(spec: CaseFileSpec, context: LoadContext) -> Iterator[Entry]:
    for key in spec.columns.keys() - CaseSpec.model_fields.keys():
        raise InputError(f"columns: a case has no key {key}. {suggest(key, CaseSpec.model_fields)}")
    for path in context.expand(spec.file):
        entries = list(_from_file(path, spec, context))
        if not entries:
            raise InputError(f"{display_path(path)} holds no cases. Add some, each with an ask and an expect.")
        for entry, location in entries:
            names = [entry.get("id"), *(label for label, _ in located_items(entry.get("expect"), location))]
            if not any(isinstance(name, str | int) and matches(str(name), spec.exclude) for name in names):
                if spec.tags:
                    entry["tags"] = [*(tag for tag, _ in located_items(entry.get("tags"), location)), *spec.tags]
                yield entry, location


def _from_file(path: Path, spec: CaseFileSpec, context: LoadContext) -> Iterator[Entry]:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{display_path(path)} is a spreadsheet. Save it as CSV UTF-8, and name that file.")
    text = context.files.text(path)
    columns = Columns(spec.columns, path, context.problems)
    if path.suffix.lower() in (".csv", ".tsv"):
        yield from read_table(text, path, columns)
        return
    answers = benchmarks.BfclAnswers(path, spec.answers, context)
    for row, location in _rows(text, path, context):
        row = _as_case(row, location)
        if "question" in row and "function" in row:
            yield benchmarks.from_bfcl(row, location, answers), location
        elif "function_name" in row and "query" in row and "tools" in row:
            yield from ((case, location) for case in benchmarks.from_functionchat(row, location))
        else:
            yield row if isinstance(row, Map) and not spec.columns else columns.rename(row, location), location


def _rows(text: str, path: Path, context: LoadContext) -> list[tuple[Any, Location]]:
    suffix = path.suffix.lower()
    # BFCL's JSON Lines files end in .json.
    first_line = text.lstrip().partition("\n")[0].rstrip()
    if suffix in (".jsonl", ".ndjson") or (suffix == ".json" and first_line[:1] + first_line[-1:] == "{}"):
        rows = list(yaml_json.json_lines(text, path))
        if len(rows) != 1 or not isinstance(rows[0][0], dict) or "cases" not in rows[0][0]:
            return rows
    data = yaml_json.parse(text, path, context.problems)
    return located_items(data["cases"] if isinstance(data, dict) and list(data) == ["cases"] else data, Location(path))
