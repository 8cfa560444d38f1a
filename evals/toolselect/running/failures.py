"""Decides how much is given up when a request fails for good, and remembers why."""

import re
from collections import defaultdict

from toolselect.providers.reply import Fault, NoAnswer
from toolselect.running import retries
from toolselect.running.queues import ModelQueue, QueuedRequest
from toolselect.running.transport import Unreachable
from toolselect.wording import listing

# With no answer yet, this many cases refused in the same words show that the fault lies in what they share.
_REFUSALS_THAT_NAME_A_SETTING, _OTHER_REFUSALS = 5, 25


class FailurePolicy:
    def __init__(self) -> None:
        self.refused_requests: set[str] = set()
        self._stops: dict[str, str] = {}
        self._cases: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)

    def problems(self) -> list[str]:
        cases = [f"{model}, {listing(ids)}: {message}" for (model, message), ids in self._cases.items()]
        return [*(f"{model}: {message}" for model, message in self._stops.items()), *cases]

    def stop(self, model: str, message: str) -> None:
        self._stops.setdefault(model, message)

    def retry_after(self, job: QueuedRequest, failure: NoAnswer, message: str) -> float | None:
        """Seconds until the job's next try. None when it, or its whole model, is given up."""
        queue = job.queue
        if queue.stopped or job.ask.key.id in self.refused_requests:
            return None
        if failure.fault is Fault.MODEL:
            self._stop_queue(queue, message)
        elif failure.fault is Fault.REQUEST:
            self._give_up(job, message)
        elif failure.wait and failure.wait > retries.LONGEST_HINT:
            self._stop_queue(queue, f"The provider asks for a wait of {failure.wait:,.0f} s. Run again then. {message}")
        elif (wait := retries.next_wait(job, failure)) is not None:
            return wait
        elif queue.outage or isinstance(failure, Unreachable) or failure.fault is Fault.RATE_LIMIT:
            # The case that was given up before was not at fault after all.
            self._cases.pop((queue.model.name, queue.outage), None)
            self._stop_queue(queue, f"Gave up after {job.retries} tries. Run again to resume. {message}")
        else:
            queue.outage = f"Gave up after {job.retries} tries. {message}"
            self._give_up(job, queue.outage)
        return None

    def _stop_queue(self, queue: ModelQueue, message: str) -> None:
        queue.stopped = True
        self.stop(queue.model.name, message)

    def _give_up(self, job: QueuedRequest, message: str) -> None:
        model, prefix = job.queue.model, job.prefix
        self._cases[model.name, message][job.ask.case.id] = None
        if not job.ask.request.recorded_turns:
            self.refused_requests.add(job.ask.key.id)
        prefix.refusals[message] += 1
        shared = "|".join(map(re.escape, ("schema", "tool", "function", "shape", model.id, *model.params)))
        names_a_setting = re.search(rf"\b({shared})s?\b", message.replace("toolselect", ""), re.IGNORECASE)
        if prefix.refusals[message] < (_REFUSALS_THAT_NAME_A_SETTING if names_a_setting else _OTHER_REFUSALS):
            job.queue.try_another(prefix)
            return
        if unsent := [other for other in prefix.waiting if other.ask.key.id not in self.refused_requests]:
            reason = "Not sent, since every case that was tried with these tools was refused."
            self._cases[model.name, reason] |= dict.fromkeys(other.ask.case.id for other in unsent)
        prefix.waiting.clear()
