import threading
import time

import pytest

from rankcheck import Cluster, InputError
from rankcheck.cluster.throttle import MAX_BATCH_BYTES, Limits, RateLimiter, in_parallel


def sizes(limits, weights):
    return [len(batch) for batch in limits.batches(weights, lambda weight: weight)]


def test_batches_are_bounded_by_count_bytes_and_rate():
    assert sizes(Limits(3, 1, None), [1] * 7) == [3, 3, 1]
    assert sizes(Limits(9, 1, None), [MAX_BATCH_BYTES // 2] * 3 + [MAX_BATCH_BYTES * 2, 1]) == [2, 1, 1, 1]
    assert sizes(Limits(9, 1, 2.5), [1] * 5) == [2, 2, 1]
    assert sizes(Limits(9, 1, 0.5), [1] * 2) == [1, 1]


def test_searches_are_spaced_by_the_rate(monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 100.0)
    pace, pauses = RateLimiter(per_second=10), []
    pace.sleep = pauses.append
    for searches in (5, 10, 1):
        pace.wait(searches)
    assert pauses == pytest.approx([0, 0.5, 1.5])


def test_work_in_hand_is_kept_after_an_error_and_no_more_starts():
    failed, results = threading.Event(), []

    def work(item):
        if item == 1:
            failed.set()
            raise OSError
        failed.wait()
        time.sleep(0.2)
        return item

    with pytest.raises(OSError):
        results.extend(in_parallel(work, range(50), workers=2))
    assert results == [0]


@pytest.mark.parametrize(
    "option", [{"batch_size": 0}, {"concurrency": 0}, {"concurrency": 65}, {"max_qps": 0}, {"timeout": 0}]
)
def test_a_senseless_limit_is_refused(option):
    with pytest.raises(InputError, match="Give"):
        Cluster("http://127.0.0.1:1", **option)
