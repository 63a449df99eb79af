"""Expected values of the retry cases, from unbounded integers and from urllib3."""

from datetime import datetime
from unittest import mock

from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from support.oracle import oracle


@oracle("backoff-overflow")
def test_backoff_overflow(base, cap, retries):
    assert 1 <= base < 2**31 and 1 <= cap < 2**31
    assert all(0 <= retry <= 1000 for retry in retries)
    return [min(base * 2**retry, cap) for retry in retries]


@oracle("retry-after-date")
def test_retry_after_date(header, now, longest):
    assert longest >= 0 and now.endswith("Z")
    with mock.patch("urllib3.util.retry.time") as clock:
        clock.time.return_value = int(datetime.fromisoformat(now).timestamp())
        try:
            return Retry(retry_after_max=longest).parse_retry_after(header)
        except InvalidHeader as error:
            raise ValueError(header) from error
