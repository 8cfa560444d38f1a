"""Small pieces of English that messages and reports share."""

import difflib
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

# Control characters and the marks that reorder text on screen, apart from the newline and the tab.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

# The similarity at which one name is probably a misspelling of another.
_TYPO_CUTOFF = 0.8
_LONGEST_NAME = 200


def printable(text: str) -> str:
    """Spell out whatever a terminal or an XML reader would act on."""
    return UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def excerpt(text: str, limit: int = 200) -> str:
    """The start of a text, on one line of at most `limit` characters."""
    line = " ".join(text[: limit * 8].split())
    if len(line) <= limit:
        return line
    return line[: limit - 3] + "..."


def count(amount: float, noun: str, plural: str | None = None) -> str:
    """An amount with its noun, as in `1 case` and `2 cases`."""
    if amount != 1:
        noun = plural or f"{noun}s"
    return f"{number(amount)} {noun}"


def number(value: float) -> str:
    """A number with thousands separators and at most three decimals."""
    rounded = round(value, 3) + 0.0  # Adding zero turns -0.0 into 0.0.
    return f"{rounded:,.3f}".rstrip("0").rstrip(".")


def dollars(value: float | None) -> str:
    """A cost, with more decimals the smaller it is."""
    if value is None:
        return "unknown"
    if value == 0 or value >= 1:
        return f"${value:,.2f}"
    if value >= 0.001:
        return f"${value:.4f}"
    return f"${value:.6f}"


def listing(items: Iterable[str], *, most: int = 6, word: str = "and") -> str:
    """Names in a sentence, as in `a, b and c`. A list longer than `most` ends in `and 3 more`."""
    names = list(items)
    if len(names) > most:
        shown = names[: most - 1]
        names = [*shown, f"{len(names) - len(shown)} more"]
    if len(names) <= 1:
        return "".join(names)
    return f"{', '.join(names[:-1])} {word} {names[-1]}"


def keyword_meant(word: str, keywords: Iterable[str]) -> str | None:
    """Of a few keywords, the one that this word is, or probably misspells, in any letter case."""
    by_lowercase = {keyword.lower(): keyword for keyword in keywords}
    closest = difflib.get_close_matches(word.lower()[:_LONGEST_NAME], by_lowercase, n=1, cutoff=_TYPO_CUTOFF)
    return by_lowercase[closest[0]] if closest else None


def respellings(name: str, known: Iterable[str]) -> Iterator[str]:
    """Of any number of names, all that `keyword_meant` would take this one for."""
    # RapidFuzz's ratio is never below difflib's, so the quick search loses none.
    for option in _most_alike(name, known, _TYPO_CUTOFF, limit=None):
        if keyword_meant(name, [option]):
            yield option


def nearest(name: str, known: Iterable[str], cutoff: float = 0.5, *, other_than: str = "") -> str | None:
    """The known name to suggest for this one, if their similarity reaches `cutoff`."""
    for option in _most_alike(name, known, cutoff, limit=2):
        if option != other_than:
            return option
    return None


def _most_alike(name: str, known: Iterable[str], cutoff: float, *, limit: int | None) -> list[str]:
    # Imported here, so that a command with nothing to suggest starts quickly.
    from rapidfuzz import fuzz, process

    options, lowercase = _sorted_and_lowercase(tuple(known))
    # Its scores are percentages, and rounding must lose none that is just at the cutoff.
    percent = 100 * cutoff - 0.01
    found = process.extract(
        name.lower()[:_LONGEST_NAME], lowercase, scorer=fuzz.ratio, score_cutoff=percent, limit=limit
    )
    return [options[position] for _, _, position in found]


@lru_cache(maxsize=8)
def _sorted_and_lowercase(names: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """Sorted, since the first of equals wins and a set has no order."""
    ordered = sorted(names)
    return ordered, [name.lower() for name in ordered]


def suggest(name: str, known: Iterable[str]) -> str:
    """The remedy for a name that is not among the known ones."""
    options = list(known)
    if not options:
        return "There are none to choose from."
    closest = nearest(name, options, _TYPO_CUTOFF) or _nearest_in_family(name, options) or nearest(name, options)
    if closest:
        return f"Did you mean {closest}?"
    return f"Choose from {listing(options, most=20, word='or')}."


def _nearest_in_family(name: str, options: list[str]) -> str | None:
    """The nearest of the options that share the name's prefix, such as `issue_`."""
    prefix, underscore, _ = name.partition("_")
    if not underscore:
        return None
    start = prefix + underscore
    family = [option for option in options if option.startswith(start)]
    return nearest(name, family)
