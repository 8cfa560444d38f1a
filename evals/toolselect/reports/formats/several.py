"""The report on several suites, in each format."""

from toolselect.core.json_values import Json
from toolselect.core.location import display_path
from toolselect.jobs.several import Result, SuiteResults
from toolselect.reports.data import FORMAT, report_data
from toolselect.reports.formats import csv, junit, markdown, terminal
from toolselect.reports.formats.json import readable_json
from toolselect.reports.prose.blocks import Section, span
from toolselect.reports.prose.document import build_document
from toolselect.reports.prose.several import summary_document
from toolselect.wording import count

# In a comment, a suite gets at least this many bytes for its own report, until none are left.
_LEAST_SHARE = 4000
_ROOM_FOR_LAST_LINE = 200


def render(several: SuiteResults, format: str) -> str:
    """For the terminal, this is the whole report."""
    named = {several.name_of(result): result for result in several.results}
    match format:
        case "json":
            return readable_json(_data(several)) + "\n"
        case "csv":
            return csv.render_suites(named)
        case "junit":
            return junit.render_suites(named)
        case "html":
            from toolselect.reports.formats import suite_index

            return suite_index.render(several)
        case "markdown" if several.comparisons:
            return _comment(several)
        case "markdown":
            return markdown.draw(summary_document(several) + _all_sections(several))
        case _:
            # The summary comes last, where a terminal leaves it in view.
            return terminal.draw(_all_sections(several) + summary_document(several))


def _data(several: SuiteResults) -> Json:
    data: Json = {"format": FORMAT, "paths": [display_path(result.suite.path) for result in several.results]}
    if several.comparisons:
        data |= {"verdict": several.verdict, "removed_suites": several.removed}
    data["suites"] = [report_data(result) for result in several.results]
    return data


def _all_sections(several: SuiteResults) -> list[Section]:
    return [section for result in several.results for section in _sections(result, several)]


def _sections(result: Result, several: SuiteResults) -> list[Section]:
    return [Section(f"Suite {span(several.name_of(result))}"), *build_document(result)]


def _comment(several: SuiteResults) -> str:
    """The summary, and then as much of each suite's report as one comment holds, the worst suite first."""
    text = markdown.draw_within(summary_document(several), markdown.COMMENT_LIMIT // 2)
    waiting = several.worst_first
    for index, result in enumerate(waiting):
        room = markdown.COMMENT_LIMIT - _ROOM_FOR_LAST_LINE - len(text.encode())
        if room < _LEAST_SHARE:
            return f"{text}\nLeft out for length: the reports of {count(len(waiting) - index, 'more suite')}.\n"
        share = max(room // (len(waiting) - index), _LEAST_SHARE)
        text += "\n" + markdown.draw_within(_sections(result, several), share - 1)
    return text
