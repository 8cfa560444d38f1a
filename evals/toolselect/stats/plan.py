"""What a comparison asks of the statistics."""

from dataclasses import dataclass

from toolselect.stats.schedule import HOSTED, Schedule
from toolselect.stats.verdict import LEVEL, ComparisonDesign


@dataclass(frozen=True, kw_only=True)
class AnalysisPlan:
    """All that is fixed before any answer is seen."""

    design: ComparisonDesign
    level: float = LEVEL
    """The bound on the chance of a false alarm, in each direction."""
    edited_tools: frozenset[str] = frozenset()
    waived: frozenset[str] = frozenset()
    """Cases and tools whose losses are accepted."""
    schedule: Schedule = HOSTED
