"""What a comparison asks of the statistics."""

from msgspec import Struct

from toolselect.stats.schedule import HOSTED, Schedule
from toolselect.stats.verdict import LEVEL, ComparisonDesign


class AnalysisPlan(Struct, frozen=True, kw_only=True):
    """All that is fixed before any answer is seen."""

    design: ComparisonDesign
    level: float = LEVEL
    """The bound on the chance of a false alarm, in each direction."""
    edited_tools: frozenset[str] = frozenset()
    waived: frozenset[str] = frozenset()
    """Cases and tools whose losses are accepted."""
    schedule: Schedule = HOSTED
