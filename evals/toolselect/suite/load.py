"""Reads a suite file and all that it names."""

from pathlib import Path

from msgspec.structs import replace

from toolselect.core.case import PLAIN, Case
from toolselect.core.labels import NO_TOOL
from toolselect.core.location import Location, display_path
from toolselect.core.model import Model
from toolselect.core.suite import Suite
from toolselect.core.unsent import Unsent, unsent_sentences
from toolselect.errors import InputError
from toolselect.files.disk import DISK, Files
from toolselect.suite.cases.build import check_named_tools, names_for, read_cases
from toolselect.suite.cases.files import case_entries
from toolselect.suite.cases.prefixes import prefixed_settings, prefixed_waivers
from toolselect.suite.context import LoadContext
from toolselect.suite.defaults import CaseSettings, override, with_agent, with_skills
from toolselect.suite.deferring import Deferring
from toolselect.suite.model_entries import read_models
from toolselect.suite.parsing import yaml_json
from toolselect.suite.parsing.located import Entry, is_blank
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.reserved import check_reserved_names
from toolselect.suite.spec import SuiteSpec
from toolselect.suite.tools.sources import read_skills
from toolselect.wording import suggest


def find_suite(named: str | Path | None) -> Path:
    """The absolute path of the named suite, or else of the only suite under cases/."""
    if named is not None:
        path = Path(named).absolute()
        return path.parent.resolve() / path.name
    paths = DISK.matching(Path.cwd(), "cases/*.yaml") + DISK.matching(Path.cwd(), "cases/*.yml")
    if not paths:
        raise InputError("There is no cases/*.yaml here. Name a suite file, or start one with: toolselect init")
    if len(paths) > 1:
        choices = "\n  ".join(map(display_path, paths))
        raise InputError(f"There are several suites. Name one, or their folder to run them all:\n  {choices}")
    return paths[0]


def load_suite(
    path: Path, files: Files = DISK, *, sync: bool = False, strict: bool = True, needs_cases: bool = True
) -> Suite:
    """Read a suite, or raise an InputError that lists all its problems. `LoadContext` explains the options."""
    context = LoadContext(path=path, files=files, sync=sync, strict=strict, needs_cases=needs_cases)
    problems = context.problems
    entry = _parse_suite_file(context)
    spec = problems.validate(SuiteSpec, entry.raw, entry.location)

    # Models come first, because their keys must be hidden from the servers that list the tools.
    models = read_models(spec.models, entry.locate("models"), problems, is_history=files is not DISK)
    context.key_variables = frozenset(name for model in models for name in model.key_variables)
    defaults = _defaults(spec, entry, models, context)
    cases = read_cases(case_entries(spec.cases, entry.locate("cases"), context), defaults, context)
    named = prefixed_settings(defaults, entry, context)
    waivers = prefixed_waivers(spec.waive, cases, entry, context)

    # After any other problem, cases or tools may be missing only because they could not be read.
    if strict and problems.count == 0:
        _check_cases(spec, entry, defaults, cases, context)

    unsent = tuple(dict.fromkeys(context.unsent))
    suite = Suite(
        path=path,
        system=defaults.system,
        context=defaults.context,
        tools=defaults.tools,
        distractors=defaults.distractors,
        results=named.results,
        skills=defaults.skills,
        search=defaults.deferring.search,
        preamble=named.preamble,
        models=models,
        cases=cases,
        conditions=_conditions(cases),
        repeats=spec.repeats,
        shuffled=spec.order == "shuffled",
        ignore=tuple(spec.ignore),
        waivers=waivers,
        unsent_parts=unsent,
        snapshots=tuple(sorted(context.snapshots)),
        has_old_snapshots=bool(context.snapshots) and not sync,
    )
    if problems.count == 0:
        tools = suite.all_tools()
        defaults.deferring.check(tools, entry, problems)
        check_reserved_names(tools, suite.search, entry.locate("skills"), problems)
    problems.raise_if_any(path)
    return replace(suite, notes=_notes(problems.notes, unsent))


