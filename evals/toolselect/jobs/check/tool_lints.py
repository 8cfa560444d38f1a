"""The few faults of tool design that are known to mislead models. Each rule is tuned to stay quiet when unsure."""

import re
from collections import Counter
from collections.abc import Iterator

from toolselect.core import json_schema
from toolselect.core.json_values import Json
from toolselect.core.suite import Suite
from toolselect.core.tools import SKILL_PREFIX, Tool, Tools
from toolselect.jobs.check.finding_lints import lint_skills
from toolselect.jobs.check.findings import Finding
from toolselect.jobs.check.overlaps import pairs_with_like_descriptions, pairs_with_like_names
from toolselect.jobs.check.words import VERBS, keywords_in, words_in
from toolselect.scoring.arguments import validator_of
from toolselect.suite.cases.selectors import VERB_ARGUMENTS
from toolselect.wording import excerpt, listing, nearest

# `doe` is what words_in makes of `does`.
_VAGUE_WORDS = frozenset({"information", "info", "data", "handle", "manage", "process", "do", "doe", "work", "helper"})


# As in "One of: up, down."
_VALUE = r"""['"`]?[\w./-]+['"`]?(?: \([^)]*\))?"""
_VALUES_IN_PROSE = re.compile(
    rf"(?:one of|options|(?:valid|allowed|possible|accepted|supported) values|either|must be)(?: are| is)?:?\s+"
    rf"({_VALUE}(?:(?:,? or |,? and |, | ?\| ?){_VALUE}){{1,7}})\s*(?:[.);]|$)",
    re.IGNORECASE,
)
# As in "use reopen_issue" or "the reopen_issue tool".
_IDENTIFIER = r"""['"`]?([a-z][a-z0-9]*(?:[_-][a-z0-9]+)*_[a-z0-9]+)['"`]?"""
_TOOL_MENTION = re.compile(rf"\b(?i:use|call|see|try|prefer)(?: the)? {_IDENTIFIER}(?![\w=:(])|{_IDENTIFIER} tool\b")

# A list of this many tools should have at least this share of them in families of at least this size.
_LONG_LIST = 20
_MIN_SHARE_IN_FAMILIES = 0.4
_MIN_FAMILY_SIZE = 3


def lint_tools(suite: Suite) -> Iterator[Finding]:
    """The findings in the suite's tools, and in each list that a case has of its own."""
    yield from lint_skills(suite)
    tool_lists = [suite.tools] + [case.tools for case in suite.cases]
    # Most cases share one list, and hashing it for each would take time for each of its tools.
    by_identity = {id(tools): tools for tools in tool_lists}
    for tools in dict.fromkeys(by_identity.values()):
        names = {tool.name for tool in tools}
        for tool in tools:
            yield from _lint_description(tool)
            yield from _lint_arguments(tool)
            yield from _lint_mentions(tool, names)
            yield from _lint_schema(tool)
        yield from _lint_overlaps(tools)
        yield from _lint_families(tuple(tool for tool in tools if not tool.skill))


def _finding(rule: str, tool: Tool, *, detail: str = "", argument: str = "") -> Finding:
    return Finding(rule=rule, location=tool.location, subjects=(tool.name,), detail=detail, argument=argument)


def _lint_description(tool: Tool) -> Iterator[Finding]:
    if not tool.description.strip():
        yield _finding("no-description", tool)
    elif _is_vague(tool):
        yield _finding("vague-description", tool, detail=excerpt(tool.description, 60))


def _is_vague(tool: Tool) -> bool:
    """It has one keyword at most, or it adds nothing to the name and is very short or leans on a vague word."""
    keywords = keywords_in(tool.description)
    is_short = len(words_in(tool.description)) <= 3
    # Some scripts have no spaces, so that a whole sentence counts as one word.
    if is_short and len(keywords) <= 1 and tool.description.isascii():
        return True
    beyond_the_name = keywords - keywords_in(tool.name) - _VAGUE_WORDS - {"get"}
    if beyond_the_name:
        return False
    return is_short or not keywords.isdisjoint(_VAGUE_WORDS)


