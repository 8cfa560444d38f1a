"""The rules of `check`, what they find, and which findings a suite silences."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from toolselect.core.location import Location
from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.suite.context import matches
from toolselect.suite.descriptions import description_location
from toolselect.wording import suggest

BLOCKED = "blocked"
# Each rule with its advice, in the order of the report.
RULES = {
    BLOCKED: "These would stop a run.",
    "provider-limit": "A provider may refuse these, or has no field for them.",
    "bad-schema": "Providers may refuse these schemas, and arguments cannot be fully checked. Correct them.",
    "bad-skill": "These break the Agent Skills specification, so clients may skip them or cut them short.",
    "unknown-rule": "These are listed under ignore, and silence nothing.",
    "cannot-score": "The tool_choice that these cases are sent with rules out what they expect. Change one of the two.",
    "stale": "Recordings no longer match the suite. Record again with toolselect run.",
    "repeated-request": "These cases make one request, so its answers count twice. Remove or reword one.",
    "untested-tool": "No case expects these tools. Add a case for each.",
    "not-found": "A search for their own requests misses these. Put the words that people use in the descriptions.",
    "no-description": "A model can only guess at these. Say what each is for, what comes back and when not to use it.",
    "vague-description": "These add little to the name. Say what comes back, and when another tool is better.",
    "overlap": "These are easy to confuse. Merge them, or have each say when the other is better.",
    "verb-argument": "These do several jobs behind one name. Split them, or pin the verb in your labels with `with`.",
    "values-in-prose": "The allowed values are only in prose. List them under enum.",
    "missing-tool": "These descriptions send the model to a tool that is not offered. Correct the name.",
    "no-families": "This long list has no name families. Give related tools one prefix, such as issue_.",
}


class Finding(Struct, frozen=True):
    """One thing that a rule found."""

    rule: str
    location: Location
    subjects: tuple[str, ...] = ()
    """The names of the tools or cases that it is about."""
    detail: str = ""
    argument: str = ""
    """The name of the tool's argument, if it is about one."""


class Findings(Struct):
    """The result of `check`."""

    suite: Suite
    found: list[Finding]
    before_running: list[str]
    """What this machine or the recordings still lack, which is no fault of the suite."""
    problems: InputError | None = None
    """Set if the suite has mistakes, so that only its tools were checked."""

    @property
    def blocked(self) -> bool:
        return any(finding.rule == BLOCKED for finding in self.found)


def findings_to_report(suite: Suite, findings: Iterable[Finding]) -> list[Finding]:
    """The findings that the suite's `ignore` does not silence, without repeats and in the order of RULES."""
    candidates = [*findings, *_unknown_rules(suite)]
    kept = [finding for finding in candidates if not _is_ignored(finding, suite)]
    rule_order = list(RULES)
    located = _with_source_lines(_merge_repeats(kept), suite)
    return sorted(located, key=lambda finding: rule_order.index(finding.rule))


def _with_source_lines(findings: list[Finding], suite: Suite) -> Iterator[Finding]:
    """Nobody edits a snapshot, so a finding on a tool in one points to the code instead."""
    tools = {(tool.location, tool.name): tool for tool in suite.all_tools()}
    for finding in findings:
        tool = tools.get((finding.location, finding.subjects[0])) if finding.subjects else None
        yield replace(finding, location=description_location(tool, suite)) if tool else finding


def _unknown_rules(suite: Suite) -> Iterator[Finding]:
    ignorable = [rule for rule in RULES if rule != BLOCKED]
    named = {pattern.partition(":")[0] for pattern in suite.ignore}
    for rule in sorted(named.difference(ignorable)):
        yield Finding(
            rule="unknown-rule", location=Location(suite.path), subjects=(rule,), detail=suggest(rule, ignorable)
        )


def _is_ignored(finding: Finding, suite: Suite) -> bool:
    """`ignore` holds globs for RULE or RULE:NAME, where NAME is a subject or the argument."""
    # Silencing these would not let the run start.
    if finding.rule == BLOCKED:
        return False
    if matches(finding.rule, suite.ignore):
        return True
    names = (*finding.subjects, finding.argument)
    return any(matches(f"{finding.rule}:{name}", suite.ignore) for name in names)


def _merge_repeats(findings: list[Finding]) -> list[Finding]:
    firsts: dict[object, Finding] = {}
    subjects: defaultdict[object, list[str]] = defaultdict(list)
    for finding in findings:
        # An argument that many tools share is one thing to fix.
        key = (finding.rule, finding.argument or finding.subjects, finding.detail)
        firsts.setdefault(key, finding)
        subjects[key] += finding.subjects
    return [replace(first, subjects=tuple(dict.fromkeys(subjects[key]))) for key, first in firsts.items()]
