"""What a score was measured on: the model versions that the replies name, and the dates."""

from collections import Counter, defaultdict

from msgspec import Struct

from toolselect.scoring.answer import Answer


class Provenance(Struct, frozen=True, kw_only=True):
    """Where and when a set of answers was recorded."""

    versions: dict[str, int]
    """How many answers name each version. Some providers name none."""
    sources: list["_Source"]

    @property
    def first_day(self) -> str:
        return min(source.first for source in self.sources).partition("T")[0]

    @property
    def last_day(self) -> str:
        return max(source.last for source in self.sources).partition("T")[0]

    @property
    def servers(self) -> int:
        return len({source.server for source in self.sources} - {None})

    @property
    def partly_fresh(self) -> bool:
        """Whether a `run --fresh` replaced some of the answers and left others."""
        passes = {source.fresh for source in self.sources} - {None}
        if len(passes) != 1:
            return len(passes) > 1
        # Answers that came after the pass, as for a new case, are no sign that it left anything out.
        newest = max(source.last for source in self.sources if source.fresh)
        return any(source.first < newest for source in self.sources if not source.fresh)

    @property
    def is_mixed(self) -> bool:
        return len(self.versions) > 1 or self.servers > 1 or self.partly_fresh


class _Source(Struct, frozen=True, kw_only=True):
    """The times of the first and the last answer from one server, in one `run --fresh` or in none."""

    server: str | None
    fresh: str | None
    first: str
    last: str


def provenance_of(answers: list[Answer]) -> Provenance:
    """For one answer or more."""
    times_by_source: defaultdict[tuple[str | None, str | None], list[str]] = defaultdict(list)
    for answer in answers:
        record = answer.record
        times_by_source[record.server, record.fresh].append(record.time)
    sources = []
    for (server, fresh), times in times_by_source.items():
        sources.append(_Source(server=server, fresh=fresh, first=min(times), last=max(times)))
    return Provenance(versions=dict(sorted(count_versions(answers).items())), sources=sources)


def combined(parts: list[Provenance]) -> Provenance:
    versions: Counter[str] = Counter()
    sources = []
    for part in parts:
        versions.update(part.versions)
        sources += part.sources
    return Provenance(versions=dict(sorted(versions.items())), sources=sources)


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
