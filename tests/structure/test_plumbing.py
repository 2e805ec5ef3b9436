"""The scheduler, the cache, the back-off and atomic writes."""

import threading
from types import SimpleNamespace

import pytest

from postil.memory import backoff
from postil.memory.cache import Cache
from postil.memory.scheduler import Scheduler, map_unordered
from postil.protocol.calls import Job
from postil.protocol.errors import Cancelled, Conflict, NotFound
from postil.store.files import replace_file
from support.sidecar import TIMEOUT


def test_waiting_ends_at_a_tasks_timeout_and_the_task_runs_on():
    scheduler, may_end, ended = Scheduler(), threading.Event(), []
    group = scheduler.new_group("test")
    group.start(lambda: ended.append(may_end.wait(TIMEOUT)), timeout=0)
    assert (group.wait(), scheduler.busy) == (False, True)
    group.set_timeout(TIMEOUT)
    may_end.set()
    assert (group.wait(), scheduler.busy, ended) == (True, False, [True])


def test_a_group_keeps_its_last_failure_until_a_task_succeeds():
    def fail():
        raise NotFound("It is gone.")

    group = Scheduler().new_group("test")
    for work, failure in ((fail, "[NOT_FOUND] It is gone."), (list, "None")):
        group.start(work, TIMEOUT)
        group.wait()
        assert str(group.failure) == failure


def test_one_slow_item_does_not_hold_back_the_others():
    others_done, results = threading.Event(), []

    def work(number):
        return number if number or others_done.wait(TIMEOUT) else "late"

    for result in map_unordered(work, range(20), Job(), threads=2, ahead=4):
        if result is not None:
            results.append(result)
        if len(results) == 19:
            others_done.set()
    assert results == [*range(1, 20), 0]


def test_a_cancelled_map_starts_no_more_than_it_had_taken():
    job, started = Job(), []
    results = map_unordered(lambda number: started.append(number) or 1, range(1000), job, threads=2, ahead=4)
    next(results)
    job.cancelled.set()
    with pytest.raises(Cancelled):
        list(results)
    assert len(started) <= 5


def test_the_cache_drops_what_was_used_longest_ago_and_keeps_one_oversized_value():
    cache = Cache(4)
    cache.put("a", 1, 2)
    cache.put("b", 2, 2)
    cache.get("a")
    cache.put("c", 3)
    assert [cache.get(key) for key in "abc"] == [1, None, 3]
    cache.put("d", 4, 99)
    assert [cache.get(key) for key in "acd"] == [None, None, 4]


def test_a_back_off_doubles_to_its_limit_and_counts_overlapping_failures_once(monkeypatch):
    delays, waiting = [], backoff.Backoff(1, 5)
    monkeypatch.setattr(backoff, "time", SimpleNamespace(monotonic=lambda: sum(delays)))
    for _ in range(5):
        waiting.record_failure()
        waiting.record_failure()
        delays.append(waiting.remaining)
    waiting.reset()
    waiting.record_failure()
    assert (delays, waiting.remaining) == ([1, 2, 4, 5, 5], 1)


def test_a_file_that_no_longer_holds_what_was_expected_is_left_alone(tmp_path):
    (file := tmp_path / "a.md").write_bytes(b"theirs")
    with pytest.raises(Conflict):
        replace_file(file, b"ours", expected=b"original")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("a.md", b"theirs")]
