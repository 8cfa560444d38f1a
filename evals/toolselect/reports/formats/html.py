"""One page that works offline."""

import base64
import hashlib
import json
from importlib.resources import files

import jinja2
from markupsafe import Markup, escape

from toolselect.jobs.run.result import RunResult
from toolselect.reports.formats.cost_plot import cost_plot
from toolselect.reports.formats.cost_points import cost_points
from toolselect.reports.formats.html_data import chart_rows, page_data
from toolselect.reports.prose.blocks import Items, Line, SpanKind, render_spans
from toolselect.reports.prose.document import Report, build_document
from toolselect.wording import dollars, printable

_SPAN_TEMPLATES = {
    SpanKind.NAME: "<code>{}</code>",
    SpanKind.WORDS: "<q>{}</q>",
    SpanKind.REMOVED: "<del>{}</del>",
    SpanKind.ADDED: "<ins>{}</ins>",
    SpanKind.UNCHANGED: "{}",
}


def render(report: Report) -> str:
    script = _read_asset("page.js")
    return _template().render(
        name=report.suite.name,
        is_run=isinstance(report, RunResult),
        sections=build_document(report),
        chart=chart_rows(report),
        plot=cost_plot(cost_points(report)),
        style=Markup(_read_asset("page.css")),
        script=Markup(script),
        script_hash=_content_security_hash(script),
        data=_embedded_data(report),
    )


def _read_asset(name: str) -> str:
    return (files("toolselect.reports.formats") / "page" / name).read_text("utf-8")


def _template() -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["prose"] = _prose
    environment.filters["dollars"] = dollars
    environment.filters["printable"] = printable
    environment.tests["line"] = lambda block: isinstance(block, Line)
    environment.tests["items"] = lambda block: isinstance(block, Items)
    return environment.from_string(_read_asset("page.html"))


def _content_security_hash(script: str) -> str:
    """The page's Content-Security-Policy lets only the script with this hash run."""
    digest = hashlib.sha256(script.encode()).digest()
    return base64.b64encode(digest).decode()


def _embedded_data(report: Report) -> Markup:
    text = json.dumps(page_data(report), separators=(",", ":"))
    # Without a "<", no text can close the script element that holds the data.
    return Markup(text.replace("<", "\\u003c"))


def _prose(text: str) -> Markup:
    escaped = str(escape(text))
    return Markup(render_spans(escaped, _draw_span).replace("\n", "<br>"))


def _draw_span(kind: SpanKind, text: str) -> str:
    return _SPAN_TEMPLATES[kind].format(text)
