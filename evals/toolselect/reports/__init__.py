"""One result, one renderer a format."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toolselect.jobs.comparison import Comparison
    from toolselect.jobs.result import Result

# Each format is a module of this package with a function `render`, imported only when it is asked for.
FORMATS = {"terminal": "txt", "json": "json", "markdown": "md", "html": "html", "junit": "xml", "csv": "csv"}


def render(result: "Result | Comparison", format: str) -> str:
    text: str = import_module(f"{__name__}.as_{format}").render(result)
    return text
