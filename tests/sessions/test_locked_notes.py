"""A request that waits for another process's lock on the notes holds up no prompt of its session."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from postil.store.notes.note_store import NoteStore
from support.agent import Agent, remember
from support.sidecar import TIMEOUT


@pytest.mark.parametrize("flush_failed", [False, True])
@pytest.mark.parametrize(
    ("method", "params", "answer"),
    [
        ("manage_task", {"action": "select", "title": "Tariffs"}, "Selected"),
        ("end_session", {"summary": "Done."}, "The summary is saved"),
    ],
)
def test_a_prompt_is_answered_while_a_request_waits(scene, monkeypatch, method, params, answer, flush_failed):
    agent = Agent(scene.local({}, index=False))
    id = remember(agent, "E3107 is length")
    is_waiting, writing = threading.Event(), NoteStore.writing

    def announce_and_write(store):
        if threading.current_thread().name.startswith("request"):
            is_waiting.set()
        return writing(store)

    monkeypatch.setattr(NoteStore, "writing", announce_and_write)
    (file,) = scene.home.glob("projects/*/notes.db")
    with ThreadPoolExecutor(thread_name_prefix="request") as threads:
        with closing(sqlite3.connect(file, isolation_level=None)) as blocker:
            blocker.execute("BEGIN IMMEDIATE")
            if flush_failed:
                agent.todos("Round")
            waiting = threads.submit(agent.request, method, **params)
            assert is_waiting.wait(TIMEOUT)
            assert (agent.step("E3107")["notes"], waiting.done()) == ([id], False)
        assert waiting.result()["text"].startswith(answer)
