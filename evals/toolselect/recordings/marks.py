"""How the ledgers of `draft` and `tune` know a request again. Marks are stored, so they must never change."""

from toolselect.core.case import Case
from toolselect.core.near_copies import words_of
from toolselect.recordings.keys import digest


def draft_mark(ask: str) -> str:
    return _digest_of_words(ask)[:12]


def tuning_marks(case: Case) -> set[str]:
    """One for each wording. They do not depend on its id or its labels."""
    return {_digest_of_words(wording)[:10] for wording in case.asks}


def _digest_of_words(ask: str) -> str:
    """Punctuation and numbers do not count."""
    return digest(words_of(ask))
