"""The ways in which one text might replace another in a file, with all else left as it is."""

import ast
import json
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import yaml

from toolselect.core.skills import FRONT_MATTER, SKILL_FILE, UNQUOTED_DESCRIPTION
from toolselect.files.literals import Occurrence
from toolselect.suite.parsing.yaml_json import JSON_LINES_SUFFIXES

_JSON_DESCRIPTION = re.compile(r'"description"\s*:\s*("(?:[^"\\]|\\.)*+")')
_FOLD_AT = 100
_JAVASCRIPT = (".js", ".mjs", ".cjs", ".ts", ".mts")


def edits_in(path: Path, text: str, old: str, new: str) -> Iterator[str]:
    """The file's text with one description replaced, in each way that might do."""
    if path.name == SKILL_FILE:
        return _skill_edits(text, old, new)
    if path.suffix.lower() in JSON_LINES_SUFFIXES or path.suffix.lower() == ".json":
        return json_edits(text, old, new)
    return yaml_edits(text, old, new)


def _skill_edits(text: str, old: str, new: str) -> Iterator[str]:
    match = FRONT_MATTER.match(text)
    if match is None:
        return
    before, front_matter, after = text[: match.start("yaml")], match["yaml"], text[match.end("yaml") :]
    for token in _description_tokens(front_matter):
        # A skill's description is read without the newline that ends a block.
        if token.value.strip() == old:
            yield from (before + edited + after for edited in yaml_edits(front_matter, token.value, new))
    unquoted = UNQUOTED_DESCRIPTION.search(front_matter)
    if unquoted and unquoted["text"].split() == old.split():
        end = unquoted.start("text") + len(unquoted["text"].rstrip())
        quoted = json.dumps(new, ensure_ascii=False)
        yield before + front_matter[: unquoted.start("text")] + quoted + front_matter[end:] + after


def json_edits(text: str, old: str, new: str) -> Iterator[str]:
    """One for each description that has the old text."""
    for match in _JSON_DESCRIPTION.finditer(text):
        if json.loads(match[1]) == old:
            yield text[: match.start(1)] + json.dumps(new, ensure_ascii=False) + text[match.end(1) :]


def yaml_edits(text: str, old: str, new: str) -> Iterator[str]:
    """For each description that has the old text: in its own style first, and then in double quotes."""
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    text = text.removeprefix(mark)
    newline = "\r\n" if "\r\n" in text else "\n"
    for token in _description_tokens(text):
        if token.value == old and token.start_mark and token.end_mark:
            start, end = token.start_mark.index, token.end_mark.index
            for spelling in _spellings(text[start:end], token.style, new):
                yield mark + text[:start] + spelling.replace("\n", newline) + text[end:]


def _description_tokens(text: str) -> Iterator[yaml.ScalarToken]:
    previous = None
    with suppress(yaml.YAMLError):
        for token in yaml.scan(text, Loader=yaml.SafeLoader):
            if isinstance(token, yaml.ScalarToken):
                if previous == "description":
                    yield token
                previous = token.value


def _spellings(written: str, style: str | None, new: str) -> Iterator[str]:
    written = written.replace("\r\n", "\n")
    ending = written[len(written.rstrip()) :]
    if style in ("|", ">") and written.strip().count("\n"):
        header, body = written.split("\n", 1)
        indent = " " * (len(body.lstrip("\n")) - len(body.lstrip()))
        lines = new.strip()
        if style == ">":
            lines = textwrap.fill(lines, _FOLD_AT, break_long_words=False, break_on_hyphens=False)
        yield f"{header}\n{textwrap.indent(lines, indent)}{ending}"
    elif style == "'":
        yield "'" + new.replace("'", "''") + "'"
    elif style is None:
        yield new
    yield json.dumps(new, ensure_ascii=False) + ending


def source_edit(text: str, place: Occurrence, new: str) -> str:
    """The new text, escaped for the literal that it goes into."""
    escaped = new.strip().replace("\\", "\\\\")
    if len(place.quote) == 3:
        line = text[text.rfind("\n", 0, place.start) + 1 :]
        indent = line[: len(line) - len(line.lstrip(" \t"))]
        escaped = re.sub(r"\n(?=.)", f"\n{indent}", escaped)
        escaped = re.sub(rf"{place.quote[0]}(?={place.quote[0]}|$)", r"\\\g<0>", escaped)
        if "\r\n" in text:
            escaped = escaped.replace("\n", "\r\n")
    else:
        escaped = escaped.replace(place.quote, f"\\{place.quote}").replace("\n", "\\n")
    if place.file.suffix in _JAVASCRIPT and "`" in text[: place.start]:
        # Any literal may lie inside a template, and these escapes are harmless where it does not.
        escaped = escaped.replace("${", "\\${")
        if place.quote != "`":
            escaped = escaped.replace("`", "\\`")
    return text[: place.start] + escaped + text[place.end :]


def could_run_as_code(text: str, place: Occurrence, new: str) -> bool:
    """Whether a model's words might leave the literal, which may interpolate, or be part of another or of a comment."""
    if place.file.suffix == ".py":
        shape = _python_without_strings(text)
        return shape is None or shape != _python_without_strings(source_edit(text, place, new))
    before = text[: text.rfind(place.quote, 0, place.start)]
    line = before.rpartition("\n")[2]
    risky = ["*/", "\r", "\u2028", "\u2029"]
    risky += [quote for quote in "'\"" if quote != place.quote and quote in line]
    has_prefix = re.search(r"\w$", line) is not None
    if has_prefix or place.file.suffix not in _JAVASCRIPT:
        risky += ["{", "}", "$", "#", "\\", "`", "\n", place.quote[0]]
    return any(characters in new.strip() for characters in risky)


def _python_without_strings(source: str) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.encode())
    except (SyntaxError, ValueError):
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = ""
    return ast.dump(tree)
