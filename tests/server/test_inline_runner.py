import threading
from contextlib import suppress
from functools import partial

import pytest

from postil.server.rpc.inline_runner import InlineRunner
from support.scene import TARIFF
from support.sidecar import TIMEOUT


def run(work):
    thread = threading.Thread(target=InlineRunner(iter(work)).run, daemon=True)
    thread.start()
    thread.join(TIMEOUT)
    assert not thread.is_alive()


def test_slow_work_holds_up_neither_other_work_nor_the_end():
    release, finished, done = threading.Event(), threading.Semaphore(0), []

    def slow():
        release.wait(TIMEOUT)
        done.append("slow")
        finished.release()

    run([slow, partial(done.append, 1), slow, partial(done.append, 2)])
    assert sorted(done) == [1, 2]
    release.set()
    assert all(finished.acquire(timeout=TIMEOUT) for _ in range(2))
    assert done[2:] == ["slow", "slow"]


def test_later_work_can_cancel_slow_work():
    cancelled, answered = threading.Event(), threading.Event()
    run([lambda: cancelled.wait(TIMEOUT) and answered.set(), cancelled.set])
    assert answered.wait(TIMEOUT)


def test_work_that_fails_costs_no_other():
    done = []
    run([partial(int, "x"), partial(done.append, 1)])
    assert done == [1]


@pytest.mark.parametrize("error", [OSError, RuntimeError])
def test_input_that_fails_has_ended(error):
    done = []

    def work():
        yield partial(done.append, 1)
        raise error

    run(work())
    assert done == [1]


def test_queries_sent_before_the_input_ends_are_answered_once_each(scene):
    scene.project({"a.py": TARIFF})
    sidecar = scene.sidecar()
    sidecar.request("index_path", path=".")
    sidecar.hits("tariff")
    scene.put({"a.py": f"\n{TARIFF}"})  # The first query must wait for a parser.
    asked = [sidecar.ask("query_memory", query="tariff") for _ in range(5)]
    sidecar.notify("$/cancelRequest", id=asked[0])
    sidecar.close()
    messages = []
    with suppress(EOFError):
        while True:
            messages.append(sidecar.receive())
    assert sorted(message["id"] for message in messages if "method" not in message) == asked
