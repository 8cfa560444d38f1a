"""`check`: what would stop a run or weaken it, found with no key and no model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from toolselect.core import json_schema
from toolselect.core.case import NO_TOOL, Case
from toolselect.core.location import Location
from toolselect.core.messages import conversation_key
from toolselect.core.suite import Suite
from toolselect.errors import InputError, ToolselectError
from toolselect.evaluation.plan import cells_of
from toolselect.jobs.check.tool_lints import flaws_of
from toolselect.jobs.run.job import evaluate
from toolselect.providers.endpoint import endpoint_for
from toolselect.running import preflight
from toolselect.running.session import Session
from toolselect.scoring.arguments import validator_of
from toolselect.suite.context import matches
from toolselect.suite.load import load_suite
from toolselect.suite.selection import Selection, select
from toolselect.wording import count, listing, suggest

BLOCKED = "blocked"
RULES = {
    BLOCKED: "These would stop a run.",
    "provider-limit": "A provider may refuse these.",
    "bad-schema": "Providers may refuse these schemas, and arguments cannot be fully checked. Correct them.",
    "unknown-rule": "These are listed under ignore, and silence nothing.",
    "cannot-score": "The tool_choice of these cases rules out what they expect. Change one of the two.",
    "stale": "Recordings no longer match the suite. Record again with toolselect run.",
    "repeated-request": "These cases make one request, so its answers count twice. Remove or reword one.",
    "untested-tool": "No case expects these tools. Add a case for each.",
    "no-description": "A model can only guess at these. Say what each is for, what comes back and when not to use it.",
    "vague-description": "These add little to the name. Say what comes back, and when another tool is better.",
    "overlap": "These are easy to confuse. Merge them, or have each say when the other is better.",
    "verb-argument": "These do several jobs behind one name. Split them, or pin the verb in your labels with `with`.",
    "values-in-prose": "The allowed values are only in prose. List them under enum.",
    "missing-tool": "These descriptions send the model to a tool that is not offered. Correct the name.",
    "no-families": "This long list has no name families. Give related tools one prefix, such as issue_.",
}


@dataclass(frozen=True)
class Finding:
    rule: str
    location: Location
    subjects: tuple[str, ...]
    detail: str = ""
    argument: str = ""


@dataclass
class Findings:
    suite: Suite
    found: list[Finding]
    before_running: list[str]
    """What this machine or the recordings still lack, which is no fault of the suite."""
    problems: InputError | None = None

    @property
    def blocked(self) -> bool:
        return any(finding.rule == BLOCKED for finding in self.found)


def check(path: Path, models: Sequence[str], *, sync: bool) -> Findings:
    try:
        suite = load_suite(path, sync=sync)
    except InputError as error:
        # Wrong labels, or no cases yet, need not hide what can be said of the tools.
        try:
            suite = load_suite(path, strict=False)
        except InputError:
            raise error from None
        return Findings(suite, _unsilenced(suite, list(_tool_findings(suite))), [], error)
    found = [*_case_findings(suite), *_tool_findings(suite)]
    if not suite.models and not models:
        advice = "There are no models yet. List some under models:, or pass --model to run."
        return Findings(suite, _unsilenced(suite, found), [advice])
    suite = select(suite, Selection(models=models))
    for violation in preflight.limit_violations(cell.request() for cell in cells_of(suite)):
        rule = BLOCKED if violation.blocks else "provider-limit"
        found.append(Finding(rule, violation.location or Location(path), (), violation.text))
    gaps = evaluate(suite, Session()).gaps
    for gap in (gap for gap in gaps if gap.stale):
        found.append(Finding("stale", Location(path), (), f"{count(gap.answers, 'answer')}, because {gap.reason}"))
    lacking = list(_missing_keys(suite, {model for gap in gaps for model in gap.models}))
    if unrecorded := sum(gap.answers for gap in gaps):
        lacking.append(f"{count(unrecorded, 'answer is', 'answers are')} to be recorded. For the cost: run --dry-run")
    return Findings(suite, _unsilenced(suite, found), lacking)


def _missing_keys(suite: Suite, names: set[str]) -> Iterator[str]:
    for model in suite.models:
        try:
            if model.name in names:
                endpoint_for(model)
        except ToolselectError as error:
            yield f"{model.name}: {error}"


def _case_findings(suite: Suite) -> Iterator[Finding]:
    twins: dict[object, list[Case]] = {}
    for case in suite.cases:
        said = " ".join(conversation_key(case.messages).casefold().split())
        results = repr(case.steps and sorted(case.steps.results.items()))
        twins.setdefault((said, case.system, case.tools, case.tool_choice, results), []).append(case)
    for first, *others in (group for group in twins.values() if len(group) > 1):
        conflict = any(other.expected != first.expected for other in others)
        detail = "and their labels disagree" if conflict else ""
        yield Finding("repeated-request", others[0].location, tuple(case.id for case in (first, *others)), detail)
    for case in suite.cases:
        allowed = (
            {name for name in case.expected if name != NO_TOOL}
            if case.tool_choice == "required"
            else {str(case.tool_choice)}
        )
        if case.tool_choice and allowed.isdisjoint(case.expected):
            yield Finding("cannot-score", case.location, (case.id,))
    expected = {name for case in suite.cases for name in case.expected}
    yield from (
        Finding("untested-tool", tool.location, (tool.name,)) for tool in suite.tools if tool.name not in expected
    )


def _tool_findings(suite: Suite) -> Iterator[Finding]:
    for tools in dict.fromkeys([suite.tools, *(case.tools for case in suite.cases)]):
        for flaw in flaws_of(tools):
            names = tuple(tool.name for tool in flaw.tools)
            yield Finding(flaw.rule, flaw.tools[0].location, names, flaw.detail, flaw.argument)
        for tool in tools:
            if isinstance(reason := validator_of(tool), str):
                yield Finding("bad-schema", tool.location, (tool.name,), reason)
            elif undeclared := json_schema.required_but_undeclared(tool.parameters):
                detail = f"{listing(undeclared)} is required, but not under properties"
                yield Finding("bad-schema", tool.location, (tool.name,), detail)


def _unsilenced(suite: Suite, found: list[Finding]) -> list[Finding]:
    silenceable = [rule for rule in RULES if rule != BLOCKED]
    for rule in sorted({entry.partition(":")[0] for entry in suite.ignore} - set(silenceable)):
        found = [*found, Finding("unknown-rule", Location(suite.path), (rule,), suggest(rule, silenceable))]
    kept: dict[tuple[str, object, str], Finding] = {}
    for finding in found:
        names = [finding.rule, *(f"{finding.rule}:{name}" for name in (*finding.subjects, finding.argument))]
        if not any(matches(name, suite.ignore) for name in names):
            # An argument that many tools share is one thing to fix.
            first = kept.setdefault((finding.rule, finding.argument or finding.subjects, finding.detail), finding)
            subjects = tuple(dict.fromkeys((*first.subjects, *finding.subjects)))
            kept[finding.rule, finding.argument or finding.subjects, finding.detail] = replace(first, subjects=subjects)
    return sorted(kept.values(), key=lambda finding: list(RULES).index(finding.rule))