def _parse_suite_file(context: LoadContext) -> Entry:
    path = context.path
    if not path.stem.strip("."):
        raise InputError(f"{display_path(path)} has no name before its extension. Rename it.")
    raw = yaml_json.parse(context.files.text(path), path, context.problems)
    location = Location(path, 1)
    if not isinstance(raw, dict):
        raise InputError("This is not a suite. A suite is a mapping with tools, models and cases.", location=location)
    return Entry(raw=raw, location=location)


def _defaults(spec: SuiteSpec, entry: Entry, models: tuple[Model, ...], context: LoadContext) -> CaseSettings:
    problems = context.problems
    agent = None
    if not is_blank(spec.agent):
        # Most suites have no agent, and need not pay for these imports.
        from toolselect.suite.agent.read import read_agent

        agent = read_agent(spec.agent, entry.locate("agent"), models, context)
    problems_before = problems.count
    skills = read_skills(spec.skills, entry.locate("skills"), context)
    deferring = Deferring(spec, entry.locate("search"), agent.search if agent else None)
    defaults = override(
        with_skills(skills, deferring, has_problems=problems.count > problems_before), spec, entry, context
    )
    if is_blank(spec.agent):
        return defaults
    if defaults.system:
        key = "system_file" if spec.system_file else "system"
        problems.add(entry.locate(key), f"The agent gives the system prompt. Remove {key}.")
    return with_agent(defaults, agent, problems)


def _check_cases(
    spec: SuiteSpec, entry: Entry, defaults: CaseSettings, cases: tuple[Case, ...], context: LoadContext
) -> None:
    problems = context.problems
    if not cases and context.needs_cases:
        problems.add(entry.locate("cases"), _no_cases_message(defaults))
    elif cases and (spec.results or spec.never or spec.preamble):
        check_named_tools(entry, _offered_names(cases), problems)
    _check_waivers(spec.waive, entry, cases, problems)


def _check_waivers(waivers: dict[str, str], entry: Entry, cases: tuple[Case, ...], problems: Problems) -> None:
    if not waivers:
        return
    known = {case.id for case in cases} | _offered_names(cases) | {NO_TOOL}
    for name, reason in waivers.items():
        location = entry.locate("waive", name)
        if name not in known:
            problems.add(location, f"waive: {name} names no case and no tool. {suggest(name, sorted(known))}")
        if not reason.strip() or is_blank(entry.raw["waive"][name]):
            problems.add(location, f"waive: {name} has no reason. Say why its loss is acceptable.")


def _notes(notes: list[str], unsent: tuple[Unsent, ...]) -> tuple[str, ...]:
    # A skipped entry already has a note, with its line.
    sentences = unsent_sentences(part for part in unsent if not part.is_entry)
    return tuple(dict.fromkeys(notes)) + sentences


def _conditions(cases: tuple[Case, ...]) -> tuple[str, ...]:
    names = [PLAIN]
    asked: set[str] = set()
    for case in cases:
        names.extend(case.distractors)
        asked.update(case.conditions)
    return tuple(name for name in dict.fromkeys(names) if name in asked) or (PLAIN,)


def _offered_names(cases: tuple[Case, ...]) -> set[str]:
    """The name of every tool and distractor that any case offers."""
    names: set[str] = set()
    lists = {id(tools): tools for case in cases for tools in (case.tools, *case.distractors.values())}
    for tools in lists.values():
        names |= names_for(tools)
    return names


def _no_cases_message(defaults: CaseSettings) -> str:
    tool = defaults.tools[0].name if defaults.tools else "TOOL"
    return (
        "There are no cases yet. Have them written by toolselect draft, or taken from logs by toolselect import. "
        "Or, under cases, write what a user would say and the tool that should come first:\n"
        f"  - ask: A request that {tool} should handle\n    expect: {tool}"
    )
