"""The rules about being found: by a search, or in a list of skills."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from toolselect.core.case import Case
from toolselect.core.skills import LONGEST_SKILL_DESCRIPTION, LONGEST_SKILL_NAME
from toolselect.core.suite import Suite
from toolselect.core.tools import Search, Tool, Toolset
from toolselect.evaluation.tool_order import toolset_for
from toolselect.jobs.check.findings import Finding
from toolselect.providers.reply import SearchResult
from toolselect.wording import count, excerpt

_SKILL_NAME = re.compile(r"[^\W_]+(-[^\W_]+)*")


class _Trial(NamedTuple):
    case: Case
    search: SearchResult
    is_miss: bool


def lint_skills(suite: Suite) -> Iterator[Finding]:
    for tool in suite.tools:
        if tool.skill and not tool.skill.is_the_agents:
            for detail in _breaches(tool):
                yield Finding(rule="bad-skill", location=tool.location, subjects=(tool.name,), detail=detail)


def _breaches(skill: Tool) -> Iterator[str]:
    name = skill.bare_name
    folder = skill.location.file.parent.name
    if len(name) > LONGEST_SKILL_NAME or name != name.lower() or not _SKILL_NAME.fullmatch(name):
        yield f"its name must be at most {LONGEST_SKILL_NAME} lower-case letters, digits and single inner hyphens"
    if name != folder:
        yield f"its name must be that of its folder, {folder}"
    if len(skill.description) > LONGEST_SKILL_DESCRIPTION:
        yield f"its description has {len(skill.description):,} characters, of at most {LONGEST_SKILL_DESCRIPTION}"


def lint_search(suite: Suite) -> Iterator[Finding]:
    """A plain case is a promise, so one miss counts. Samples count when half of a tool's requests miss."""
    trials: defaultdict[Tool, list[_Trial]] = defaultdict(list)
    for case in suite.cases:
        for tool, trial in _trials(case):
            trials[tool].append(trial)
    for tool, of_tool in trials.items():
        misses = [trial for trial in of_tool if trial.is_miss]
        if 2 * len(misses) >= len(of_tool) or any(not miss.case.sample for miss in misses):
            search = misses[0].search
            rank = search.rank_of(tool.name)
            example = f'"{excerpt(search.query, 80)}" ' + (f"ranks it {rank}" if rank else "does not match it")
            detail = f"missed by {len(misses)} of its {count(len(of_tool), 'request')}: {example}"
            yield Finding(rule="not-found", location=tool.location, subjects=(tool.name,), detail=detail)


def _trials(case: Case) -> Iterator[tuple[Tool, _Trial]]:
    """Each wording as a query, among the most distractors."""
    condition = max(case.conditions, key=lambda name: len(case.distractors.get(name, ())))
    toolset = toolset_for(case, condition, None)
    tools = _hidden_tools_wanted(case, toolset)
    if not tools:
        return
    # Suites with no search need not pay for this import.
    from toolselect.evaluation.bm25 import rank

    for ask in case.asks:
        ranking = rank(ask, toolset.deferred)
        search = SearchResult(ask, found=ranking[: (case.search or Search()).limit], ranking=ranking)
        has_one = not case.labels.alls and not set(search.found).isdisjoint(case.expected)
        for tool in tools:
            yield tool, _Trial(case=case, search=search, is_miss=not has_one and tool.name not in search.found)


def _hidden_tools_wanted(case: Case, toolset: Toolset) -> list[Tool]:
    """None where the case can do without a search, or has a history, after which its last words need not say much."""
    wanted = [toolset.by_name.get(name) for name in case.expected]
    tools = [tool for tool in wanted if tool and tool.deferred]
    return tools if len(tools) == len(wanted) and len(case.messages) == 1 else []
