"""Finds the model that each of the head's models is compared with."""

from typing import NamedTuple

from msgspec.structs import replace

from toolselect.core.model import Model
from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.suite.selection import Selection, find_models


class Succession(NamedTuple):
    """One --model OLD=NEW."""

    old: str
    new: str


def successions_of(suite: Suite, selection: Selection) -> list[Succession]:
    names = {model.name for model in suite.models}
    pairs = [name for name in selection.models if "=" in name and name not in names]
    successions = []
    for pair in dict.fromkeys(pairs):
        old, _, new = pair.partition("=")
        if not old or not new or len(pairs) < len(selection.models):
            raise InputError("Write every --model as OLD=NEW, or none of them.")
        successions.append(Succession(old=old, new=new))
    return successions


def predecessor(name: str, base: Suite, head: Suite) -> Model:
    """The OLD of a succession, with the base's settings if the base lists it."""
    in_base = any(name in (old.name, old.string) for old in base.models)
    return find_models(base if in_base else head, name)[0]


def base_model(model: Model, base: Suite, head: Suite) -> Model:
    former = former_entry(model, base, head)
    if former is None or _sends_the_same(former, model):
        return model
    if (former.provider, former.base_url) == (model.provider, model.base_url):
        # The key is the head's to name, since the old entry's variable may be long gone.
        former = replace(former, api_key_env=model.api_key_env, headers=former.plain_headers | model.secret_headers)
    return replace(former, name=model.name)


def former_entry(model: Model, base: Suite, head: Suite) -> Model | None:
    """The base's entry of the same name, or else one for the same model whose name is no longer in use."""
    for old in base.models:
        if old.name == model.name:
            return old
    names_in_use = {new.name for new in head.models}
    for old in base.models:
        if old.string == model.string and old.name not in names_in_use:
            return old
    return None


def _sends_the_same(old: Model, new: Model) -> bool:
    return old.is_same_as(new) and old.params == new.params and old.plain_headers == new.plain_headers
