"""`session/context`."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Literal, TypeVar

from msgspec.structs import replace

from postil.memory.features.indexing.handlers import index_soon
from postil.memory.features.recall.blocks import session_blocks, system_blocks
from postil.memory.features.recall.blocks.frames import digest
from postil.memory.features.recall.blocks.message_budget import MORE, MessageBudget
from postil.memory.features.recall.recalling import Recall
from postil.memory.features.recall.tool_effects import edited_a_page, effects_of
from postil.memory.features.sessions import tracking
from postil.memory.features.sessions.lifecycle import session_state
from postil.memory.request import Request
from postil.protocol.errors import PostilError
from postil.protocol.extracted.effects import Effects
from postil.protocol.logs import lazy_logger
from postil.protocol.methods.sessions import Context, ContextQuery, ToolCall
from postil.protocol.secrets import redact
from postil.store.notes.session_state import SessionState

_MAX_CALLS = 64
_MAX_WAITING_CHARS = 20_000
REPLACES = "This replaces the earlier postil-rules."
_MAX_TRACKED_FILES = {"read": 60, "write": 10}
_log = lazy_logger(__name__)
T = TypeVar("T")


def session_context(request: Request, params: ContextQuery) -> Context:
    context = Context()
    blocks = {}
    if "system" in params.parts or params.system_dropped:
        # The rules are not optional: if they cannot be read, the host must hear of it and keep its last good text.
        facts = _or_nothing(lambda: system_blocks.facts_block(request), "")
        blocks = {"usage": system_blocks.USAGE, "rules": system_blocks.rules_block(request), "facts": facts}
        context.system = _joined(*blocks.values())
    if "message" not in params.parts and "hold" not in params.parts:
        return context
    call_effects = [(made, effects_of(request, made, params.cwd)) for made in params.calls[-_MAX_CALLS:]]
    if "message" in params.parts:
        _track_shell_files(request, call_effects)
        request.project.tracking.wait()
    settings = request.settings.prompt
    with session_state(request) as state:
        if state.is_behind:
            _or_nothing(partial(tracking.catch_up, request, state), None)
        recall = Recall(request, state, params.max_bytes)
        if "message" in params.parts:
            params, state.waiting_message = replace(params, message=params.message or state.waiting_message), ""
            state.shown.own_pages |= any(map(edited_a_page, params.calls))
            _begin_step(request, state, params.message)
        if "hold" in params.parts and settings.hold and settings.recall:
            context.hold = recall.hold([(made, effects) for made, effects in call_effects if made.pending])
        if "message" in params.parts:
            _fill_message(request, state, recall, params, [effects for _, effects in call_effects], blocks, context)
    request.log(recall.events)
    if params.system_dropped:
        context.system = ""
    return context


def keep_for_next_step(request: Request, message: str) -> None:
    """For a host that takes no context with a prompt."""
    with session_state(request) as state:
        state.waiting_message = redact(message[:_MAX_WAITING_CHARS])


def _begin_step(request: Request, state: SessionState, message: str | None) -> None:
    state.step += 1
    state.unread = set()
    if message and digest(message) != state.message:
        state.message, state.logged = digest(message), set()
        state.own_todos = state.shown.own_pages = state.has_summary = False
        state.ended_at = None
        if (
            not request.mode.one_shot
        ):  # Screening it is slow to start, and it titles only a task whose first step is blank.
            state.opening = state.opening or redact(message[:400])[:200]


def _fill_message(
    request: Request,
    state: SessionState,
    recall: Recall,
    params: ContextQuery,
    call_effects: list[Effects],
    system_blocks: dict[str, str],
    context: Context,
) -> None:
    """Where the host has a limit, the room goes to the rules first, then to this step's notes."""
    settings, unsent = request.settings.prompt, state.shown.unsent
    instalment = MessageBudget(params.max_bytes or sys.maxsize, unsent)
    notice = notes = margin = ""
    if params.system_dropped and digest(context.system) != state.shown.system:
        notice = instalment.spend(REPLACES if state.shown.system else "")
        unsent.update(system_blocks)
        state.shown.system = digest(context.system)
    system = instalment.take("rules", "usage", "facts")
    if settings.recall:
        recall.room = instalment.room
        # A subagent's task was written by a model, and its words are no human's intent.
        notes, context.notes = recall.notes(None if state.subagent else params.message or None, call_effects)
        instalment.spend(notes)
    read, state.just_read = [*state.just_read, *(path for effects in call_effects for path in effects.reads)], []
    if settings.margin:
        recall.room = instalment.room
        margin, context.margin = recall.margin(read)
        instalment.spend(margin)
    blocks = {
        "briefing": session_blocks.briefing(request, state, context.notes),
        "pages": _or_nothing(lambda: session_blocks.pages(request, state), ""),
        "task card": session_blocks.task_card(request, state),
    }
    recall.events += [request.event("show", name, chars=len(text)) for name, text in blocks.items() if text]
    unsent.update((name, text) for name, text in blocks.items() if text)
    opening = instalment.take(*blocks)
    is_cut = any(unsent.values()) or recall.is_cut
    context.message = _joined(notice, *system, *opening, notes, margin, MORE if is_cut else "")


def _track_shell_files(request: Request, call_effects: list[tuple[ToolCall, Effects]]) -> None:
    """Observe the files that shell commands have printed or written, since hosts report no file events for them."""
    ran = [effects for call, effects in call_effects if call.command and not call.pending]
    _observe_files(request, [path for effects in ran for path in effects.reads], "read")
    _observe_files(request, [path for effects in ran for path in effects.writes], "write")


def _observe_files(request: Request, paths: list[str], access: Literal["read", "write"]) -> None:
    for path in list(dict.fromkeys(paths))[: _MAX_TRACKED_FILES[access]]:
        if request.work_tree.is_file(path):
            if request.settings.index.lazy:
                index_soon(request, request.project, path)
            _or_nothing(partial(tracking.touch, request, path, written=access == "write"), None)


def _or_nothing(build: Callable[[], T], nothing: T) -> T:
    try:
        return build()
    except PostilError as refusal:
        _log.warning("%s", refusal)
        return nothing


def _joined(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))
