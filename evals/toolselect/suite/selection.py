"""Narrows or widens a suite by the options of a command."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from toolselect.core.model import Model
from toolselect.core.suite import PLAIN, Suite
from toolselect.errors import InputError
from toolselect.suite.model_entries import split_model
from toolselect.suite.spec import MAX_REPEATS
from toolselect.wording import suggest


@dataclass(frozen=True)
class Selection:
    models: Sequence[str] = ()
    cases: Sequence[str] = ()
    tags: Sequence[str] = ()
    conditions: Sequence[str] = ()
    distractors: bool | None = None
    repeats: int | None = None


def select(suite: Suite, selection: Selection) -> Suite:
    _require_known("--case", selection.cases, [case.id for case in suite.cases])
    _require_known("--tag", selection.tags, sorted({tag for case in suite.cases for tag in case.tags}))
    _require_known("--condition", selection.conditions, suite.conditions)
    if selection.repeats is not None and not 1 <= selection.repeats <= MAX_REPEATS:
        raise InputError(f"--repeats must be between 1 and {MAX_REPEATS}.")
    ids, tags = set(selection.cases), set(selection.tags)
    cases = tuple(case for case in suite.cases if (not ids or case.id in ids) and (not tags or tags & set(case.tags)))
    if not cases:
        raise InputError("No case has both one of these ids and one of these tags. Drop --case or --tag.")
    conditions = tuple(
        name
        for name in suite.conditions
        if name in (selection.conditions or suite.conditions)
        and selection.distractors in (None, name != PLAIN)
        and (name == PLAIN or any(name in case.distractors for case in cases))
    )
    if not conditions:
        raise InputError("These cases have no such distractors. Add distractors: to the suite, or drop the option.")
    chosen = {model.name: model for name in selection.models for model in find_models(suite, name)}
    models = tuple(chosen.values()) or suite.models
    if not models:
        raise InputError("There are no models. List some under models: in the suite, or pass --model provider/model.")
    repeats = selection.repeats or suite.repeats
    is_whole = (cases, conditions, models, repeats) == (suite.cases, suite.conditions, suite.models, suite.repeats)
    return replace(suite, cases=cases, conditions=conditions, models=models, repeats=repeats, narrowed=not is_whole)


def find_models(suite: Suite, name: str) -> list[Model]:
    """The suite's entries of that name or model string, with their settings, or else a model without any."""
    found = [model for model in suite.models if model.name == name]
    found = found or [model for model in suite.models if model.string == name]
    if not found and "/" not in name:
        remedy = suggest(name, (model.name for model in suite.models))
        raise InputError(f"--model {name} is not in the suite. {remedy} Write any other as provider/model.")
    return found or [Model(*split_model(name), name=name)]


def _require_known(option: str, names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{option} {name} matches nothing in the suite. {suggest(name, known)}")
