"""The screen of a command on several suites."""

from collections.abc import Iterator

from toolselect.errors import Exit
from toolselect.jobs.commands import command_words, compare_words
from toolselect.jobs.compare.result import Comparison
from toolselect.jobs.several import SuiteResults, recording_command
from toolselect.reports.prose import several as words
from toolselect.reports.prose.blocks import Item, span
from toolselect.reports.prose.diagnosis import RISKY_TITLE, confusion_item
from toolselect.reports.prose.screens.next_steps import (
    AFTER_A_DRY_COMPARISON,
    AFTER_A_DRY_RUN,
    AFTER_A_FAILURE,
    AFTER_A_PASS,
    after_comparison,
)
from toolselect.reports.prose.screens.parts import NextStep, Part, Priority, Screen, part_of, problems_part, table_part
from toolselect.reports.prose.screens.run import DESCRIPTION_LENGTH, fixes_of, risky_by_tool, risky_item


def several_screen(several: SuiteResults) -> Screen:
    caveats = words.caveats_by_topic(several)
    parts = [
        part_of([words.headline(several)], priority=Priority.VERDICT, most_lines=4, group="opening"),
        problems_part(several.problems),
    ]
    for topic, line in caveats.items():
        parts.append(part_of([line], topic=topic, priority=Priority.CAVEAT, most_lines=2, group="opening"))
    parts.append(table_part(words.suite_table(several), noun="suite", pace=8))
    parts.append(part_of(words.finding_items(several), noun="finding", pace=2, most_lines=4))
    if not several.dry_run:
        parts += _diagnosis_parts(several)
    return Screen(parts, _next_step(several))


def _diagnosis_parts(several: SuiteResults) -> list[Part]:
    risky = []
    fixes = []
    for result in several.runs:
        risky += [(result, incidents) for incidents in risky_by_tool(result)]
        fixes += [(result, fix) for fix in fixes_of(result)]
    risky.sort(key=lambda pair: sum(incident.count for incident in pair[1]), reverse=True)
    fixes.sort(key=lambda pair: pair[1].points, reverse=True)

    def risky_items() -> Iterator[Item]:
        for result, incidents in risky:
            yield Item(f"{span(several.name_of(result))}: {risky_item(incidents, result.suite.cases_by_id).text}")

    def fix_items() -> Iterator[Item]:
        for result, fix in fixes:
            item = confusion_item(fix, result.suite, quote_length=DESCRIPTION_LENGTH)
            yield item._replace(text=f"{span(several.name_of(result))}: {item.text}")

    return [
        Part(title=RISKY_TITLE, entries=risky_items(), total=len(risky), noun="risky tool", most_lines=2),
        Part(title="What to fix", entries=fix_items(), total=len(fixes), noun="fix", plural="fixes"),
    ]


def _next_step(several: SuiteResults) -> NextStep:
    if several.problems:
        return AFTER_A_FAILURE
    if several.dry_run and several.estimates:
        return AFTER_A_DRY_RUN if several.runs else AFTER_A_DRY_COMPARISON
    if several.exit_code is not Exit.GATE_FAILED and (command := recording_command(several)):
        return NextStep("Next, record what is missing:", command)
    worst = several.worst_first[0]
    if isinstance(worst, Comparison):
        if several.exit_code is Exit.OK:
            return NextStep(AFTER_A_PASS, compare_words(worst, several.files.named, "--save", several.selection))
        return after_comparison(worst)
    return NextStep("Next, look at one suite:", command_words("replay", [worst.suite.path], worst.selection))
