"""Reads a suite file and all that it names."""

from pathlib import Path

from toolselect.core.location import Place, shown
from toolselect.core.suite import PLAIN, Suite
from toolselect.errors import InputError
from toolselect.files.disk import DISK, Files
from toolselect.suite.cases.build import check_names, read_cases
from toolselect.suite.cases.files import case_entries
from toolselect.suite.context import Reading
from toolselect.suite.defaults import Settings, override
from toolselect.suite.model_entries import read_models
from toolselect.suite.parsing import yaml_json
from toolselect.suite.parsing.located import locate
from toolselect.suite.spec import SuiteSpec


def find_suite(named: str | Path | None) -> Path:
    if named is not None:
        path = Path(named).absolute()
        return path.parent.resolve() / path.name
    found = [*DISK.matching(Path.cwd(), "cases/*.yaml"), *DISK.matching(Path.cwd(), "cases/*.yml")]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError("\n  ".join(["There are several suites. Name one:", *map(shown, found)]))
    raise InputError("There is no cases/*.yaml here. Name a suite file, or start one with: toolselect init")


def load_suite(path: Path, files: Files = DISK, *, sync: bool = False, strict: bool = True) -> Suite:
    if not path.stem.strip("."):
        raise InputError(f"{shown(path)} has no name before its extension. Rename it.")
    reading = Reading(path, files, sync, strict)
    mistakes, place = reading.mistakes, Place(path, 1)
    raw = yaml_json.parse(files.text(path), path, mistakes)
    if not isinstance(raw, dict):
        raise InputError(f"{place}: This is not a suite. A suite is a mapping with tools, models and cases.")
    spec = mistakes.validate(SuiteSpec, raw, place)
    models = read_models(spec.models, locate(raw, place, "models"), mistakes)
    reading.key_variables = frozenset(model.api_key_env for model in models if model.api_key_env)
    defaults = override(Settings(), spec, raw, place, reading)
    cases = read_cases(case_entries(spec.cases, locate(raw, place, "cases"), reading), defaults, reading)
    if not cases and not mistakes.found and strict:
        mistakes.add(locate(raw, place, "cases"), _no_cases(defaults))
    if (spec.results or spec.never) and not mistakes.found and strict:
        offered = {tool.name for case in cases for tools in (case.tools, *case.distractors.values()) for tool in tools}
        check_names(raw, place, offered, reading)
    mistakes.raise_any(place)
    return Suite(
        path=path,
        system=defaults.system,
        tools=defaults.tools,
        distractors=defaults.distractors,
        results=defaults.results,
        models=models,
        cases=cases,
        conditions=(PLAIN, *dict.fromkeys(name for case in cases for name in case.distractors)),
        repeats=spec.repeats,
        shuffled=spec.order == "shuffled",
        ignore=tuple(spec.ignore),
        has_old_snapshots=bool(reading.snapshots) and not sync,
        notes=tuple(dict.fromkeys(mistakes.notes)),
    )


def _no_cases(defaults: Settings) -> str:
    tool = defaults.tools[0].name if defaults.tools else "TOOL"
    return (
        "There are no cases yet. Under cases, write what a user would say and the tool that should come first:\n"
        f"  - ask: A request that {tool} should handle\n    expect: {tool}"
    )
