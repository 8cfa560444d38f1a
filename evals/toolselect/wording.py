"""Small pieces of English that messages and reports share."""

import difflib
import re
from collections.abc import Iterable

# Control characters and the marks that reorder text on screen, apart from the newline and the tab.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out whatever a terminal or an XML reader would act on."""
    return UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def excerpt(text: str, limit: int = 200) -> str:
    line = " ".join(text[: limit * 8].split())
    return line if len(line) <= limit else line[: limit - 3] + "..."


def count(amount: float, noun: str, plural: str | None = None) -> str:
    return f"{number(amount)} {noun if amount == 1 else plural or noun + 's'}"


def number(value: float) -> str:
    return f"{round(value, 3) + 0.0:,.3f}".rstrip("0").rstrip(".")


def dollars(value: float | None) -> str:
    if value is None:
        return "unknown"
    return f"${value:,.2f}" if value == 0 or value >= 1 else f"${value:.{4 if value >= 0.001 else 6}f}"


def listing(items: Iterable[str], *, most: int = 6, word: str = "and") -> str:
    names = list(items)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return f"{', '.join(names[:-1])} {word} {names[-1]}" if len(names) > 1 else "".join(names)


def nearest(name: str, known: Iterable[str], cutoff: float = 0.5) -> str | None:
    by_lowercase = {option.lower(): option for option in known}
    close = difflib.get_close_matches(name.lower()[:200], by_lowercase, n=1, cutoff=cutoff)
    return by_lowercase[close[0]] if close else None


def suggest(name: str, known: Iterable[str]) -> str:
    """The remedy for a name that is not among the known ones."""
    options = list(known)
    family = [option for option in options if "_" in name and option.startswith(name.partition("_")[0] + "_")]
    if close := nearest(name, options, 0.8) or nearest(name, family) or nearest(name, options):
        return f"Did you mean {close}?"
    return f"Choose from {listing(options, most=20, word='or')}." if options else "There are none to choose from."
