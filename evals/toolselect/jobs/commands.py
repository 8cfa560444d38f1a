"""Commands that go on from a result, on the same suites and with the same options."""

from pathlib import Path

from toolselect.core.location import display_path
from toolselect.jobs.compare.result import DEFAULT_MARGIN, Comparison
from toolselect.suite.selection import Selection


def command_words(name: str, suites: list[Path], selection: Selection, *extra: str) -> list[str]:
    words = ["toolselect", name, *map(display_path, suites), *extra]
    repeated_options = {
        "--model": selection.models,
        "--condition": selection.conditions,
        "--case": selection.cases,
        "--tag": selection.tags,
    }
    for option, values in repeated_options.items():
        for value in values:
            words += [option, value]
    if selection.distractors is not None:
        words.append("--distractors" if selection.distractors else "--no-distractors")
    if selection.repeats:
        words += ["--repeats", str(selection.repeats)]
    return words


def compare_words(
    comparison: Comparison, suites: list[Path], option: str, selection: Selection | None = None
) -> list[str]:
    """The same comparison, with one more option."""
    same = ["--base", comparison.named_base] if comparison.named_base else []
    if comparison.margin != DEFAULT_MARGIN:
        same += ["--margin", f"{comparison.margin:g}"]
    return command_words("compare", suites, selection or comparison.selection, *same, option)
