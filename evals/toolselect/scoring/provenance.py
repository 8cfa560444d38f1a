"""What a score was measured on: the model versions that the replies name, and the dates."""

from collections import Counter, defaultdict

from msgspec import Struct

from toolselect.recordings.file_format import Record
from toolselect.scoring.answer import Answer


class Provenance(Struct, frozen=True, kw_only=True):
    """Where and when a set of answers was recorded."""

    versions: dict[str, int]
    """How many answers name each version. Some providers name none."""
    first_day: str
    last_day: str
    servers: int
    partly_fresh: bool
    """Whether a `run --fresh` replaced some of the answers and left others."""

    @property
    def is_mixed(self) -> bool:
        return len(self.versions) > 1 or self.servers > 1 or self.partly_fresh


def provenance_by_model(answers: list[Answer]) -> dict[str, Provenance]:
    by_model: defaultdict[str, list[Answer]] = defaultdict(list)
    for answer in answers:
        by_model[answer.model].append(answer)
    return {model: provenance_of(of_model) for model, of_model in by_model.items()}


def provenance_of(answers: list[Answer]) -> Provenance:
    """For one answer or more."""
    records = [answer.record for answer in answers]
    times = [record.time for record in records]
    return Provenance(
        versions=dict(sorted(count_versions(answers).items())),
        first_day=min(times).partition("T")[0],
        last_day=max(times).partition("T")[0],
        servers=len({record.server for record in records} - {None}),
        partly_fresh=_is_partly_fresh(records),
    )


def count_versions(answers: list[Answer]) -> Counter[str]:
    return Counter(versions_named(answers))


def versions_named(answers: list[Answer]) -> list[str]:
    """Each version once for each answer that names it."""
    versions: list[str] = []
    for answer in answers:
        if answer.attempt:
            versions += {reply.served_by for reply in answer.attempt.replies}
        else:
            versions.append(answer.reply.served_by)
    return list(filter(None, versions))


def _is_partly_fresh(records: list[Record]) -> bool:
    passes = {record.fresh for record in records} - {None}
    if len(passes) != 1:
        return len(passes) > 1
    # Answers that came after the pass, as for a new case, are no sign that it left anything out.
    newest = max(record.time for record in records if record.fresh)
    return any(record.time < newest for record in records if not record.fresh)
