"""Finds the model that each new one is compared with."""

from dataclasses import replace

from toolselect.core.model import Model
from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.suite.selection import Selection, find_models


def successions_of(suite: Suite, selection: Selection) -> dict[str, str]:
    """The old model for each new one, from --model OLD=NEW."""
    names = {model.name for model in suite.models}
    pairs = [name.partition("=") for name in selection.models if "=" in name and name not in names]
    if pairs and (len(pairs) < len(selection.models) or not all(old and new for old, _, new in pairs)):
        raise InputError("Write every --model as OLD=NEW, or none of them.")
    return {new: old for old, _, new in pairs}


def old_model(model: Model, base: Suite, head: Suite, successions: dict[str, str]) -> Model:
    if name := successions.get(model.name) or successions.get(model.string):
        in_base = any(name in (old.name, old.string) for old in base.models)
        return find_models(base if in_base else head, name)[0]
    names = {new.name for new in head.models}
    namesakes = [old for old in base.models if old.name == model.name]
    namesakes += [old for old in base.models if old.string == model.string and old.name not in names]
    if not namesakes or _sends_the_same(namesakes[0], model):
        return model
    # The key is the new side's to name, since the old entry's variable may be long gone.
    same_place = (namesakes[0].provider, namesakes[0].base_url) == (model.provider, model.base_url)
    return replace(namesakes[0], name=model.name, api_key_env=(model if same_place else namesakes[0]).api_key_env)


def _sends_the_same(old: Model, new: Model) -> bool:
    return (old.string, old.params, old.base_url) == (new.string, new.params, new.base_url)
