"""One result, one renderer a format."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toolselect.jobs.compare.result import Comparison
    from toolselect.jobs.run.result import RunResult

# Each format is a module under formats/ with a function `render`, imported only when it is asked for.
FORMATS = {"terminal": "txt", "json": "json", "markdown": "md", "html": "html", "junit": "xml", "csv": "csv"}


def load(*formats: str) -> list[ModuleType]:
    return [import_module(f"{__name__}.formats.{format}") for format in formats]


def render(result: "RunResult | Comparison", format: str) -> str:
    text: str = load(format)[0].render(result)
    return text
