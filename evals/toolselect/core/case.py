"""One request to a model, with the labels that say what is right."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from itertools import chain
from types import MappingProxyType
from typing import Any

from msgspec import Struct

from toolselect.core.agent_context import NO_CONTEXT, AgentContext
from toolselect.core.json_values import Json, at
from toolselect.core.labels import NO_TOOL, Label, Labels
from toolselect.core.location import Location
from toolselect.core.matchers import Matcher
from toolselect.core.messages import Message, ToolResult, last_words
from toolselect.core.tools import Search, ToolChoice, Tools
from toolselect.wording import excerpt

UNREVIEWED = "unreviewed"
"""The tag of a case whose label only says what production did."""
PLAIN = "plain"
NOTHING: Mapping[str, Any] = MappingProxyType({})
NO_NAMES: frozenset[str] = frozenset()
QUOTE_LENGTH = 64
"""How much of a request stands for its case."""
PREAMBLE_RESULT = ToolResult("OK.")
"""What a call of the preamble is told, unless `results` has something for it."""


class Steps(Struct, frozen=True):
    """How a case is followed past its first call."""

    limit: int
    results: Mapping[str, tuple[ToolResult, ...]]
    must_stop: bool
    max_same_calls: int
    says: Matcher | None = None
    """What the final text must match."""


class Case(Struct, frozen=True, eq=False, kw_only=True, dict=True):
    """A request with its labels, and with the suite's defaults filled in."""

    id: str
    messages: tuple[Message, ...]
    labels: Labels
    system: str
    tools: Tools
    distractors: Mapping[str, Tools]
    """Each set of distractors, under the name of its condition."""
    location: Location
    tool_choice: ToolChoice | None = None
    steps: Steps | None = None
    never: frozenset[str] = NO_NAMES
    """Tools that must not be called: in the reply or, with `steps`, in any turn."""
    note: str = ""
    tags: tuple[str, ...] = ()
    min_score: float = 1.0
    wordings: tuple[str, ...] = ()
    """Every way to put the ask, where there are several. `messages` ends with the first."""
    sample: bool = False
    """Whether it only stands for requests like it. A plain case is a promise, like a unit test."""
    repeats: int | None = None
    """Its own number of repeats, if it sets one."""
    context: AgentContext = NO_CONTEXT
    search: Search | None = None
    preamble: Mapping[str, ToolResult] = NOTHING
    """The tools whose calls are passed over, each with the result that it is given."""
    selectors: Mapping[str, str] = NOTHING
    """For each tool that does several jobs, the argument that selects one."""
    has_derived_id: bool = False
    """Whether toolselect made its id. The user has never seen such an id, so messages quote the request instead."""

    def is_asked_in(self, condition: str) -> bool:
        """A case that expects a distractor is asked only where that tool is offered."""
        return condition in self.conditions

    @property
    def conditions(self) -> tuple[str, ...]:
        """Those in which it is asked."""
        if not self.distractors:
            return (PLAIN,)
        # An old version of a suite may hold a label that no condition offers. Its answers are still in use.
        return self.answerable_conditions or (PLAIN, *self.distractors)

    @cached_property
    def answerable_conditions(self) -> tuple[str, ...]:
        """Those that offer the tools of an expected label."""
        return tuple(condition for condition in (PLAIN, *self.distractors) if self._is_answerable_in(condition))

    def _is_answerable_in(self, condition: str) -> bool:
        own = _names_of(self.tools)
        extra = _names_of(self.distractors.get(condition, ()))
        lacking = [label.tools - own - extra for label in self.labels if label.expected]
        return any(names <= {NO_TOOL} for names in lacking)

    @property
    def labelled_distractors(self) -> frozenset[str]:
        """The names of the distractors that its labels name."""
        names = {label.tool for label in self.labels.calls}
        found: set[str] = set()
        for tools in self.distractors.values():
            found |= names & _names_of(tools)
        return frozenset(found)

    @property
    def expects_distractor(self) -> bool:
        return not self.labelled_distractors.isdisjoint(self.expected)

    @property
    def tools_and_distractors(self) -> Tools:
        """Every tool that any of its conditions offers, each name once."""
        return tuple({tool.name: tool for tool in chain(self.tools, *self.distractors.values())}.values())

    @property
    def conversations(self) -> tuple[tuple[Message, ...], ...]:
        """Its messages, in each wording."""
        if not self.wordings:
            return (self.messages,)
        return tuple((*self.messages[:-1], Message(role="user", text=wording)) for wording in self.wordings)

    @property
    def asks(self) -> tuple[str, ...]:
        """What the user said last, in each wording."""
        return self.wordings or (self.ask,)

    def wording_of(self, number: int) -> int:
        """Which wording, from 0, the numbered repeat or confirming draw asks. They take them in turn."""
        return (number - 1) % len(self.wordings) if self.wordings else 0

    def ask_of(self, number: int) -> str:
        return self.wordings[self.wording_of(number)] if self.wordings else self.ask

    @property
    def ask(self) -> str:
        """What the user said last."""
        return last_words(self.messages)

    @property
    def subject(self) -> str:
        """What a message calls it."""
        return f'"{excerpt(self.ask, QUOTE_LENGTH)}"' if self.has_derived_id and self.ask else self.id

    @property
    def expected(self) -> tuple[str, ...]:
        """The names of the tools that earn the whole point."""
        return self.labels.expected

    @property
    def wanted(self) -> str:
        """The expected tools, as reports name them."""
        return self.labels.wanted

    @property
    def may_take_turns(self) -> bool:
        """Whether toolselect may have to answer a call before the model picks."""
        return bool(self.preamble or (self.search and self.search.tool))

    def job_of(self, tool: str, arguments: Json | None) -> str:
        """Such as `issue_write(method="update")`. The tool's name alone, where no argument selects a job."""
        argument = self.selectors.get(tool)
        if argument is None or not isinstance(value := at(arguments, argument), str):
            return tool
        return Label(tool=tool, pins={argument: value}).written

    @property
    def expected_jobs(self) -> tuple[str, ...]:
        if not self.selectors:
            return self.expected
        return tuple(
            dict.fromkeys(self.job_of(label.tool, label.pins) for label in self.labels.calls if label.expected)
        )

    @property
    def wanted_jobs(self) -> str:
        return self.wanted if self.labels.alls else " or ".join(self.expected_jobs)


# Most cases share their lists of tools.
@lru_cache(maxsize=32)
def _names_of(tools: Tools) -> frozenset[str]:
    return frozenset(tool.name for tool in tools)
