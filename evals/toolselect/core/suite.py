"""A validated suite, as the rest of the product sees it."""

from collections.abc import Mapping
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Self

from msgspec import Struct, field
from msgspec.structs import replace

from toolselect.core.agent_context import NO_CONTEXT, AgentContext
from toolselect.core.case import Case
from toolselect.core.messages import ToolResult
from toolselect.core.model import Model
from toolselect.core.tools import Search, Tool, Tools, Toolset
from toolselect.core.unsent import Unsent, unsent_sentences
from toolselect.wording import count

DISTRACTORS = "distractors"
AGENT_SNAPSHOT = "agent.snapshot.json"


class Suite(Struct, frozen=True, eq=False, dict=True):
    """Tools, models and cases. Each case already holds the defaults that it takes from here."""

    path: Path
    system: str
    tools: Tools
    distractors: Mapping[str, Tools]
    results: Mapping[str, tuple[ToolResult, ...]]
    models: tuple[Model, ...]
    cases: tuple[Case, ...]
    conditions: tuple[str, ...]
    """PLAIN, then the name of each set of distractors. Only those in which a case is asked."""
    repeats: int
    shuffled: bool
    context: AgentContext = NO_CONTEXT
    skills: Tools = ()
    """Those under `skills`, which a case keeps beside tools of its own."""
    search: Search | None = None
    preamble: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """What was skipped while reading, for standard error."""
    unsent_parts: tuple[Unsent, ...] = ()
    """What its sources hold, but no request carries."""
    snapshots: tuple[Path, ...] = ()
    """The snapshots from which its agent, servers and modules were read."""
    has_old_snapshots: bool = False
    """Whether it has servers or modules that were not asked for their tools just now."""
    waivers: Mapping[str, str] = field(default_factory=dict)
    """For a case or a tool, the reason why its loss is accepted."""
    repeats_for_all: bool = False
    """Whether a command set `repeats`, which then holds for every case."""
    narrowed: bool = False
    """Whether a command's options changed its models, cases, conditions or repeats."""

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def root(self) -> Path:
        return root_of(self.path)

    @property
    def recordings(self) -> Path:
        return self.root / "recordings" / self.name

    @property
    def reports(self) -> Path:
        return self.root / "reports" / self.name

    @property
    def unsent(self) -> tuple[str, ...]:
        """Sentences that name `unsent_parts`. They hold no path, so they read the same on every machine."""
        return unsent_sentences(self.unsent_parts)

    @property
    def size(self) -> str:
        """Such as "3 tools and 2 skills"."""
        skills = sum(1 for tool in self.tools if tool.skill)
        tools = count(len(self.tools) - skills, "tool")
        if not skills:
            return tools
        return count(skills, "skill") if skills == len(self.tools) else f"{tools} and {count(skills, 'skill')}"

    @cached_property
    def tools_under_test(self) -> Tools:
        """Those that a case could expect. The preamble is passed over, and an agent's skill tool picks a skill."""
        loaders = Toolset(self.tools).skill_loaders
        return tuple(tool for tool in self.tools if tool.name not in loaders and tool.name not in self.preamble)

    def all_tools(self) -> list[Tool]:
        """Every tool and distractor, of the suite and of its cases."""
        lists = [self.tools, *self.distractors.values()]
        for case in self.cases:
            lists.append(case.tools)
            lists.extend(case.distractors.values())
        # Most cases share one list, which is quicker to tell by identity than by hashing its tools.
        distinct_lists = {id(tools): tools for tools in lists}
        return list(dict.fromkeys(chain.from_iterable(distinct_lists.values())))

    @cached_property
    def cases_by_id(self) -> dict[str, Case]:
        return {case.id: case for case in self.cases}

    def repeats_of(self, case: Case) -> int:
        repeats = self.repeats
        if not self.repeats_for_all and (case.repeats or case.sample):
            repeats = case.repeats or 1
        return max(repeats, len(case.wordings))

    def with_tools(self, tools: Tools) -> Self:
        """The same suite with other tools. A case that lists tools of its own keeps them."""
        cases = [replace(case, tools=tools) if case.tools is self.tools else case for case in self.cases]
        return replace(self, tools=tools, cases=tuple(cases))


def root_of(suite_file: Path) -> Path:
    """The folder that holds recordings/ and reports/."""
    folder = suite_file.parent
    return folder.parent if folder.name == "cases" else folder
