"""Given your tools, does the model pick the right one?"""

from typing import TYPE_CHECKING, Any

from toolselect.errors import InputError, ToolselectError

if TYPE_CHECKING:
    from toolselect.api import CompareReport, RunReport, TuneReport, compare, import_cases, replay, run, tune

__all__ = [
    "CompareReport",
    "InputError",
    "RunReport",
    "ToolselectError",
    "TuneReport",
    "compare",
    "import_cases",
    "replay",
    "run",
    "tune",
]


def __getattr__(name: str) -> Any:
    # The command line and every pytest run import this package, and must not pay for the API.
    if name not in __all__:
        raise AttributeError(f"module 'toolselect' has no attribute {name!r}")
    from toolselect import api

    return getattr(api, name)
