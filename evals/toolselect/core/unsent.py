"""What a source of tools holds, but no request carries."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from toolselect.wording import listing


class Unsent(Struct, frozen=True, kw_only=True):
    """An entry of a tool list, a field of a tool or a part of a saved request that is left out."""

    name: str
    tool: str = ""
    """The tool whose field it is, if it is one."""
    is_entry: bool = False
    """Whether it is a whole entry of a tool list."""
    reason: str
    content: str = ""
    """Its value as JSON, by which an edit is noticed. It can hold a token, so it is never shown."""

    @property
    def subject(self) -> str:
        return f"{self.name} of {self.tool}" if self.tool else self.name


def unsent_sentences(parts: Iterable[Unsent]) -> tuple[str, ...]:
    """One sentence for each, where a field that several tools have counts as one."""
    tools: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for part in parts:
        tools[part.name, part.reason].append(part.tool)
    sentences = []
    for (name, reason), owners in tools.items():
        names = listing(dict.fromkeys(owners), most=20)
        subject = f"{name} of {names}" if names else name
        sentences.append(f"toolselect does not send {subject}: {reason}.")
    return tuple(sentences)
