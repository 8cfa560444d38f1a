"""One page that works offline."""

import base64
import hashlib
import json
from importlib.resources import files

import jinja2
from markupsafe import Markup

from toolselect.core.json_values import Json
from toolselect.jobs.run.result import RunResult
from toolselect.reports.formats.html.columns import chart_row, columns_of
from toolselect.reports.formats.html.cost_plot import cost_plot
from toolselect.reports.formats.html.cost_points import cost_points
from toolselect.reports.formats.html.data import page_data
from toolselect.reports.formats.html.prose import Prose
from toolselect.reports.prose.blocks import Items, Line
from toolselect.reports.prose.document import Report, build_document
from toolselect.wording import dollars, printable

# They are joined into one script, in this order.
_SCRIPTS = ("data", "elements", "address", "filters", "grid", "matrix", "request", "replies", "tools", "detail", "page")


def render(report: Report) -> str:
    script = "\n".join(_read_asset(f"{name}.js") for name in _SCRIPTS)
    columns = columns_of(report)
    return _template(Prose(report.suite)).render(
        name=report.suite.name,
        is_run=isinstance(report, RunResult),
        sections=build_document(report),
        chart=[chart_row(column) for column in columns],
        plot=cost_plot(cost_points(report)),
        style=Markup(_read_asset("page.css")),
        script=Markup(script),
        script_hash=_content_security_hash(script),
        data=_embedded(page_data(report, columns)),
    )


def _read_asset(name: str) -> str:
    return (files("toolselect.reports.formats.html") / "page" / name).read_text("utf-8")


def _template(prose: Prose) -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["prose"] = prose.linked
    environment.filters["heading"] = prose.plain
    environment.filters["dollars"] = dollars
    environment.filters["printable"] = printable
    environment.tests["line"] = lambda block: isinstance(block, Line)
    environment.tests["items"] = lambda block: isinstance(block, Items)
    return environment.from_string(_read_asset("page.html"))


def _content_security_hash(script: str) -> str:
    """The page's Content-Security-Policy lets only the script with this hash run."""
    digest = hashlib.sha256(script.encode()).digest()
    return base64.b64encode(digest).decode()


def _embedded(data: Json) -> Markup:
    text = json.dumps(data, separators=(",", ":"))
    # Without a "<", no text can close the script element that holds the data.
    return Markup(text.replace("<", "\\u003c"))
