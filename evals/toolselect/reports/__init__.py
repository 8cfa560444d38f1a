"""Turns the result of a run or of a comparison into a report.

`prose/` chooses the words and `data/` lays out the rows. `formats/` writes either of them as text.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toolselect.reports.prose.document import Report

# Each format, with the extension of its file. It is the module formats/NAME.py, which has a function `render`.
FORMATS = {"terminal": "txt", "json": "json", "markdown": "md", "html": "html", "junit": "xml", "csv": "csv"}
TUNE_FORMATS = ("terminal", "json", "markdown")


def load(*formats: str) -> list[ModuleType]:
    """Imports the modules of these formats. None is imported sooner, so that commands start quickly."""
    return [import_module(f"toolselect.reports.formats.{format}") for format in formats]


def render(result: "Report", format: str) -> str:
    (module,) = load(format)
    text: str = module.render(result)
    return text
