"""What reports call a case: the id that the user wrote, or else its request."""

from collections.abc import Iterable, Mapping

from toolselect.core.case import QUOTE_LENGTH, Case
from toolselect.reports.prose.blocks import SpanKind, span
from toolselect.wording import listing

Cases = Mapping[str, Case]
"""By their ids."""


def case_name(case_id: str, cases: Cases) -> str:
    """A name that is no case's id, such as a tool's under `waive`, stays as it is."""
    case = cases.get(case_id)
    if case and case.has_derived_id and case.ask:
        return span(case.ask, SpanKind.WORDS, limit=QUOTE_LENGTH)
    return span(case_id)


def case_list(case_ids: Iterable[str], cases: Cases, most: int = 6) -> str:
    """Cases as "a, b and c". Only those that are shown are looked up."""
    names = list(case_ids)
    names[:most] = [case_name(case_id, cases) for case_id in names[:most]]
    return listing(names, most=most)
