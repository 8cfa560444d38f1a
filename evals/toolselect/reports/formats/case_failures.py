"""Why a case fails on a model, for JUnit and pytest."""

from toolselect.jobs.run.result import CaseCheck, RunResult
from toolselect.reports.formats.terminal import item_lines
from toolselect.reports.prose import phrases
from toolselect.scoring.losses import losses_of
from toolselect.wording import count, number, printable


def missing_message(check: CaseCheck, result: RunResult) -> str:
    reasons = [gap.reason for gap in result.gaps if check.model in gap.models and check.case.id in gap.cases]
    missing = count(check.unanswered, "answer is", "answers are")
    return printable(f"{missing} missing or stale: {'; '.join(reasons)}. Record them with: toolselect run")


def failure_message(check: CaseCheck) -> str:
    scores = ", ".join(f"{number(one.score)} of {len(one.answers)} ({one.condition})" for one in check.failing)
    items = (phrases.loss_item(loss, check.case) for one in check.failing for loss in losses_of(one))
    heading = printable(f"{check.case.id} scored {scores}, below its min_score of {number(check.case.min_score)}")
    return "\n".join([heading, *(line for item in items for line in item_lines(item, 1))])
