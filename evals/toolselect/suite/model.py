"""A validated suite, as the rest of the product sees it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from toolselect.hosts import HOSTS, Host

Json = dict[str, Any]

PLAIN = "plain"
DISTRACTORS = "distractors"
NO_TOOL = "none"


def shown(path: Path) -> str:
    """A path as the user would type it from the working directory."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


class Place(NamedTuple):
    file: Path
    line: int | None = None

    def __str__(self) -> str:
        return self._with_line(shown(self.file))

    def under(self, root: Path) -> str:
        """The same on every machine and from every working directory, for reports."""
        return self._with_line(Path(os.path.relpath(self.file, root)).as_posix())

    def _with_line(self, name: str) -> str:
        return f"{name}:{self.line}" if self.line else name


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    description: str
    parameters: Json
    place: Place
    strict: bool = False
    read_only: bool = False
    idempotent: bool = False


Tools = tuple[Tool, ...]


@dataclass(frozen=True, eq=False)
class Offer:
    """The tools of one request, in the order in which the model sees them."""

    tools: Tools
    distractors: frozenset[str] = frozenset()

    @cached_property
    def by_name(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self.tools}


class ToolResult(NamedTuple):
    text: str
    is_error: bool = False

    @property
    def written(self) -> str:
        """As reports show it."""
        return f"error: {self.text}" if self.is_error else self.text


@dataclass(frozen=True)
class PastCall:
    name: str
    arguments: Json
    result: ToolResult


@dataclass(frozen=True)
class Message:
    role: str
    text: str
    calls: tuple[PastCall, ...] = ()


@dataclass(frozen=True)
class Label:
    tool: str
    """A tool's name, or NO_TOOL."""
    credit: float = 1.0
    pins: Json = field(default_factory=dict)
    expected: bool = True


@dataclass(frozen=True)
class Steps:
    """How a case is followed past its first call."""

    limit: int
    results: Mapping[str, tuple[ToolResult, ...]]
    must_stop: bool
    never: frozenset[str]
    max_same_calls: int


@dataclass(frozen=True, eq=False)
class Case:
    """A case with the suite's defaults filled in."""

    id: str
    messages: tuple[Message, ...]
    labels: tuple[Label, ...]
    system: str
    tools: Tools
    distractors: Mapping[str, Tools]
    place: Place
    tool_choice: str | None = None
    steps: Steps | None = None
    note: str = ""
    tags: tuple[str, ...] = ()
    min_score: float = 1.0

    @cached_property
    def ask(self) -> str:
        return next(message.text for message in reversed(self.messages) if message.role == "user")

    @cached_property
    def expected(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(label.tool for label in self.labels if label.expected))

    @property
    def wanted(self) -> str:
        """The expected tools, as reports name them."""
        return " or ".join(self.expected)


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float
    cached: float


@dataclass(frozen=True, eq=False)
class Model:
    provider: str
    id: str
    name: str
    params: Json = field(default_factory=dict)
    base_url: str | None = None
    api_key_env: str | None = None
    price: Price | None = None
    place: Place | None = None

    @property
    def host(self) -> Host:
        return HOSTS[self.provider]

    @property
    def string(self) -> str:
        return f"{self.provider}/{self.id}"

    @cached_property
    def deterministic(self) -> bool:
        """Whether a seed or temperature 0 makes repeats copies of each other."""
        groups = [self.params, *(value for value in self.params.values() if isinstance(value, dict))]
        return any(
            group.get("temperature") == 0 or group.get("seed") is not None or group.get("random_seed") is not None
            for group in groups
        )


@dataclass(frozen=True, eq=False)
class Suite:
    path: Path
    system: str
    tools: Tools
    distractors: Mapping[str, Tools]
    results: Mapping[str, tuple[ToolResult, ...]]
    models: tuple[Model, ...]
    cases: tuple[Case, ...]
    conditions: tuple[str, ...]
    repeats: int
    shuffled: bool
    ignore: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """What was skipped while reading, for standard error."""
    has_old_snapshots: bool = False
    """Whether it has servers or modules that were not asked for their tools just now."""
    narrowed: bool = False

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


def root_of(suite_file: Path) -> Path:
    """The folder that holds recordings/ and reports/."""
    folder = suite_file.parent
    return folder.parent if folder.name == "cases" else folder
