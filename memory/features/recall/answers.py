"""Tells where a model's answer ends, for hosts that run hooks.

A hook hears of each tool call by itself, and its reply reaches the model only when all calls of that answer are done.
Until then a note that was sent is unread, and must go on holding calls. Hosts show the end in different ways, and some
not at all. Then the answer lasts until a retry or the end of the turn, since one hold too many does the least harm.
"""

from collections.abc import Callable

from postil.memory.features.sessions.state import session_state
from postil.memory.request import Request


def follow_answer(request: Request, mark: str, recalled_ids: list[str]) -> None:
    """Keep the current answer open, after a call of it was held or had notes recalled.

    A recalled note counts as unread only if the answer's end can be seen, and matters only if it has a trigger.
    """
    triggered = {note.id for note in request.recall_index.triggered}
    with session_state(request) as state:
        unread = triggered.intersection(recalled_ids) if mark or state.host_reports_answers else set()
        if unread or state.holding_notes:
            state.follow_answer(mark, unread)


def place_call(request: Request, is_same_answer: Callable[[str], bool | None]) -> None:
    """End the open answer if a call belongs to a later one. `is_same_answer` takes its mark, and may not know."""
    with session_state(request) as state:
        if state.answer.mark is None:
            return
        is_same = is_same_answer(state.answer.mark) if state.answer.mark else None
        if is_same is False:
            state.end_answer()
        else:
            state.continue_answer(is_certain=is_same is True)


def end_answer(request: Request, *, is_reported: bool) -> bool:
    """End the current answer. Return whether notes are waiting for which one of its holds had no room."""
    with session_state(request) as state:
        has_more = bool(state.answer.held_calls and state.deferred_notes)
        state.end_answer(is_reported=is_reported)
    return has_more
