"""The rate limiter against a simulated host, on a clock of the test's own."""

from toolselect.running.rate_limit import AdaptiveRateLimiter


def refusals(requests, *, rate=50, burst=5):
    """How many requests were left at each refusal by a token bucket."""
    limiter = AdaptiveRateLimiter(concurrency=64)
    now, tokens, left, refused_at = 0.0, burst, requests, []
    while left:
        then, now = now, max(now, limiter.opens_at)
        tokens = min(burst, tokens + (now - then) * rate)
        limiter.note_sent(now, waiting=left - 1)
        if tokens >= 1:
            tokens -= 1
            left -= 1
        else:
            limiter.note_refused()
            refused_at.append(left)
    return refused_at


def test_the_last_requests_are_not_refused():
    for requests in range(500, 1000, 25):
        assert min(refusals(requests)) > 25
