"""When a failed request is tried again, and when it is given up."""

import random

from toolselect.providers.reply import Fault, NoAnswer
from toolselect.running.queues import QueuedRequest
from toolselect.running.transport import Abandoned, Unreachable

LONGEST_HINT = 120
# With 30% of requests failing at random, 13 failures in a row come once in six million requests.
_STRIKES = 13


def next_wait(job: QueuedRequest, failure: NoAnswer) -> float | None:
    """Seconds until the next try, or None to give up."""
    host_is_answering = job.queue.answers > job.answers_seen
    job.answers_seen = job.queue.answers
    job.retries += 1
    if failure.fault is Fault.RATE_LIMIT and host_is_answering:
        job.strikes += 0.1
    elif failure.fault is Fault.RATE_LIMIT:
        # A limit by the minute needs more than a minute of patience.
        job.strikes += max(0.5, (failure.wait or 0) / 25)
    elif isinstance(failure, Unreachable) and not job.queue.answers:
        job.strikes += 3
    else:
        job.strikes += 2 if isinstance(failure, Abandoned) and not host_is_answering else 1
    if job.strikes >= _STRIKES:
        return None
    backoff = min(0.05 * 2.0 ** min(job.retries - 1, 10), 4.5 if failure.fault is Fault.RATE_LIMIT else 3)
    return failure.wait * random.uniform(1, 1.05) if failure.wait else backoff * random.uniform(0.6, 1)
