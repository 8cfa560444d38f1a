"""Finds the case entries that `cases` lists, and those in the files that it names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from toolselect.core.json_values import Json
from toolselect.core.location import Location, display_path
from toolselect.errors import InputError
from toolselect.files.disk import TooLarge
from toolselect.suite.cases import benchmarks
from toolselect.suite.cases.columns import Columns
from toolselect.suite.cases.csv_rows import read_csv
from toolselect.suite.context import LoadContext, matches
from toolselect.suite.parsing import yaml_json
from toolselect.suite.parsing.located import Entry, LocatedDict, as_list, is_blank, located_items
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.spec import CaseFileSpec, CaseSpec
from toolselect.wording import excerpt, suggest

_SPREADSHEET_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")
_CSV_SUFFIXES = (".csv", ".tsv")
_MARKDOWN_SUFFIXES = (".md", ".markdown")
_YAML_SUFFIXES = (".yaml", ".yml")
# The keys of spans, of exported traces, of fine-tuning examples and of logged requests.
_KEYS_OF_A_LOG = frozenset(
    {"resourceSpans", "resource_spans", "spans", "span_id", "spanId", "trace_id", "traceId", "attributes"}
    | {"observations", "run_type", "messages", "contents", "request", "response"}
)


def case_entries(value: Any, location: Location, context: LoadContext) -> list[Entry]:
    """Each item of `cases` is a file's name, a file with options, or a case."""
    entries: list[Entry] = []
    for item, item_location in located_items(value, location):
        with context.problems.catching(item_location):
            if isinstance(item, str):
                entries.extend(_read_files(CaseFileSpec({"file": item}), context))
            elif isinstance(item, dict) and "file" in item:
                spec = context.problems.validate(CaseFileSpec, item, item_location)
                entries.extend(_read_files(spec, context))
            else:
                entries.append(_as_entry(item, item_location))
    return entries


def _as_entry(value: Any, location: Location) -> Entry:
    if not isinstance(value, dict):
        raise InputError(f"{excerpt(repr(value), 60)} is not a case. Give it an ask and an expect.", location=location)
    return Entry(raw=value, location=location)


def _read_files(spec: CaseFileSpec, context: LoadContext) -> Iterator[Entry]:
    for key in spec.columns:
        if key not in CaseSpec.KEYS:
            raise InputError(f"columns: a case has no key {key}. {suggest(key, CaseSpec.KEYS)}")
    for path in context.case_files(spec.file):
        entries = list(_read_file(path, spec, context))
        if not entries and not _was_emptied(path, context):
            raise InputError(f"{display_path(path)} holds no cases. Add some, each with an ask and an expect.")
        for entry in entries:
            if spec.exclude and _is_excluded(entry, spec.exclude):
                continue
            _add_file_defaults(entry, spec)
            yield entry


def _add_file_defaults(entry: Entry, spec: CaseFileSpec) -> None:
    for key, default in (("sample", spec.sample), ("repeats", spec.repeats)):
        if default is not None and is_blank(entry.raw.get(key)):
            entry.raw[key] = default
    if spec.tags:
        entry.raw["tags"] = as_list(entry.raw.get("tags")) + spec.tags


def _was_emptied(path: Path, context: LoadContext) -> bool:
    """Whether a file with no cases is YAML that still has its comments. A blank file is more likely an accident."""
    return path.suffix.lower() in _YAML_SUFFIXES and bool(context.files.text(path).strip())


def _expected_names(expect: Any) -> Iterator[Any]:
    for label in as_list(expect):
        if isinstance(label, dict):
            yield label.get("tool")
            yield from _expected_names(label.get("all"))
        else:
            yield label


def _is_excluded(entry: Entry, patterns: list[str]) -> bool:
    """Whether the case's id, or a tool that it expects, matches."""
    names = [entry.raw.get("id"), *_expected_names(entry.raw.get("expect"))]
    return any(isinstance(name, str | int) and matches(str(name), patterns) for name in names)


