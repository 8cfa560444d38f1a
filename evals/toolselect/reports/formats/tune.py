"""The report of `tune`, in each format that it has."""

from toolselect.jobs.tune.result import TuneResult
from toolselect.reports.data.tune import tune_data
from toolselect.reports.formats import markdown, terminal
from toolselect.reports.formats.json import readable_json
from toolselect.reports.prose.tune import tune_document


def render(result: TuneResult, format: str) -> str:
    if format == "json":
        return readable_json(tune_data(result)) + "\n"
    draw = markdown.draw if format == "markdown" else terminal.draw
    return draw(tune_document(result))
