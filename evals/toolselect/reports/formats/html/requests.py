"""The exact requests behind the page's cells, with what they share stored once.

Most requests differ only in the user's words. So a body is built once, with a mark in their place, and the page
puts each case's words back.
"""

import json
from collections.abc import Hashable
from typing import Any

from msgspec.structs import replace

from toolselect.core.case import Case
from toolselect.core.json_values import Json
from toolselect.core.messages import conversation_key
from toolselect.core.model import Model
from toolselect.core.tools import Toolset
from toolselect.evaluation.plan import Cell
from toolselect.providers import wires
from toolselect.providers.request import Request
from toolselect.recordings.draws import Draw
from toolselect.reports.formats.html.index import Index

# Unicode keeps this character for a program's own use.
WORDS_MARK = "\ufdd0words\ufdd0"
_TOOL_LIST_KEYS = ("tools", "toolConfig")

_as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Requests:
    """Builds requests, and holds them as pieces of JSON."""

    def __init__(self, *, shuffled: bool) -> None:
        self.pieces: Index[str | tuple[str | int, ...]] = Index()
        """Each is JSON text, or a bracket followed by the numbers of the pieces inside it."""
        self.requests: Index[tuple[str, int]] = Index()
        """A path, and the piece that is the body."""
        self._shuffled = shuffled
        self._templates: dict[Case, Case] = {}
        self._templates_by_setting: dict[Hashable, Case] = {}
        self._built: dict[tuple[Case, Model, str, int], int] = {}
        self._last_tool_lists: dict[tuple[Model, Toolset], tuple[Any, int]] = {}

    def of_draws(self, case: Case, model: Model, condition: str, count: int) -> list[int]:
        """The first request of each draw from 1 to `count`. Unless the suite is shuffled, one stands for them all."""
        if case not in self._templates:
            self._templates[case] = self._template(case)
        template = self._templates[case]
        if not self._shuffled:
            return [self._request(template, model, condition, 1)]
        return [self._request(template, model, condition, number) for number in range(1, count + 1)]

    def _template(self, case: Case) -> Case:
        """One case for all that differ only in the user's last words."""
        messages = list(case.messages)
        last = max(index for index, message in enumerate(messages) if message.role == "user")
        messages[last] = replace(messages[last], text=WORDS_MARK)
        tools = (case.tools, tuple(case.distractors.items()), case.search, case.tool_choice)
        setting = (case.system, case.context, tools, conversation_key(messages))
        if setting not in self._templates_by_setting:
            self._templates_by_setting[setting] = replace(case, messages=tuple(messages), wordings=())
        return self._templates_by_setting[setting]

    def _request(self, template: Case, model: Model, condition: str, number: int) -> int:
        key = (template, model, condition, number)
        if key not in self._built:
            cell = Cell(model=model, condition=condition, case=template, shuffled=self._shuffled)
            request = cell.request(Draw(number=number)).request
            path, body = wires.build(request)
            self._built[key] = self.requests[path, self._body(body, request)]
        return self._built[key]

    def _body(self, body: Json, request: Request) -> int:
        inside = []
        for name, value in body.items():
            piece = self._tool_list(value, request) if name in _TOOL_LIST_KEYS else self._piece(value)
            inside += [self.pieces[_as_json(name)], piece]
        return self._bracket("{", inside)

    def _tool_list(self, value: Any, request: Request) -> int:
        """To find it equal to the last one for these tools is far quicker than to write it again."""
        key = (request.model, request.toolset)
        last_value, piece = self._last_tool_lists.get(key, (None, 0))
        if value != last_value:
            piece = self._piece(value)
            self._last_tool_lists[key] = (value, piece)
        return piece

    def _piece(self, value: Any) -> int:
        if isinstance(value, list):
            return self._bracket("[", [self._piece(item) for item in value])
        # What has a name, such as a tool, is shared whole.
        if isinstance(value, dict) and "name" not in value:
            inside = []
            for name, item in value.items():
                inside += [self.pieces[_as_json(str(name))], self._piece(item)]
            return self._bracket("{", inside)
        return self.pieces[_as_json(value)]

    def _bracket(self, bracket: str, inside: list[int]) -> int:
        parts: list[str | int] = [bracket]
        parts.extend(inside)
        return self.pieces[tuple(parts)]
