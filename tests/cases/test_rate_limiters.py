"""Expected values of the rate limiter cases, from established limiters and from brute force."""

from unittest import mock

import token_bucket
from limits import RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from support.oracle import oracle


def assert_timeline(times):
    assert times == sorted(times)
    assert all(time >= 0 for time in times)


@oracle("priority-window")
def test_priority_window(capacity, reserved, requests):
    assert 0 <= reserved <= capacity
    assert_timeline([millis for millis, _ in requests])
    admitted, decisions = [], []
    for millis, priority in requests:
        assert priority in ("high", "low")
        second = range(millis - millis % 1000, millis + 1)
        free = capacity - sum(earlier in second for earlier in admitted)
        decisions.append(free > {"high": 0, "low": reserved}[priority])
        if decisions[-1]:
            admitted.append(millis)
    return decisions


def moving_window(limit, window, requests):
    assert limit >= 1 and window >= 1
    assert_timeline([now for now, _ in requests])
    # `limits` still counts a hit that is exactly one window old, and the contracts do not.
    # Counting in half seconds lets its window be half a second shorter.
    rule = RateLimitItemPerSecond(limit, 2 * window - 1)
    with mock.patch("limits.storage.memory.time") as clock, mock.patch("threading.Timer"):
        limiter = MovingWindowRateLimiter(MemoryStorage())
        decisions = []
        for now, client in requests:
            clock.time.return_value = 2 * now
            decisions.append(limiter.hit(rule, client))
    return decisions


@oracle("window-edge-burst")
def test_window_edge_burst(limit, window, times):
    return moving_window(limit, window, [(now, "client") for now in times])


@oracle("endless-lockout")
def test_endless_lockout(limit, window, requests):
    return moving_window(limit, window, requests)


@oracle("lost-token-fractions")
def test_lost_token_fractions(capacity, interval, times):
    assert capacity >= 1 and interval >= 1 and times
    assert_timeline(times)
    # One of the library's tokens per millisecond keeps its arithmetic in integers.
    limiter = token_bucket.Limiter(1, capacity * interval, token_bucket.MemoryStorage())
    with mock.patch("token_bucket.storage.time") as clock:
        decisions = []
        for now in times:
            clock.monotonic.return_value = now
            decisions.append(limiter.consume("client", interval))
    return decisions
