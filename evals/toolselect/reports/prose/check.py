"""The findings of `check`, in words."""

from itertools import groupby

from toolselect.jobs.check.findings import BLOCKED, RULES, Finding, Findings
from toolselect.reports.prose.blocks import Item, Items, Line, Section, SpanKind, Tone, drop_empty, span, span_list
from toolselect.wording import count


def check_document(findings: Findings) -> list[Section]:
    sections = []
    for rule, group in groupby(findings.found, key=lambda finding: finding.rule):
        items = [_finding_item(finding) for finding in group]
        sections.append(Section(f"{rule}: {RULES[rule]}", [Items(items)]))

    to_do = [Item(span(text, SpanKind.UNCHANGED, limit=400)) for text in findings.before_running]
    sections.append(Section("Before a run", [Items(to_do)]))
    if not findings.problems:
        sections.append(Section("", [Line(_summary(findings), tone=_tone(findings))]))
    return drop_empty(sections)


def _finding_item(finding: Finding) -> Item:
    parts = []
    if finding.subjects:
        parts.append(span_list(finding.subjects, most=4))
    if finding.detail:
        parts.append(span(finding.detail, SpanKind.UNCHANGED, limit=600))
    location = span(str(finding.location), limit=1000)
    return Item(f"{location}: {', '.join(parts)}")


def _summary(findings: Findings) -> str:
    suite = findings.suite
    size = count(len(suite.cases), "case")
    if suite.tools:
        size = f"{suite.size}, {size}"
    subject = f"{span(suite.name)} ({size})"
    if not findings.found:
        return f"{subject}: no findings."

    summary = f"{subject}: {count(len(findings.found), 'finding')}."
    if any(finding.rule != BLOCKED for finding in findings.found):
        summary += " To silence one, list RULE or RULE:NAME under ignore: in the suite."
    return summary


def _tone(findings: Findings) -> Tone:
    if findings.blocked:
        return Tone.BAD
    if findings.found:
        return Tone.WARNING
    return Tone.GOOD
