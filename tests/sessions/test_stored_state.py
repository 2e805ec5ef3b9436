"""Processes of different versions share a session's state, so its stored names must not change."""

from datetime import UTC, datetime

import msgspec

from postil.store.notes.session_state import SessionState

NOW = datetime(2026, 1, 2, tzinfo=UTC)
RELEASED = {
    "id": "a",
    "parent": "b",
    "subagent": True,
    "owner": {"machine": "here", "pid": 1, "started": 2.0},
    "started_at": NOW,
    "heartbeat": NOW,
    "ended_at": NOW,
    "reads": 3,
    "writes": 4,
    "task": "t-1",
    "opening": "Fix paging",
    "files": [{"path": "a.py", "written": True}],
    "due_steps": [{"content": "Test it", "status": "completed"}],
    "is_behind": True,
    "resumed": True,
    "own_todos": True,
    "has_worked": True,
    "has_summary": True,
    "reminders": 5,
    "step": 6,
    "message": 2**64 - 1,
    "waiting_message": "Go on",
    "last_recall_step": 7,
    "word_notes": 8,
    "word_chars": 9,
    "deferred": {"n-1": "the op git-push"},
    "held": [10],
    "unread": ["n-2"],
    "just_read": ["b.py"],
    "logged": ["n-3 it has been shown"],
    "shown": {
        "notes": {"n-3": 11},
        "margin": ["n-4"],
        "briefing": True,
        "system": 12,
        "pages": 13,
        "own_pages": True,
        "card": 14,
        "settled_message": 15,
        "unsent": {"pages": "The rest"},
    },
}
"""Every field that the first release stores, none at its default."""


def test_a_released_state_is_loaded_and_saved_whole():
    state = msgspec.msgpack.decode(msgspec.msgpack.encode(RELEASED), type=SessionState)
    saved = msgspec.msgpack.decode(msgspec.msgpack.encode(state))
    saved["shown"] = {name: saved["shown"].get(name) for name in RELEASED["shown"]}
    assert {name: saved.get(name) for name in RELEASED} == RELEASED


def test_a_new_state_has_the_fields_that_the_release_requires():
    saved = msgspec.msgpack.decode(msgspec.msgpack.encode(SessionState(id="a", started_at=NOW, heartbeat=NOW)))
    assert saved.keys() >= {"id", "started_at", "heartbeat", "shown"}
