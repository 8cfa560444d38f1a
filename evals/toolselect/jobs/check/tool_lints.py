"""The few faults of tool design that are known to mislead models. Each rule is tuned to stay quiet when unsure."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from toolselect.core import json_schema
from toolselect.core.tools import Tool, Tools
from toolselect.wording import excerpt, listing, nearest

_FILLER = frozenset(
    {"a", "an", "the", "of", "for", "to", "in", "on", "by", "and", "or", "with", "from", "this", "that", "is", "it"}
    | {"up", "look", "some", "about", "use", "used", "tool", "thing", "stuff", "various", "related"}
)
_EMPTY_WORDS = frozenset({"information", "info", "data", "handle", "manage", "process", "do", "doe", "work", "helper"})
_SYNONYMS = {"find": "search", "lookup": "search", "fetch": "get", "read": "get", "retrieve": "get", "remove": "delete"}
_VERBS = frozenset({"get", "list", "create", "update", "delete", "add", "set", "search", "calculate"})
_VERB_ARGUMENTS = frozenset({"method", "action", "operation", "op", "command", "verb"})
_VALUE = r"""['"`]?[\w./-]+['"`]?(?: \([^)]*\))?"""
_VALUES_IN_PROSE = re.compile(
    rf"(?:one of|options|(?:valid|allowed|possible|accepted|supported) values|either|must be)(?: are| is)?:?\s+"
    rf"({_VALUE}(?:(?:,? or |,? and |, | ?\| ?){_VALUE}){{1,7}})\s*(?:[.);]|$)",
    re.IGNORECASE,
)
_IDENTIFIER = r"""['"`]?([a-z][a-z0-9]*(?:[_-][a-z0-9]+)*_[a-z0-9]+)['"`]?"""
_POINTER = re.compile(rf"\b(?i:use|call|see|try|prefer)(?: the)? {_IDENTIFIER}(?![\w=:(])|{_IDENTIFIER} tool\b")
_LONG_LIST = 20


class Flaw(NamedTuple):
    rule: str
    tools: tuple[Tool, ...]
    detail: str = ""
    argument: str = ""


def flaws_of(tools: Tools) -> Iterator[Flaw]:
    names = {tool.name for tool in tools}
    for tool in tools:
        if not tool.description.strip():
            yield Flaw("no-description", (tool,))
        elif _is_vague(tool):
            yield Flaw("vague-description", (tool,), excerpt(tool.description, 60))
        yield from _argument_flaws(tool)
        yield from _dangling(tool, names)
    yield from _overlaps(tools)
    if len(tools) >= _LONG_LIST and _share_in_families(tools) < 0.4:
        yield Flaw("no-families", tools[:1], f"and {len(tools) - 1} more share few prefixes")


@lru_cache(maxsize=1 << 14)
def _words(text: str) -> tuple[str, ...]:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return tuple(word.removesuffix("s") if len(word) > 3 else word for word in words)


def _meaning(text: str) -> frozenset[str]:
    return frozenset(_SYNONYMS.get(word, word) for word in _words(text) if word not in _FILLER)


def _is_vague(tool: Tool) -> bool:
    """It says nothing that the name does not, and is very short or leans on an empty word."""
    said = _meaning(tool.description)
    adds_nothing = not said - _meaning(tool.name) - _EMPTY_WORDS - {"get"}
    is_short = len(_words(tool.description)) <= 3 and tool.description.isascii() and len(said) <= 1
    return is_short or (adds_nothing and (len(_words(tool.description)) <= 3 or bool(said & _EMPTY_WORDS)))


def _argument_flaws(tool: Tool) -> Iterator[Flaw]:
    for name, schema in json_schema.properties(tool.parameters).items():
        if not isinstance(schema, dict):
            continue
        values = schema.get("enum")
        if name.lower() in _VERB_ARGUMENTS and isinstance(values, list) and len(values) > 1:
            yield Flaw("verb-argument", (tool,), f"{name} is {listing(map(str, values), most=4, word='or')}", name)
        is_open_text = schema.get("type") == "string" and values is None
        found = _VALUES_IN_PROSE.search(str(schema.get("description", ""))[:2000]) if is_open_text else None
        if found and "etc" not in found[1]:
            yield Flaw("values-in-prose", (tool,), f"{name} takes {excerpt(found[1].rstrip('.'), 80)}", name)


def _dangling(tool: Tool, names: set[str]) -> Iterator[Flaw]:
    mentioned = {found[1] or found[2] for found in _POINTER.finditer(tool.description)} - names
    if mentioned:
        nodes = list(json_schema.walk(tool.parameters))
        own = {path.rpartition(".")[2] for path, _ in nodes}
        own |= {str(value) for _, node in nodes if isinstance(node.get("enum"), list) for value in node["enum"]}
        for name in sorted(mentioned - own):
            close = nearest(name, names - {tool.name}, 0.7)
            yield Flaw("missing-tool", (tool,), f"points to {name}" + (f" (perhaps {close})" if close else ""))


def _overlaps(tools: Tools) -> Iterator[Flaw]:
    alike: defaultdict[frozenset[str], list[Tool]] = defaultdict(list)
    for tool in tools:
        alike[_meaning(tool.name)].append(tool)
    found = {pair: "their names mean the same" for group in alike.values() for pair in combinations(group, 2)}
    said = {tool: words for tool in tools if len(words := _meaning(tool.description)) > 1}
    for first, second in combinations(said, 2):
        ours, theirs = said[first], said[second]
        # Words that also tell the names apart, as with create and delete, are difference enough.
        telling = (_meaning(first.name) ^ _meaning(second.name)) & ((ours ^ theirs) | _VERBS)
        if len(ours & theirs) >= 0.75 * len(ours | theirs) and not telling:
            found[first, second] = "their descriptions say much the same"
    for (first, second), detail in found.items():
        if first.name not in second.description and second.name not in first.description:
            yield Flaw("overlap", (first, second), detail)


def _share_in_families(tools: Tools) -> float:
    """A family shares a first word, or a noun after a verb, as get_issue and list_issues do."""
    words = [set(_words(tool.name)[:2]) | set(_words(tool.name)[-1:]) for tool in tools]
    uses = Counter(word for own in words for word in own - _VERBS)
    return sum(any(uses[word] >= 3 for word in own) for own in words) / len(tools)
