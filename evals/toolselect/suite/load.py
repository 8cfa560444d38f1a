"""Reads a suite file and all that it names."""

from pathlib import Path

from toolselect.core.location import Location, display_path
from toolselect.core.suite import PLAIN, Suite
from toolselect.errors import InputError
from toolselect.files.disk import DISK, Files
from toolselect.suite.cases.build import check_names, read_cases
from toolselect.suite.cases.files import case_entries
from toolselect.suite.context import LoadContext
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
        raise InputError("\n  ".join(["There are several suites. Name one:", *map(display_path, found)]))
    raise InputError("There is no cases/*.yaml here. Name a suite file, or start one with: toolselect init")


def load_suite(path: Path, files: Files = DISK, *, sync: bool = False, strict: bool = True) -> Suite:
    if not path.stem.strip("."):
        raise InputError(f"{display_path(path)} has no name before its extension. Rename it.")
    context = LoadContext(path, files, sync, strict)
    problems, location = context.problems, Location(path, 1)
    raw = yaml_json.parse(files.text(path), path, problems)
    if not isinstance(raw, dict):
        raise InputError(f"{location}: This is not a suite. A suite is a mapping with tools, models and cases.")
    spec = problems.validate(SuiteSpec, raw, location)
    models = read_models(spec.models, locate(raw, location, "models"), problems)
    context.key_variables = frozenset(model.api_key_env for model in models if model.api_key_env)
    defaults = override(Settings(), spec, raw, location, context)
    cases = read_cases(case_entries(spec.cases, locate(raw, location, "cases"), context), defaults, context)
    if not cases and not problems.found and strict:
        problems.add(locate(raw, location, "cases"), _no_cases(defaults))
    if (spec.results or spec.never) and not problems.found and strict:
        offered = {tool.name for case in cases for tools in (case.tools, *case.distractors.values()) for tool in tools}
        check_names(raw, location, offered, context)
    problems.raise_any(location)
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
        has_old_snapshots=bool(context.snapshots) and not sync,
        notes=tuple(dict.fromkeys(problems.notes)),
    )


def _no_cases(defaults: Settings) -> str:
    tool = defaults.tools[0].name if defaults.tools else "TOOL"
    return (
        "There are no cases yet. Under cases, write what a user would say and the tool that should come first:\n"
        f"  - ask: A request that {tool} should handle\n    expect: {tool}"
    )
