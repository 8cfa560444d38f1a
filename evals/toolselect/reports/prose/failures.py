"""Why answers are missing, in words. A report leads with this."""

from toolselect.evaluation.missing import Gap
from toolselect.reports.prose.blocks import Line, SpanKind, Tone, span, span_list
from toolselect.reports.prose.case_names import Cases, case_list
from toolselect.wording import count

_MOST_PROBLEMS = 20


def problem_line(problem: str) -> Line:
    return Line(f"Cut short: {span(problem, SpanKind.UNCHANGED, limit=1000)}", tone=Tone.BAD)


def problem_lines(problems: list[str]) -> list[Line]:
    """What went wrong in sending."""
    lines = [problem_line(problem) for problem in problems[:_MOST_PROBLEMS]]
    if len(problems) > _MOST_PROBLEMS:
        lines.append(Line(f"Cut short: {count(len(problems) - _MOST_PROBLEMS, 'more failure')}.", tone=Tone.BAD))
    return lines


def gap_line(gap: Gap, cases: Cases) -> Line:
    answers = count(gap.answers, "stale answer" if gap.stale else "missing answer")
    where = f"{span_list(gap.models)}; {case_list(gap.cases, cases, most=3)}"
    reason = span(gap.reason, SpanKind.UNCHANGED, limit=600)
    return Line(f"Not scored: {answers}: {reason} ({where}).", tone=Tone.WARNING)
