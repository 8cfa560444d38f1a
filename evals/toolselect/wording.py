"""Small pieces of English that messages and reports share."""

import difflib
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

# Control characters and the marks that reorder text on screen, apart from the newline and the tab.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

# The cutoff for `nearest` at which one name is probably a misspelling of another.
TYPO_CUTOFF = 0.8
_LONGEST_NAME = 200
# Among so few, comparing each is quicker than importing a library.
_FEW_NAMES = 50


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


def nearest(name: str, known: Iterable[str], cutoff: float = 0.5, *, other_than: str = "") -> str | None:
    """The known name most like this one, in any letter case, if their similarity reaches `cutoff`."""
    by_lowercase = _by_lowercase(tuple(known))
    name = name.lower()[:_LONGEST_NAME]
    options = list(by_lowercase)
    if other_than and other_than.lower() in by_lowercase:
        options.remove(other_than.lower())
    if len(options) > _FEW_NAMES:
        options = _contenders(name, options, cutoff)
    closest = difflib.get_close_matches(name, options, n=1, cutoff=cutoff)
    if not closest:
        return None
    return by_lowercase[closest[0]]


def similar_names(name: str, known: Iterable[str], cutoff: float) -> Iterator[str]:
    """The known names whose similarity to this one, in any letter case, reaches `cutoff`."""
    options = tuple(known)
    for _, _, position in _within_reach(name.lower()[:_LONGEST_NAME], _lowercase(options), cutoff):
        if nearest(name, [options[position]], cutoff):
            yield options[position]


@lru_cache(maxsize=8)
def _lowercase(names: tuple[str, ...]) -> list[str]:
    return [name.lower() for name in names]


@lru_cache(maxsize=8)
def _by_lowercase(names: tuple[str, ...]) -> dict[str, str]:
    return dict(zip(_lowercase(names), names, strict=True))


def _contenders(name: str, options: list[str], cutoff: float) -> list[str]:
    """Those that may be the nearest: a likely one, and all that might beat it."""
    best = _within_reach(name, options, cutoff, limit=_FEW_NAMES)
    if not best:
        return []
    likely, _, _ = best[0]
    to_beat = max(cutoff, difflib.SequenceMatcher(a=likely, b=name).ratio())
    contenders = _within_reach(name, [option for option, _, _ in best], to_beat)
    if len(contenders) == _FEW_NAMES:
        contenders = _within_reach(name, options, to_beat)
    return [option for option, _, _ in contenders]


def _within_reach(
    name: str, options: list[str], cutoff: float, *, limit: int | None = None
) -> list[tuple[str, float, int]]:
    """Options with their scores and positions. RapidFuzz's ratio is never below difflib's, and is far quicker."""
    # Imported here, so that commands with no long list to search start quickly.
    from rapidfuzz import fuzz, process

    # Its scores are percentages, and rounding must lose no tie.
    return process.extract(name, options, scorer=fuzz.ratio, score_cutoff=max(100 * cutoff - 0.01, 0), limit=limit)


def suggest(name: str, known: Iterable[str]) -> str:
    """The remedy for a name that is not among the known ones."""
    options = list(known)
    if not options:
        return "There are none to choose from."
    closest = nearest(name, options, TYPO_CUTOFF) or _nearest_in_family(name, options) or nearest(name, options)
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
