"""The findings of `check`, in words."""

from itertools import groupby

from toolselect.jobs.check.job import BLOCKED, RULES, Finding, Findings
from toolselect.reports.prose.blocks import Item, Items, Line, Section, SpanKind, Tone, names, sections, span
from toolselect.wording import count


def check_document(findings: Findings) -> list[Section]:
    suite, found = findings.suite, findings.found
    rules = [
        Section(f"{rule}: {RULES[rule]}", [Items([_item(finding) for finding in group])])
        for rule, group in groupby(found, key=lambda finding: finding.rule)
    ]
    size = f"{count(len(suite.tools), 'tool')}, " * bool(suite.tools) + count(len(suite.cases), "case")
    summary = f"{span(suite.name)} ({size}): {count(len(found), 'finding') if found else 'no findings'}."
    if any(finding.rule != BLOCKED for finding in found):
        summary += " To silence one, list RULE or RULE:NAME under ignore: in the suite."
    tone = Tone.BAD if findings.blocked else Tone.WARNING if found else Tone.GOOD
    lacking = Items([Item(span(text, SpanKind.UNCHANGED, 400)) for text in findings.before_running])
    closing = Section("", [] if findings.problems else [Line(summary, tone)])
    return sections(*rules, Section("Before a run", [lacking]), closing)


def _item(finding: Finding) -> Item:
    parts = (names(finding.subjects, most=4), finding.detail and span(finding.detail, SpanKind.UNCHANGED, 600))
    return Item(f"{span(str(finding.location), limit=1000)}: {', '.join(filter(None, parts))}")
