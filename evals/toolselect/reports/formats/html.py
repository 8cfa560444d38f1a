"""One page that works offline."""

import base64
import hashlib
import json
from importlib.resources import files

import jinja2
from markupsafe import Markup, escape

from toolselect.jobs.run.result import Result
from toolselect.reports.formats.html_data import chart_rows, page_data
from toolselect.reports.prose.blocks import Fence, Items, Line, fill
from toolselect.reports.prose.document import Report, outline

_TAGS = {
    Fence.NAME: "<code>{}</code>",
    Fence.WORDS: "<q>{}</q>",
    Fence.REMOVED: "<del>{}</del>",
    Fence.ADDED: "<ins>{}</ins>",
    Fence.UNCHANGED: "{}",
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
        is_run=isinstance(report, Result),
        sections=outline(report),
        chart=chart_rows(report),
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=Markup(data),
    )


def _prose(text: str) -> Markup:
    return Markup(fill(str(escape(text)), lambda fence, inside: _TAGS[fence].format(inside)).replace("\n", "<br>"))
