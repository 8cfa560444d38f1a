"""The HTML report on several suites: a small page that links to each suite's own."""

import os
from html import escape
from pathlib import Path
from urllib.parse import quote

from toolselect.jobs.several import SuiteResults
from toolselect.reports.formats.terminal import plain
from toolselect.reports.prose.failures import problem_lines
from toolselect.reports.prose.several import caveats_by_topic, finding_items, headline, suite_table
from toolselect.reports.save import report_path

_START = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>toolselect</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
h1, p { overflow-wrap: break-word; }
h1 { font-size: 1.3rem; }
div { overflow-x: auto; }
td:first-child { overflow-wrap: anywhere; min-width: 4.5rem; }
table { border-collapse: collapse; }
th, td { text-align: left; padding: 0.4rem 1.2rem 0.4rem 0; border-bottom: 1px solid #8886; }
@media (max-width: 30rem) { th, td { padding-right: 0.5rem; font-size: 0.875rem; } }
</style>"""


def render(several: SuiteResults) -> str:
    """The links are relative to the working directory."""
    lines = [_START, _element("h1", headline(several).text)]
    for line in [*problem_lines(several.problems), *caveats_by_topic(several).values()]:
        lines.append(_element("p", line.text))

    table = suite_table(several)
    lines.append(f"<div><table>\n<tr>{''.join(_element('th', heading) for heading in table.header)}</tr>")
    for result, (name, *cells) in zip(several.worst_first, table.rows, strict=True):
        address = quote(Path(os.path.relpath(report_path(result, "html"))).as_posix())
        link = f'<a href="{address}">{escape(plain(name))}</a>'
        lines.append(f"<tr><td>{link}</td>{''.join(_element('td', cell) for cell in cells)}</tr>")
    lines.append("</table></div>")

    lines += [_element("p", item.text) for item in finding_items(several)]
    return "\n".join(lines) + "\n</html>\n"


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(plain(text))}</{tag}>"
