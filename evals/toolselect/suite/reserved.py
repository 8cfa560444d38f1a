"""Checks that a suite's tools leave room for the ones that load skills and search."""

from toolselect.core.location import Location
from toolselect.core.tools import SEARCH_TOOL, SKILL_TOOL, Search, Tool
from toolselect.suite.parsing.problems import Problems


def check_reserved_names(tools: list[Tool], search: Search | None, location: Location, problems: Problems) -> None:
    """`location` is that of the suite's skills."""
    owners = {tool.skill.is_the_agents for tool in tools if tool.skill}
    if len(owners) > 1:
        problems.add(location, "The agent lists skills itself. Put these where it finds them, and not in the suite.")
        return
    taken = {}
    if False in owners:
        taken[SKILL_TOOL] = "loads skills"
    if search:
        taken[search.tool.name if search.tool else SEARCH_TOOL] = "searches"
    for tool in tools:
        if tool.name in taken:
            problem = f"{tool.name} is the name of the tool that {taken[tool.name]}. Rename, prefix or exclude yours."
            problems.add(tool.location, problem)
