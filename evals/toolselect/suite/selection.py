"""Narrows or widens a suite by the options of a command."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from toolselect.core.case import PLAIN, Case
from toolselect.core.model import Model
from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.suite.model_entries import split_model
from toolselect.suite.spec import MAX_REPEATS
from toolselect.wording import suggest


class Selection(Struct, frozen=True):
    """The part of a suite that a command is asked to use. An empty field leaves the suite as it is."""

    models: Sequence[str] = ()
    cases: Sequence[str] = ()
    tags: Sequence[str] = ()
    conditions: Sequence[str] = ()
    distractors: bool | None = None
    """True for only the conditions with distractors, and False for only the plain one."""
    repeats: int | None = None


def select(suite: Suite, selection: Selection) -> Suite:
    """The suite with the selected cases, conditions, models and repeats."""
    _check_options(suite, selection)
    cases = _select_cases(suite, selection)
    conditions = _select_conditions(suite, selection, cases)
    cases = tuple(case for case in cases if any(map(case.is_asked_in, conditions)))
    models = _select_models(suite, selection)
    selected = replace(suite, cases=cases, conditions=conditions, models=models)
    if selection.repeats:
        selected = replace(selected, repeats=selection.repeats, repeats_for_all=True)
    has_other_repeats = any(selected.repeats_of(case) != suite.repeats_of(case) for case in cases)
    narrowed = (cases, conditions, models) != (suite.cases, suite.conditions, suite.models) or has_other_repeats
    return replace(selected, narrowed=narrowed)


def find_models(suite: Suite, name: str) -> list[Model]:
    """The suite's entries of that name or model string, with their settings, or else a model without any."""
    by_name = [model for model in suite.models if model.name == name]
    if by_name:
        return by_name
    by_string = [model for model in suite.models if model.string == name]
    if by_string:
        return by_string
    if "/" not in name:
        remedy = suggest(name, [model.name for model in suite.models])
        raise InputError(f"--model {name} is not in the suite. {remedy} Write any other as provider/model.")
    provider, model_id = split_model(name)
    return [Model(provider=provider, id=model_id, name=name)]


def _check_options(suite: Suite, selection: Selection) -> None:
    tags: set[str] = set()
    for case in suite.cases:
        tags.update(case.tags)
    _require_known("--case", selection.cases, known=[case.id for case in suite.cases])
    _require_known("--tag", selection.tags, known=sorted(tags))
    _require_known("--condition", selection.conditions, known=suite.conditions)
    if selection.repeats is not None and not 1 <= selection.repeats <= MAX_REPEATS:
        raise InputError(f"--repeats must be between 1 and {MAX_REPEATS}.")


def _require_known(option: str, names: Sequence[str], *, known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{option} {name} matches nothing in the suite. {suggest(name, known)}")


def _select_cases(suite: Suite, selection: Selection) -> tuple[Case, ...]:
    ids = set(selection.cases)
    tags = set(selection.tags)
    cases = suite.cases
    if ids:
        cases = tuple(case for case in cases if case.id in ids)
    if tags:
        cases = tuple(case for case in cases if tags.intersection(case.tags))
    if not cases:
        raise InputError("No case has both one of these ids and one of these tags. Drop --case or --tag.")
    return cases


def _select_conditions(suite: Suite, selection: Selection, cases: tuple[Case, ...]) -> tuple[str, ...]:
    conditions = []
    for name in suite.conditions:
        if selection.conditions and name not in selection.conditions:
            continue
        if selection.distractors in (None, name != PLAIN) and any(case.is_asked_in(name) for case in cases):
            conditions.append(name)
    if not conditions:
        if all(case.expects_distractor for case in cases):
            raise InputError("These cases expect a distractor that these conditions do not offer. Drop the option.")
        raise InputError("These cases have no such distractors. Add distractors: to the suite, or drop the option.")
    return tuple(conditions)


def _select_models(suite: Suite, selection: Selection) -> tuple[Model, ...]:
    selected = {}
    for name in selection.models:
        for model in find_models(suite, name):
            selected[model.name] = model
    models = tuple(selected.values()) or suite.models
    if not models:
        raise InputError("There are no models. List some under models: in the suite, or pass --model provider/model.")
    return models
