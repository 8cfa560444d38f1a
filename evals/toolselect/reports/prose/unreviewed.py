"""The caveat on labels that were imported from production."""

from toolselect.core.case import UNREVIEWED
from toolselect.core.suite import Suite
from toolselect.wording import count


def unreviewed_caveats(suite: Suite) -> list[str]:
    cases = [case for case in suite.cases if UNREVIEWED in case.tags]
    if not cases:
        return []
    return [
        f"Tagged {UNREVIEWED}: {len(cases):,} of {count(len(suite.cases), 'case')}. "
        "Their labels measure agreement with production, which may itself be wrong."
    ]
