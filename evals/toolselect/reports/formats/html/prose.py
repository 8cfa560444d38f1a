"""Draws a report's sentences as HTML, with links from the cases and tools that they name."""

import re
from bisect import bisect_left
from functools import cached_property
from urllib.parse import urlencode

from markupsafe import Markup, escape

from toolselect.core.suite import Suite
from toolselect.reports.prose.blocks import SpanKind, render_spans
from toolselect.wording import excerpt, printable

_SPAN_TEMPLATES = {
    SpanKind.NAME: "<code><bdi>{}</bdi></code>",
    SpanKind.WORDS: "<q><bdi>{}</bdi></q>",
    SpanKind.REMOVED: "<del>{}</del>",
    SpanKind.ADDED: "<ins>{}</ins>",
    SpanKind.UNCHANGED: "<bdi>{}</bdi>",
}
_CUT = "..."
_LONGEST_QUOTE = 1000
_MOST_CASES_IN_A_LINK = 20
# A longer name might not fit on a phone's line.
_LONGEST_UNBROKEN_NAME = 28
# What may follow a tool's name: its pinned arguments, or the fault of a pick.
_BRACKETS = re.compile(r" ?\(.*?\)(?= or | and |$)")


class Prose:
    """Turns the spans of one suite's report into markup."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._case_ids = {_as_in_a_span(case.id): case.id for case in suite.cases}
        self._tool_names = {_as_in_a_span(tool.name): tool.name for tool in suite.all_tools()}

    def linked(self, text: str) -> Markup:
        return Markup(render_spans(str(escape(text)), self._linked_span).replace("\n", "<br>"))

    def plain(self, text: str) -> Markup:
        """For a heading, where a name is that of a suite or a condition."""
        return Markup(render_spans(str(escape(text)), _span).replace("\n", "<br>"))

    def _linked_span(self, kind: SpanKind, escaped: str) -> str:
        text = Markup(escaped).unescape()
        targets = []
        if kind is SpanKind.NAME:
            targets = self._named(text)
        elif kind is SpanKind.WORDS:
            targets = [("case", case_id) for case_id in self._quoted(text)]
        markup = escaped
        if targets:
            address = escape(urlencode(targets, errors="replace"))
            markup = f'<a href="#{address}">{markup}</a>'
        if kind is SpanKind.NAME and len(text) <= _LONGEST_UNBROKEN_NAME:
            markup = f'<span class="whole">{markup}</span>'
        return _span(kind, markup)

    def _named(self, text: str) -> list[tuple[str, str]]:
        """A case and a tool may have the same name. The link then opens both."""
        targets = []
        if text in self._case_ids:
            targets.append(("case", self._case_ids[text]))
        names = [text] if text in self._tool_names else re.split(" or | and ", _BRACKETS.sub("", text))
        for name in dict.fromkeys(names):
            if name in self._tool_names:
                targets.append(("tool", self._tool_names[name]))
        return targets

    def _quoted(self, text: str) -> list[str]:
        """The ids of the cases that ask this or, if it was cut, something that starts so."""
        start = text.removesuffix(_CUT)
        position = bisect_left(self._asks, (start, ""))
        ids = []
        for ask, case_id in self._asks[position : position + _MOST_CASES_IN_A_LINK]:
            if ask == text or (start and start != text and ask.startswith(start)):
                ids.append(case_id)
        return list(dict.fromkeys(ids))

    @cached_property
    def _asks(self) -> list[tuple[str, str]]:
        return sorted((_as_in_a_span(ask, _LONGEST_QUOTE), case.id) for case in self._suite.cases for ask in case.asks)


def _as_in_a_span(text: str, limit: int = 200) -> str:
    return printable(excerpt(text, limit))


def _span(kind: SpanKind, markup: str) -> str:
    return _SPAN_TEMPLATES[kind].format(markup)
