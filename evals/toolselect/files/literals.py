"""Finds a text among the string literals and docstrings of source code, however it is wrapped or escaped."""

import re
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

# White space, its escapes, or a backslash that continues the line.
_SPACE = r"(?:\s|\\[nrt]|\\\r?\n)"
# The end of one literal and the start of the next, side by side or with a plus between them.
_SEAM = r"""(?:["'`][\s\\]*+\+?\s*+[rfu]?["'`])"""
_BETWEEN_WORDS = rf"{_SEAM}?(?:{_SPACE}{_SEAM}?)+"
_OPENING = rf"""(?P<quote>\"\"\"|'''|["'`]){_SPACE}*+"""
# A docstring may go on below its description, with its arguments for instance.
_ENDING = rf"(?={_SPACE}*+(?P=quote)|[ \t]*\r?\n)"


class Occurrence(Struct, frozen=True, kw_only=True):
    """A place where a text stands at the start of a literal."""

    file: Path
    line: int
    start: int
    """The offset of its first character in the file's text."""
    end: int
    """The offset after its last character. Escapes, indentation and the seams of joined literals lie in between."""
    quote: str
    """What opens the literal: one quotation mark, three of them, or a backtick."""


def find_literals(text: str, sources: Mapping[Path, str]) -> list[Occurrence]:
    """Every occurrence in these files. Any white space in the text matches any other."""
    words = text.split()
    candidates = _files_with_its_words(text, sources)
    if not words or not candidates:
        return []
    body = _BETWEEN_WORDS.join("".join(map(_character_pattern, word)) for word in words)
    pattern = re.compile(f"{_OPENING}(?P<text>{body}){_ENDING}")
    occurrences = []
    for path in candidates:
        for match in pattern.finditer(sources[path]):
            occurrences.append(_occurrence(path, match))
    return occurrences


def find_argument_docs(name: str, text: str, sources: Mapping[Path, str]) -> list[Occurrence]:
    """Every place where a Python docstring describes an argument of this name so, in Google, Sphinx or NumPy style."""
    if not text.strip():
        return []
    name = re.escape(name)
    label = rf"{name}(?: \(.*\))?:\s+|:param (?:.* )?{name}:\s+|{name}(?: : .*)?\r?\n\s+"
    body = r"\s+".join(map(re.escape, text.split()))
    pattern = re.compile(rf"""^[ \t]*(?:{label})(?P<text>{body})(?=[ \t]*(?:\r?$|\"\"\"|'''))""", re.MULTILINE)
    occurrences = []
    for path in _files_with_its_words(text, sources):
        source = sources[path]
        for match in pattern.finditer(source):
            start, end = match.span("text")
            quotes = re.findall(r"\"{3}|'{3}", source[:start])
            if path.suffix == ".py" and quotes:
                line = source.count("\n", 0, start) + 1
                occurrences.append(Occurrence(file=path, line=line, start=start, end=end, quote=quotes[-1]))
    return occurrences


def _files_with_its_words(text: str, sources: Mapping[Path, str]) -> list[Path]:
    """A plain search for the longest words rules out most files, far faster than the pattern would."""
    paths = list(sources)
    words = sorted(set(re.findall(r"[A-Za-z0-9_]+", text)), key=len, reverse=True)
    for word in words[:5]:
        paths = [path for path in paths if word in sources[path]]
    return paths


def _character_pattern(character: str) -> str:
    if character in "\"'`\\$":
        return rf"\\?{re.escape(character)}"
    if not character.isascii():
        return rf"(?:{character}|(?i:\\u{ord(character):04x}))"
    return re.escape(character)


def _occurrence(path: Path, match: re.Match[str]) -> Occurrence:
    source = match.string
    start, end = match.span("text")
    return Occurrence(
        file=path,
        line=source.count("\n", 0, start) + 1,
        start=start,
        end=end,
        quote=match["quote"],
    )
