"""Finds the tools in the lists, servers and namespaces that vendors put them in. `definitions.py` reads each."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from toolselect.core.json_values import Json, text_of
from toolselect.core.location import Location
from toolselect.core.tools import Namespace, Tool, Tools
from toolselect.core.unsent import Unsent
from toolselect.suite.context import ToolListing
from toolselect.suite.parsing.located import (
    CUT_SHORT,
    CutByComment,
    is_blank,
    locate,
    located_items,
    typed,
)
from toolselect.suite.parsing.problems import Problems
from toolselect.suite.tools.definitions import DefinitionReader
from toolselect.suite.tools.spellings import (
    CONTAINER_KEYS,
    SCHEMA_KEYS,
    has_any,
)
from toolselect.suite.tools.unsent import is_saved_request, skipped_entry, unsent_beside_tools
from toolselect.wording import excerpt


class ToolReader:
    """Finds the tools in one parsed file or inline entry, whatever its format."""

    def __init__(self, problems: Problems, json_text: str = "") -> None:
        """JSON's parser keeps no lines. Given a JSON file's text, a tool gets the line of its name there."""
        self._problems = problems
        self._definitions = DefinitionReader(problems, json_text)
        self._unsent: list[Unsent] = []

    def read(self, value: Any, location: Location) -> ToolListing:
        self._unsent = []
        tools = _with_distinct_names(list(self._read_list(value, location)))
        return ToolListing(tools=tools, unsent=tuple(self._unsent))

    def _read_list(self, value: Any, location: Location) -> Iterator[Tool]:
        for item, item_location in located_items(value, location):
            if isinstance(item, list):
                yield from self._read_list(item, item_location)
            elif isinstance(item, dict):
                yield from self._read_mapping(item, item_location)
            else:
                problem = f"{excerpt(repr(item), 60)} is no tool. Give a name and a description."
                self._problems.add(item_location, problem)

    def _read_mapping(self, entry: Json, location: Location) -> Iterator[Tool]:
        container_key = _container_key(entry)
        if container_key:
            yield from self._read_container(entry, container_key, location)
            return
        skipped = skipped_entry(entry)
        if skipped:
            self._unsent.append(skipped)
            self._problems.note(location, f"Skipped {skipped.name}: {skipped.reason}.")
            return
        tool = self._definitions.read(entry, location, self._unsent)
        if tool is not None:
            yield tool

    def _read_container(self, container: Json, tools_key: str, location: Location) -> list[Tool]:
        tools = list(self._read_list(container[tools_key], location))
        key = _instructions_key(container)
        if key is None or not tools:
            self._unsent.extend(unsent_beside_tools(container, read=[tools_key]))
            return tools
        self._unsent.extend(unsent_beside_tools(container, read=[tools_key, key]))
        instructions = self._read_instructions(container.get(key), locate(container, location, key))
        if container.get("type") == "namespace":
            namespace = Namespace(name=text_of(container.get("name")), description=instructions)
            return [replace(tool, namespace=namespace) for tool in tools]
        return _with_instructions(tools, instructions) if instructions.strip() else tools

    def _read_instructions(self, text: Any, location: Location) -> str:
        if is_blank(text) or typed(text) is False:
            return ""
        if isinstance(text, CutByComment):
            self._problems.add(location, CUT_SHORT)
        elif not isinstance(typed(text), str):
            self._problems.add(location, "The instructions for a list of tools must be text. Quote them.")
        return str(text)


def _container_key(entry: Json) -> str | None:
    """The key under which this mapping lists tools, unless it is a whole tool itself."""
    if "name" in entry and "description" in entry and has_any(entry, SCHEMA_KEYS):
        return None
    for key in CONTAINER_KEYS:
        if isinstance(entry.get(key), dict | list):
            return key
    return None


def _instructions_key(container: Json) -> str | None:
    """The key whose text a model is told about all the tools in this list."""
    if container.get("type") == "namespace":
        return "description"
    # In a request to OpenAI, `instructions` is the system prompt.
    if is_saved_request(container):
        return None
    return "instructions"


def _with_distinct_names(tools: list[Tool]) -> Tools:
    """Namesakes in different namespaces get those as their prefixes."""
    uses = Counter(tool.name for tool in tools)
    distinct = []
    for tool in tools:
        if tool.namespace and uses[tool.name] > 1:
            prefix = f"{tool.namespace.name}__"
            tool = replace(tool, name=prefix + tool.name, prefix=prefix)
        distinct.append(tool)
    return tuple(distinct)


def _with_instructions(tools: list[Tool], instructions: str) -> list[Tool]:
    """All get one text, with that of any list inside this one, so that no part of it is sent twice."""
    inner = [tool.instructions for tool in tools if tool.instructions]
    text = "\n\n".join(dict.fromkeys([instructions, *inner]))
    return [replace(tool, instructions=text) for tool in tools]
