"""The one command to run next."""

from toolselect.jobs.commands import command_words, compare_words
from toolselect.jobs.compare.result import Comparison
from toolselect.jobs.run.result import RunResult
from toolselect.reports.prose.screens.parts import NextStep
from toolselect.stats.verdict import Verdict

# A live command is not spelled out, since a copy without its --max-cost or --fresh would do something else.
AFTER_A_DRY_RUN = NextStep("Next, to send it: the same command without --dry-run.", [])
AFTER_A_DRY_COMPARISON = NextStep("Next, to send it: the same command with --live, and without --dry-run.", [])
AFTER_A_FAILURE = NextStep("Next, mend the cause and repeat the command. It asks only for what is missing.", [])
AFTER_A_PASS = "Next, commit any new recordings. To keep this report:"


def after_run(result: RunResult) -> NextStep:
    if result.estimates:
        return AFTER_A_DRY_RUN
    if result.sending.problems:
        return AFTER_A_FAILURE
    if result.gaps:
        return NextStep("Next, record what is missing:", command_words("run", [result.suite.path], result.selection))
    if result.dry_run:
        return NextStep("Next, see the scores:", command_words("replay", [result.suite.path], result.selection))
    command = command_words("compare", [result.suite.path], result.selection, "--live")
    return NextStep("Next, commit the recordings, edit a description, and judge the edit:", command)


def after_comparison(comparison: Comparison) -> NextStep:
    paths = [comparison.suite.path]
    if comparison.dry_run and comparison.to_record:
        return AFTER_A_DRY_COMPARISON
    if comparison.sending.problems:
        return AFTER_A_FAILURE
    if comparison.verdict is Verdict.REGRESSED:
        return NextStep("Next, mend or waive the loss, and judge it again:", compare_words(comparison, paths, "--live"))
    if comparison.lacks_answers:
        return NextStep("Next, record what is missing:", compare_words(comparison, paths, "--live"))
    if not comparison.base_cases:
        return NextStep("Next, commit the suite and its recordings, so that later edits have a base.", [])
    if comparison.verdict in (Verdict.UNDECIDED, Verdict.UNRECORDED):
        return NextStep(
            "Next, do what the verdict asks, and judge it again:", compare_words(comparison, paths, "--live")
        )
    return NextStep(AFTER_A_PASS, compare_words(comparison, paths, "--save"))
