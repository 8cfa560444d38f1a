"""Adds entries to a user's YAML list of cases, and leaves every other byte of the file as it is."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from toolselect.core.json_values import Json
from toolselect.core.location import display_path
from toolselect.errors import InputError


def with_cases(text: str, entries: list[Json], path: Path) -> str:
    """`text` is that of a suite, or of a file of cases, which `path` names for errors."""
    newline = "\r\n" if "\r\n" in text else "\n"
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    body = text.removeprefix(mark)
    new = _NewEntries(entries)
    try:
        start, end, added = _insertion(body, new)
        edited = body[:start] + added.replace("\n", newline) + body[end:]
        is_right = _parsed(edited) == _expected(_parsed(body), new)
    except yaml.YAMLError:
        is_right = False
    if not is_right:
        raise InputError(
            f"toolselect cannot add to the cases in {display_path(path)} without changing its layout. Write them as a "
            "list with one entry a line, each starting with a dash, and run the command again."
        )
    return mark + edited


def listed_cases(text: str) -> list[Any]:
    """The entries of a suite's `cases`, or of a file of cases, as they are written. Raises YAMLError."""
    return _cases_in(_parsed(text))


def as_block(entries: list[Json]) -> str:
    return yaml.dump(entries, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**9)


class _NewEntries:
    """Entries in either style of YAML. Writing YAML is slow, so it is done once."""

    def __init__(self, entries: list[Json]) -> None:
        self._entries = entries
        self._block = as_block(entries)

    def block(self, indent: int = 0) -> str:
        return re.sub(r"(?m)^(?=.)", " " * indent, self._block)

    def flow(self) -> str:
        return ", ".join(json.dumps(entry, ensure_ascii=False) for entry in self._entries)


class _Dumper(yaml.SafeDumper):
    """Writes a text on one line, in quotes wherever it could be misread."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        is_plain = re.fullmatch(r"[^\W\d][\w ./?!,'-]*", data) and "\n" not in data
        return self.represent_scalar("tag:yaml.org,2002:str", data, style=None if is_plain else '"')


_Dumper.add_representer(str, _Dumper.represent_str)


def _parsed(text: str) -> object:
    """With every scalar as text, so that no reading of dates or numbers can fail."""
    return yaml.load(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))


def _expected(document: object, new: _NewEntries) -> object:
    added = _parsed(new.block())
    assert isinstance(added, list)
    if isinstance(document, dict):
        return document | {"cases": _cases_in(document) + added}
    return _cases_in(document) + added


def _cases_in(document: object) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else []
    cases = document.get("cases")
    if cases in (None, "", "null", "~"):
        return []
    return cases if isinstance(cases, list) else [cases]


def _insertion(text: str, new: _NewEntries) -> tuple[int, int, str]:
    """The part of the text to replace, and what takes its place."""
    root = yaml.compose(text, Loader=yaml.SafeLoader)
    if root is None:
        return _after_line(text, len(text), new.block())
    if not isinstance(root, yaml.MappingNode):
        return _into_list(text, root, new)
    for key, value in root.value:
        if key.value == "cases":
            return _into_value(text, key, value, new, is_in_flow=bool(root.flow_style))
    if root.flow_style:
        return _before_bracket(text, root, f'"cases": [{new.flow()}]')
    return _after_line(text, _end_of(root), "cases:\n" + new.block(2))


def _into_value(
    text: str, key: yaml.Node, value: yaml.Node, new: _NewEntries, *, is_in_flow: bool
) -> tuple[int, int, str]:
    start, end = value.start_mark.index, _end_of(value)
    if isinstance(value, yaml.SequenceNode) and (value.value or is_in_flow):
        return _into_list(text, value, new)
    is_empty = not value.value or value.tag.endswith(":null")
    if is_in_flow or not (is_empty or _is_block(value)):
        kept = "" if is_empty else f"{text[start:end]}, "
        return start, end, f"[{kept}{new.flow()}]"
    if not is_empty:
        # One case, written as a mapping, becomes the first of a list.
        indent = value.start_mark.column
        _, stop, added = _after_line(text, end, new.block(indent))
        return start, stop, "- " + re.sub(r"\r?\n(?=.)", "\n  ", text[start:stop]).replace("\r\n", "\n") + added
    _, stop, added = _after_line(text, end, new.block(key.start_mark.column + 2))
    return len(text[:start].rstrip(" ")), stop, text[end:stop].replace("\r\n", "\n") + added


def _into_list(text: str, node: yaml.Node, new: _NewEntries) -> tuple[int, int, str]:
    if not _is_block(node):
        return _before_bracket(text, node, new.flow())
    first = node.value[0].start_mark.index
    dash = text.rfind("-", 0, first)
    return _after_line(text, _end_of(node), new.block(dash - text.rfind("\n", 0, dash) - 1))


def _before_bracket(text: str, node: yaml.Node, added: str) -> tuple[int, int, str]:
    if not node.value:
        return node.end_mark.index - 1, node.end_mark.index - 1, added
    end = _end_of(_last_child(node))
    return end, end, f", {added}"


def _after_line(text: str, position: int, added: str) -> tuple[int, int, str]:
    if position == 0 or text[position - 1] == "\n":
        return position, position, added
    end = text.find("\n", position)
    if end < 0:
        return len(text), len(text), f"\n{added}"
    return end + 1, end + 1, added


def _end_of(node: yaml.Node) -> int:
    """A block's own end lies after the comments that follow it."""
    while _is_block(node):
        node = _last_child(node)
    return int(node.end_mark.index)


def _last_child(node: yaml.Node) -> yaml.Node:
    last: yaml.Node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return last


def _is_block(node: yaml.Node) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style
