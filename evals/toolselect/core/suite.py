"""A validated suite, as the rest of the product sees it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from toolselect.core.case import Case
from toolselect.core.messages import ToolResult
from toolselect.core.model import Model
from toolselect.core.tools import Tools

PLAIN = "plain"
DISTRACTORS = "distractors"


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