def _read_file(path: Path, spec: CaseFileSpec, context: LoadContext) -> Iterator[Entry]:
    suffix = path.suffix.lower()
    if suffix in _SPREADSHEET_SUFFIXES:
        raise InputError(f"{display_path(path)} is a spreadsheet. Save it as CSV UTF-8, and name that file.")
    text = _read_text(path, context)
    columns = Columns(spec.columns, path, context.problems)
    if suffix in _CSV_SUFFIXES:
        return read_csv(text, path, columns, context.problems)
    if suffix in _MARKDOWN_SUFFIXES:
        # Its parser is slow to import.
        from toolselect.suite.cases.markdown_rows import read_markdown

        return read_markdown(text, path, columns, context.problems)
    return _read_yaml_or_json(text, path, spec, columns, context)


def _read_text(path: Path, context: LoadContext) -> str:
    suffix = path.suffix.lower()
    hint = f"If it is a log of model calls, make cases from it with: toolselect import SUITE {display_path(path)}"
    if suffix == ".gz":
        raise InputError(f"{display_path(path)} is compressed. Unpack it. {hint}")
    try:
        return context.files.text(path)
    except TooLarge as error:
        if suffix in _CSV_SUFFIXES + _MARKDOWN_SUFFIXES + _YAML_SUFFIXES:
            raise
        raise InputError(f"{error} {hint}") from error


def _read_yaml_or_json(
    text: str, path: Path, spec: CaseFileSpec, columns: Columns, context: LoadContext
) -> Iterator[Entry]:
    answers = benchmarks.BfclAnswers(path, spec.answers, context)
    rows = _parse_rows(text, path, context.problems)
    _refuse_log([value for value, _ in rows if isinstance(value, dict)], path, columns)
    for value, location in rows:
        row = _as_entry(value, location).raw
        if benchmarks.is_bfcl(row):
            cases = [benchmarks.from_bfcl(row, location, answers)]
        elif benchmarks.is_functionchat(row):
            cases = benchmarks.from_functionchat(row, location)
        elif isinstance(row, LocatedDict) and not spec.columns:
            # YAML is written by hand, so an unknown key in it is a mistake and not a spare column.
            cases = [row]
        else:
            cases = [columns.to_case(row, location)]
        for case in cases:
            yield Entry(raw=case, location=location)


def _refuse_log(rows: list[Json], path: Path, columns: Columns) -> None:
    if any(map(columns.has_expect, rows)) or all(map(_KEYS_OF_A_LOG.isdisjoint, rows)):
        return
    raise InputError(
        f"{display_path(path)} looks like a log of model calls, and no row has an expect. Remove it from cases, and "
        f"make cases from it with: toolselect import SUITE {display_path(path)}\n"
        "If it does hold labels, name their column, as in {file: FILE, columns: {ask: Prompt, expect: Tool}}."
    )


def _parse_rows(text: str, path: Path, problems: Problems) -> list[tuple[Any, Location]]:
    """The rows of a file: one a line, a list, or a list under `cases`."""
    if _looks_like_json_lines(text, path):
        rows = list(yaml_json.json_lines(text, path))
        if not _is_one_line_document(rows):
            return rows
    document = yaml_json.parse(text, path, problems)
    if isinstance(document, dict) and list(document) == ["cases"]:
        document = document["cases"]
    return located_items(document, Location(path))


def _looks_like_json_lines(text: str, path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix not in (".json", ".log"):
        return suffix in yaml_json.JSON_LINES_SUFFIXES
    # BFCL's JSON Lines files end in .json.
    first_line = text.lstrip().partition("\n")[0].rstrip()
    return first_line.startswith("{") and first_line.endswith("}")


def _is_one_line_document(rows: list[tuple[Any, Location]]) -> bool:
    """Whether the only row is `{"cases": [...]}`, and so no case itself."""
    if len(rows) != 1:
        return False
    value, _ = rows[0]
    return isinstance(value, dict) and "cases" in value
