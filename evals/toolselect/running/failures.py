"""When a failed request is tried again, and how much is given up when it is not."""

import random
import re
from collections import defaultdict

from toolselect.core.model import Model
from toolselect.providers.reply import Fault, NoAnswer
from toolselect.running.connection import Abandoned, Unreachable
from toolselect.running.queues import ModelQueue, QueuedRequest
from toolselect.wording import listing

_LONGEST_WAIT_HINT = 120
# With 30% of requests failing at random, 13 failures in a row come once in six million requests.
_MOST_FAILURES = 13
# With no answer yet, this many requests refused in the same words show that the fault lies in what they share.
_MOST_REFUSALS = 25
_MOST_REFUSALS_THAT_NAME_A_SETTING = 5
_CUT_SHORT = (
    "The reply was cut short by the output limit that toolselect sent to keep within the cap, so it is not scored. "
    "Raise the cap with --max-cost, and run again."
)


class FailurePolicy:
    """Decides what follows each failure, and remembers what was given up and why."""

    def __init__(self) -> None:
        self.refused_requests: set[str] = set()
        """The keys of requests whose other draws need not be sent."""
        self._stopped_models: dict[Model, str] = {}
        self._subjects: defaultdict[tuple[Model, str], dict[str, None]] = defaultdict(dict)
        """For each model and message, the subjects of the requests that were given up, in order."""
        self.cut_short: dict[QueuedRequest, None] = {}
        """The requests whose reply our output limit cut short, and that have had no answer since, in order."""
        self._retried: dict[QueuedRequest, str] = {}
        """The last failure of each request that waits for another try."""

    def problems(self) -> list[tuple[Model, str]]:
        problems = [(model, f"{model.name}: {message}") for model, message in self._stopped_models.items()]
        cut: defaultdict[tuple[Model, str], dict[str, None]] = defaultdict(dict)
        for queued in self.cut_short:
            cut[queued.queue.model, _CUT_SHORT][queued.planned.subject] = None
        for (model, message), subjects in (self._subjects | cut).items():
            problems.append((model, f"{model.name}, {listing(subjects)}: {message}"))
        return problems

    def unresolved(self) -> list[str]:
        """For each model, a failure that would have been tried again if the budget had lasted."""
        by_model = {queued.queue.model.name: message for queued, message in self._retried.items()}
        return [f"{model}: The last failure was: {message}" for model, message in by_model.items()]

    def note_answer(self, queued: QueuedRequest) -> None:
        self.cut_short.pop(queued, None)
        self._retried.pop(queued, None)

    def stop_model(self, model: Model, message: str) -> None:
        self._stopped_models.setdefault(model, message)

    def retry_after(self, queued: QueuedRequest, failure: NoAnswer, message: str) -> float | None:
        """Seconds until the request's next try. None when it, or its whole model, is given up."""
        queue = queued.queue
        self._retried.pop(queued, None)
        if queue.stopped or queued.planned.key.id in self.refused_requests:
            return None
        if failure.fault is Fault.MODEL:
            self.stop_queue(queue, message)
        elif failure.fault is Fault.REQUEST:
            self._give_up(queued, message)
        elif failure.wait and failure.wait > _LONGEST_WAIT_HINT:
            self.stop_queue(queue, f"The provider asks for a wait of {failure.wait:,.0f} s. Run again then. {message}")
        else:
            _count_failure(queued, failure)
            if queued.weighted_failures < _MOST_FAILURES:
                self._retried[queued] = message
                return _backoff(queued, failure)
            self._run_out_of_tries(queued, failure, message)
        return None

    def _run_out_of_tries(self, queued: QueuedRequest, failure: NoAnswer, message: str) -> None:
        queue = queued.queue
        if queue.outage or isinstance(failure, Unreachable) or failure.fault is Fault.RATE_LIMIT:
            # The request that was given up before was not at fault after all.
            self._subjects.pop((queue.model, queue.outage), None)
            self.stop_queue(queue, f"Gave up after {queued.failures} tries. Run again to resume. {message}")
        else:
            queue.outage = f"Gave up after {queued.failures} tries. {message}"
            self._give_up(queued, queue.outage)

    def stop_queue(self, queue: ModelQueue, message: str) -> None:
        queue.stopped = True
        self.stop_model(queue.model, message)

    def _give_up(self, queued: QueuedRequest, message: str) -> None:
        model, prefix, planned = queued.queue.model, queued.prefix, queued.planned
        self._subjects[model, message][planned.subject] = None
        # A later turn's key leaves out the model's own turn, so its other draws are other requests.
        if not planned.request.recorded_turns:
            self.refused_requests.add(planned.key.id)
        prefix.refusals[message] += 1
        most = _MOST_REFUSALS_THAT_NAME_A_SETTING if _names_a_setting(message, model) else _MOST_REFUSALS
        if prefix.refusals[message] < most:
            queued.queue.try_another(prefix)
            return
        reason = "Not sent, since every case that was tried with these tools was refused."
        for unsent in prefix.waiting:
            if unsent.planned.key.id not in self.refused_requests:
                self._subjects[model, reason][unsent.planned.subject] = None
        prefix.waiting.clear()


def _names_a_setting(message: str, model: Model) -> bool:
    words = "|".join(map(re.escape, ("schema", "tool", "function", "shape", model.id, *model.params)))
    return bool(re.search(rf"\b({words})s?\b", message.replace("toolselect", ""), re.IGNORECASE))


def _count_failure(queued: QueuedRequest, failure: NoAnswer) -> None:
    queued.failures += 1
    queued.weighted_failures += _weight(queued, failure)
    queued.answers_at_last_failure = queued.queue.answers


def _weight(queued: QueuedRequest, failure: NoAnswer) -> float:
    """How far this failure takes a request towards being given up. An ordinary one counts 1."""
    others_get_answers = queued.queue.answers > queued.answers_at_last_failure
    if failure.fault is Fault.RATE_LIMIT:
        if others_get_answers:
            return 0.1
        # A limit by the minute needs more than a minute of patience.
        return max(0.5, (failure.wait or 0) / 25)
    if isinstance(failure, Unreachable) and not queued.queue.answers:
        return 3
    if isinstance(failure, Abandoned) and not others_get_answers:
        return 2
    return 1


def _backoff(queued: QueuedRequest, failure: NoAnswer) -> float:
    """The provider's hint, or else exponential backoff, each with jitter."""
    if failure.wait:
        return failure.wait * random.uniform(1, 1.05)
    longest = 4.5 if failure.fault is Fault.RATE_LIMIT else 3
    return min(0.05 * 2.0 ** min(queued.failures - 1, 10), longest) * random.uniform(0.6, 1)
