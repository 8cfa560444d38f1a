"""`check`: what would stop a run or weaken it, found with no key and no model."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from toolselect.core.location import Location
from toolselect.core.suite import Suite
from toolselect.errors import InputError, ToolselectError
from toolselect.evaluation.missing import Gap
from toolselect.evaluation.plan import cells_of
from toolselect.jobs.check.case_lints import lint_cases
from toolselect.jobs.check.finding_lints import lint_search
from toolselect.jobs.check.findings import BLOCKED, Finding, Findings, findings_to_report
from toolselect.jobs.check.tool_lints import lint_tools
from toolselect.jobs.run.job import evaluate
from toolselect.providers import limits
from toolselect.providers.endpoint import require_access
from toolselect.recordings.draws import repeat_draws
from toolselect.running import preflight
from toolselect.running.session import Session
from toolselect.suite.load import load_suite
from toolselect.suite.selection import Selection, select
from toolselect.wording import count

_NO_CASES = (
    "There are no cases yet. Have them written by toolselect draft, take them from logs with toolselect import, "
    "or write some under cases."
)


def check(path: Path, models: Sequence[str], *, sync: bool) -> Findings:
    """Check a suite for the named models, or else for its own."""
    try:
        suite = load_suite(path, sync=sync, needs_cases=False)
    except InputError as error:
        return _check_tools_only(path, error)

    if not suite.cases:
        return Findings(suite=suite, found=findings_to_report(suite, lint_tools(suite)), before_running=[_NO_CASES])
    findings = [*lint_cases(suite), *lint_search(suite), *lint_tools(suite)]
    if suite.models or models:
        suite = select(suite, Selection(models=models))
        findings.extend(_limit_findings(suite))
        gaps = evaluate(suite, Session()).gaps
        findings.extend(_stale_findings(suite, gaps))
        before_running = _needed_before_running(suite, gaps)
    else:
        before_running = ["There are no models yet. List some under models:, or pass --model to run."]
    return Findings(suite=suite, found=findings_to_report(suite, findings), before_running=before_running)


def _check_tools_only(path: Path, error: InputError) -> Findings:
    """Wrong labels need not hide what can be said of the tools."""
    try:
        suite = load_suite(path, strict=False)
    except InputError:
        raise error from None
    return Findings(suite=suite, found=findings_to_report(suite, lint_tools(suite)), before_running=[], problems=error)


def _limit_findings(suite: Suite) -> Iterator[Finding]:
    requests = []
    for cell in cells_of(suite):
        for draw in repeat_draws(len(cell.case.conversations)):
            requests.append(cell.request(draw))
    violations = preflight.limit_violations(requests)
    for model in suite.models:
        violations.extend(limits.model_violations(model))
    for violation in violations:
        yield Finding(
            rule=BLOCKED if violation.blocks else "provider-limit",
            location=violation.location or Location(suite.path),
            detail=violation.text,
        )


def _stale_findings(suite: Suite, gaps: Sequence[Gap]) -> Iterator[Finding]:
    for gap in gaps:
        if gap.stale:
            detail = f"{count(gap.answers, 'answer')}, because {gap.reason}"
            yield Finding(rule="stale", location=Location(suite.path), detail=detail)


def _needed_before_running(suite: Suite, gaps: Sequence[Gap]) -> list[str]:
    """The keys and addresses that this machine lacks, and the answers that the recordings lack."""
    needs = []
    for model in suite.models:
        if any(model.name in gap.models for gap in gaps):
            try:
                require_access(model)
            except ToolselectError as error:
                needs.append(f"{model.name}: {error}")
    unrecorded = sum(gap.answers for gap in gaps)
    if unrecorded:
        needs.append(f"{count(unrecorded, 'answer is', 'answers are')} to be recorded. For the cost: run --dry-run")
    return needs
