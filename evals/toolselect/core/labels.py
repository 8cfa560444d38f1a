"""The answers that earn credit in a case."""

from collections.abc import Callable, Container, Iterable
from functools import cached_property
from itertools import chain

from msgspec import Struct, field
from msgspec.structs import replace

from toolselect.core.json_values import Json
from toolselect.core.matchers import as_written

NO_TOOL = "none"


class Label(Struct, frozen=True):
    """An answer that earns credit: an entry of `expect` or of `accept`."""

    tool: str
    """A tool's name, or NO_TOOL. For an `all`, its tools as reports name them."""
    credit: float = 1.0
    pins: Json = field(default_factory=dict)
    """Argument values that the call must have."""
    expected: bool = True
    """False for a second choice."""

    parts: tuple["Label", ...] = ()
    """For an `all`, the calls that one reply must hold. `all_of` makes such a label."""

    @property
    def calls(self) -> tuple["Label", ...]:
        """A label for each call that it asks for."""
        return self.parts or (self,)

    @property
    def rank(self) -> tuple[bool, float]:
        """Of several labels that an answer meets, the highest counts."""
        return self.expected, self.credit

    @property
    def tools(self) -> set[str]:
        return {call.tool for call in self.calls}

    @property
    def written(self) -> str:
        """As reports show it, such as `issue_write(method="update")`."""
        if self.parts:
            return " and ".join(part.written for part in self.parts)
        pins = ", ".join(f"{name}={as_written(value)}" for name, value in self.pins.items())
        return f"{self.tool}({pins})" if pins else self.tool

    def is_answerable_with(self, offered: Container[str]) -> bool:
        return all(name in offered or name == NO_TOOL for name in self.tools)

    def renamed(self, new_name: Callable[[str], str]) -> "Label":
        if self.parts:
            return all_of([part.renamed(new_name) for part in self.parts], credit=self.credit, expected=self.expected)
        return replace(self, tool=new_name(self.tool))


def all_of(parts: Iterable[Label], *, credit: float = 1.0, expected: bool = True) -> Label:
    """The label that asks for all these calls. They are sorted, since their order means nothing."""
    ordered = tuple(sorted(parts, key=lambda part: part.written))
    name = " and ".join(part.tool for part in ordered)
    return Label(tool=name, credit=credit, expected=expected, parts=ordered)


class Labels(tuple[Label, ...]):
    """Those of one case. Cases that have the same ones share them, and with them what is worked out here."""

    @cached_property
    def calls(self) -> tuple[Label, ...]:
        """The labels, with each `all` taken apart."""
        return tuple(chain.from_iterable(label.calls for label in self))

    @cached_property
    def alls(self) -> tuple[Label, ...]:
        """Those that are an `all`."""
        return tuple(label for label in self if label.parts)

    @cached_property
    def expected(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(label.tool for label in self.calls if label.expected))

    @cached_property
    def wanted(self) -> str:
        return " or ".join(dict.fromkeys(label.tool for label in self if label.expected))

    @cached_property
    def by_tool(self) -> dict[str, list[Label]]:
        """`calls` for each tool, the most credit first."""
        by_tool: dict[str, list[Label]] = {}
        for label in sorted(self.calls, key=lambda label: label.rank, reverse=True):
            by_tool.setdefault(label.tool, []).append(label)
        return by_tool
