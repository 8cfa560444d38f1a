"""Turns the result of a run or of a comparison into a report.

`prose/` chooses the words and `data/` lays out the rows. `formats/` writes either of them as text.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toolselect.jobs.several import SuiteResults
    from toolselect.reports.prose.document import Report

# Each format, with the extension of its file. It is the module `formats.NAME`, which has a function `render`.
FORMATS = {"terminal": "txt", "json": "json", "markdown": "md", "html": "html", "junit": "xml", "csv": "csv"}
TUNE_FORMATS = ("terminal", "json", "markdown")


def load(*formats: str) -> list[ModuleType]:
    """Imports the modules of these formats. None is imported sooner, so that commands start quickly."""
    return [import_module(f"toolselect.reports.formats.{format}") for format in formats]


def render(result: "Report | SuiteResults", format: str, *, full: bool = False) -> str:
    """The terminal gets one screen, unless `full` is set. The other formats are always whole."""
    from toolselect.jobs import several

    if format == "terminal" and not full:
        from toolselect.reports.formats import screen
        from toolselect.reports.prose.screens import build_screen

        return screen.draw(build_screen(result))
    if isinstance(result, several.SuiteResults):
        from toolselect.reports.formats.several import render as render_several

        return render_several(result, format)
    (module,) = load(format)
    text: str = module.render(result)
    return text
