"""Recovers from an `--apply` that was killed between two files, which leaves edits that were never proved alone."""

from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.jobs.tune.apply import Applied, apply_rewrites
from toolselect.jobs.tune.targets import Rewrites, Target
from toolselect.recordings.tuning import Edit, TuningLedger, save_ledger
from toolselect.suite.load import load_suite


def apply_with_record(suite: Suite, rewrites: Rewrites, ledger: TuningLedger) -> Applied:
    """The ledger holds the edits for as long as they are being written."""
    ledger.applying = [
        Edit(tool=target.tool.name, parameter=target.parameter, before=target.original, after=text)
        for target, text in rewrites.items()
    ]
    save_ledger(suite.recordings, ledger)
    applied = apply_rewrites(suite, rewrites)
    ledger.applying = None
    save_ledger(suite.recordings, ledger)
    return applied


def take_back_unfinished(suite: Suite, ledger: TuningLedger) -> Suite:
    """The suite as it was before a half-made `--apply`. Its search and proof then replay, and cost nothing."""
    if not ledger.applying:
        return suite
    written = _to_take_back(suite, ledger.applying)
    if 0 < len(written) < len(ledger.applying):
        if obstacle := apply_rewrites(suite, written).obstacle:
            raise InputError(
                f"An earlier --apply was stopped halfway, and its edits cannot be taken back: {obstacle}. "
                "Restore the descriptions from git, and run the command again."
            )
        suite = load_suite(suite.path)
    ledger.applying = None
    save_ledger(suite.recordings, ledger)
    return suite


def _to_take_back(suite: Suite, edits: list[Edit]) -> Rewrites:
    """The old text of each description that has its new one, provided that none was edited otherwise since."""
    tools = {tool.name: tool for tool in suite.tools}
    old_texts = {}
    for edit in edits:
        if edit.tool not in tools:
            return {}
        target = Target(tools[edit.tool], edit.parameter)
        if target.original == edit.after:
            old_texts[target] = edit.before
        elif target.original != edit.before:
            return {}
    return old_texts