def _lint_arguments(tool: Tool) -> Iterator[Finding]:
    for name, schema in json_schema.properties(tool.parameters).items():
        if not isinstance(schema, dict):
            continue
        options = schema.get("enum")
        if name.lower() in VERB_ARGUMENTS and isinstance(options, list) and len(options) > 1:
            verbs = listing(map(str, options), most=4, word="or")
            yield _finding("verb-argument", tool, detail=f"{name} is {verbs}", argument=name)
        values = _values_only_in_prose(schema)
        if values is not None:
            yield _finding("values-in-prose", tool, detail=f"{name} takes {excerpt(values, 80)}", argument=name)


def _values_only_in_prose(schema: Json) -> str | None:
    """The closed list of values in the description of a string that has no enum."""
    if schema.get("type") != "string" or schema.get("enum") is not None:
        return None
    match = _VALUES_IN_PROSE.search(str(schema.get("description", ""))[:2000])
    if match is None or "etc" in match[1]:
        return None
    return match[1].rstrip(".")


def _lint_mentions(tool: Tool, offered: set[str]) -> Iterator[Finding]:
    # A skill names tools of its client's, which the suite need not offer.
    if tool.skill:
        return
    mentioned = {match[1] or match[2] for match in _TOOL_MENTION.finditer(tool.description)}
    unknown = mentioned - offered
    if not unknown:
        return
    for name in sorted(unknown - _names_in_schema(tool)):
        detail = f"points to {name}"
        closest = nearest(name, offered, cutoff=0.7, other_than=tool.name)
        if closest:
            detail += f" (perhaps {closest})"
        yield _finding("missing-tool", tool, detail=detail)


def _names_in_schema(tool: Tool) -> set[str]:
    """The tool's own arguments and enum values, which its description may well mention."""
    names = set()
    for path, schema in json_schema.walk(tool.parameters):
        names.add(path.rpartition(".")[2])
        if isinstance(schema.get("enum"), list):
            names.update(map(str, schema["enum"]))
    return names


def _lint_schema(tool: Tool) -> Iterator[Finding]:
    validator_or_reason = validator_of(tool)
    if isinstance(validator_or_reason, str):
        yield _finding("bad-schema", tool, detail=validator_or_reason)
        return
    undeclared = json_schema.required_but_undeclared(tool.parameters)
    if undeclared:
        yield _finding("bad-schema", tool, detail=f"{listing(undeclared)} is required, but not under properties")


def _lint_overlaps(tools: Tools) -> Iterator[Finding]:
    reasons = {}
    for pair in pairs_with_like_names(tools):
        reasons[pair] = "their names mean the same"
    for pair in pairs_with_like_descriptions(tools):
        reasons[pair] = "their descriptions say much the same"
    for (first, second), reason in reasons.items():
        # A description that names the other tool probably says when to use which.
        if _spoken_name(first) not in second.description and _spoken_name(second) not in first.description:
            yield Finding(rule="overlap", location=first.location, subjects=(first.name, second.name), detail=reason)


def _spoken_name(tool: Tool) -> str:
    return tool.name.removeprefix(SKILL_PREFIX)


def _lint_families(tools: Tools) -> Iterator[Finding]:
    if len(tools) >= _LONG_LIST and _share_in_families(tools) < _MIN_SHARE_IN_FAMILIES:
        yield _finding("no-families", tools[0], detail=f"and {len(tools) - 1} more share few prefixes")


def _share_in_families(tools: Tools) -> float:
    """A family shares a first word, or a noun after a verb, as get_issue and list_issues do."""
    uses: Counter[str] = Counter()
    for tool in tools:
        uses.update(_family_words(tool))
    families = {word for word, size in uses.items() if size >= _MIN_FAMILY_SIZE}
    members = [tool for tool in tools if _family_words(tool) & families]
    return len(members) / len(tools)


def _family_words(tool: Tool) -> set[str]:
    """The first two words of the name and its last, apart from verbs."""
    words = words_in(tool.name)
    return set(words[:2] + words[-1:]) - VERBS
