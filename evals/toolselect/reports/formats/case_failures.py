"""Why a case fails on a model, for JUnit and pytest."""

from toolselect.jobs.run.result import CaseCheck, RunResult
from toolselect.reports.formats.terminal import item_lines
from toolselect.reports.prose.losses import loss_item, path_item
from toolselect.scoring.losses import failed_paths, losses_of
from toolselect.wording import count, number, printable


def missing_message(check: CaseCheck, result: RunResult) -> str:
    """For a case that lacks answers."""
    reasons = [gap.reason for gap in result.gaps_by_case.get(check.case.id, ()) if check.model in gap.models]
    answers_are = count(check.unanswered, "answer is", "answers are")
    return printable(f"{answers_are} missing or stale: {'; '.join(reasons)}. Record them with: toolselect run")


def failure_message(check: CaseCheck) -> str:
    """For a case that scored below its min_score."""
    scores = []
    loss_lines: list[str] = []
    for cell in check.failing:
        if check.scores_too_little(cell):
            scores.append(f"{number(cell.score)} of {len(cell.answers)} ({cell.condition})")
        if check.fails_says(cell):
            scores.append(f"{cell.reached} of {len(cell.answers)} on says ({cell.condition})")
        elif check.misbehaves(cell):
            behaved = len(cell.answers) - check.misbehaved(cell)
            scores.append(f"{behaved} of {len(cell.answers)} on loops and never ({cell.condition})")
        if check.fails_in_steps(cell):
            for path in failed_paths(cell.answers):
                loss_lines += item_lines(path_item(path, check.case), depth=1)
        for loss in losses_of(cell):
            loss_lines += item_lines(loss_item(loss, check.case), depth=1)
    heading = f"{check.case.subject} scored {', '.join(scores)}, below its min_score of {number(check.case.min_score)}"
    return "\n".join([printable(heading), *loss_lines])
