"""One page that works offline."""

import base64
import hashlib
import json
from importlib.resources import files

import jinja2
from markupsafe import Markup, escape

from toolselect.jobs.run.result import RunResult
from toolselect.reports.formats.html_data import chart_rows, page_data
from toolselect.reports.prose.blocks import Items, Line, SpanKind, render_spans
from toolselect.reports.prose.document import Report, build_document

_TAGS = {
    SpanKind.NAME: "<code>{}</code>",
    SpanKind.WORDS: "<q>{}</q>",
    SpanKind.REMOVED: "<del>{}</del>",
    SpanKind.ADDED: "<ins>{}</ins>",
    SpanKind.UNCHANGED: "{}",
}


def render(report: Report) -> str:
    folder = files("toolselect.reports.formats") / "page"
    template, style, script = ((folder / f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js"))
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["prose"] = _prose
    environment.tests |= {
        "line": lambda block: isinstance(block, Line),
        "items": lambda block: isinstance(block, Items),
    }
    data = json.dumps(page_data(report), separators=(",", ":")).replace("<", "\\u003c")
    return environment.from_string(template).render(
        name=report.suite.name,
        is_run=isinstance(report, RunResult),
        sections=build_document(report),
        chart=chart_rows(report),
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=Markup(data),
    )


def _prose(text: str) -> Markup:
    return Markup(
        render_spans(str(escape(text)), lambda kind, inside: _TAGS[kind].format(inside)).replace("\n", "<br>")
    )
