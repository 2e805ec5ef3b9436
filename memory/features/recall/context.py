"""The `session/context` operation, which runs one step of recall. The package's docstring explains the model."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Literal, TypeVar

from postil.memory.features.indexing.handlers import index_soon
from postil.memory.features.recall.blocks import briefing, session_blocks, system_blocks
from postil.memory.features.recall.blocks.frames import count_bytes, digest, join_blocks
from postil.memory.features.recall.blocks.message_budget import MORE_FOLLOWS_NOTICE, MessageBudget
from postil.memory.features.recall.recalling import Recall
from postil.memory.features.recall.tool_effects import find_call_effects, is_page_edit
from postil.memory.features.sessions import tracking
from postil.memory.features.sessions.lifecycle import record_request
from postil.memory.features.sessions.reminder import STEP_REMINDER, take_reminder
from postil.memory.features.sessions.state import session_state
from postil.memory.request import Request
from postil.protocol.errors import PostilError
from postil.protocol.extracted.effects import Effects
from postil.protocol.logs import lazy_logger
from postil.protocol.methods.sessions import Context, ContextQuery, ToolCall
from postil.protocol.secrets import redact
from postil.ranking import recall_thresholds as thresholds
from postil.store.notes.session_state import SessionState

RULES_REPLACED_NOTICE = "This replaces the earlier postil-rules."
_FIRST_MESSAGE_CHARS = 200
_MAX_TRACKED_FILES = {"read": 60, "write": 10}
_log = lazy_logger(__name__)
T = TypeVar("T")


def session_context(request: Request, params: ContextQuery) -> Context:
    """Return what the model should be told at this step. Only the parts that the host asks for are built."""
    wants_message, wants_hold = "message" in params.parts, "hold" in params.parts
    system = _build_system_blocks(request) if "system" in params.parts or params.system_dropped else {}
    context = Context(system=join_blocks(*system.values()))
    if not (wants_message or wants_hold):
        return context

    # A call that can still be held is never left out.
    older_pending = [call for call in params.calls[: -thresholds.MAX_CALLS_PER_STEP] if call.pending]
    latest_calls = [*older_pending, *params.calls[-thresholds.MAX_CALLS_PER_STEP :]]
    calls = [(call, find_call_effects(request, call, params.cwd)) for call in latest_calls]
    if calls and request.settings.learning.enabled:
        from postil.memory.features.sessions.recording import record_calls

        _try_or_default(partial(record_calls, request, calls), None)
    if wants_message:
        _track_shell_files(request, calls)
        if not request.is_hook:  # The agent would wait for a parse after every read.
            request.project.tracking.wait()

    with session_state(request) as state:
        if state.flush_failed:
            _try_or_default(partial(tracking.try_flush, request, state), None)
        recall = Recall(request, state)
        max_bytes = params.max_bytes or sys.maxsize
        had_message = state.message_count > 0
        human_message = _begin_step(request, state, params) if wants_message else None
        if wants_hold and request.settings.prompt.hold and request.settings.prompt.recall:
            first_attempts = recall.release_retries([(call, effects) for call, effects in calls if call.pending])
            pitfall_hold = _hold_by_pitfalls(request, state, recall, first_attempts, params.cwd)
            note_hold = recall.hold_calls(first_attempts, max_bytes - count_bytes(pitfall_hold))
            context.hold = join_blocks(note_hold or "", pitfall_hold) or None
        if wants_message:
            budget = MessageBudget(max_bytes, state.shown.unsent_blocks)
            notice = _queue_dropped_system(state, budget, system) if params.system_dropped else ""
            budget.queue(_build_pitfall_blocks(request, state, recall, calls, params.cwd))
            budget.queue(_build_places_block(request, state, recall, None if had_message else human_message))
            _fill_message(request, state, recall, budget, notice, human_message, calls, context)
            if "reminder" in params.parts and budget.room > len(STEP_REMINDER) and take_reminder(request, state):
                context.message = join_blocks(context.message, STEP_REMINDER)
    request.log(recall.events)
    if params.system_dropped:
        context.system = ""
    return context


def keep_for_next_step(request: Request, message: str) -> None:
    """Keep a human message until the next step, for a host that takes no context with a prompt."""
    with session_state(request) as state:
        state.postpone_message(redact(message[: thresholds.MAX_MESSAGE_CHARS]))


def _build_system_blocks(request: Request) -> dict[str, str]:
    """Build the blocks of the system text, by name.

    The rules are not optional: if they cannot be read, the host must hear of it and keep its last good text.
    """
    facts = _try_or_default(lambda: system_blocks.build_facts_block(request), "")
    return {"usage": system_blocks.USAGE, "rules": system_blocks.build_rules_block(request), "facts": facts}


def _track_shell_files(request: Request, calls: list[tuple[ToolCall, Effects]]) -> None:
    """Observe the files that shell commands have printed or written, since hosts report no file events for them."""
    finished = [effects for call, effects in calls if call.command and not call.pending]
    _observe_files(request, [path for effects in finished for path in effects.reads], "read")
    _observe_files(request, [path for effects in finished for path in effects.writes], "write")


def _observe_files(request: Request, paths: list[str], access: Literal["read", "write"]) -> None:
    for path in list(dict.fromkeys(paths))[: _MAX_TRACKED_FILES[access]]:
        if request.work_tree.is_file(path):
            if request.settings.index.lazy:
                index_soon(request, request.project, path)
            _try_or_default(partial(tracking.record_file_access, request, path, written=access == "write"), None)


def _begin_step(request: Request, state: SessionState, params: ContextQuery) -> str | None:
    """Start a step, and a turn too if its human message is new. Return the message to recall for, if there is one."""
    postponed = state.take_postponed_message()
    message = params.message or postponed
    if any(map(is_page_edit, params.calls)):
        state.record_page_edit()
    state.begin_step()
    if message and digest(message) != state.message_digest:
        state.begin_message(digest(message))
        record_request(request, state, message)
        # A hook skips this: redaction is slow to start, and the text titles only a task whose first step is blank.
        if not (state.first_message or request.mode.one_shot):
            state.record_first_message(redact(message[: 2 * _FIRST_MESSAGE_CHARS])[:_FIRST_MESSAGE_CHARS])
    # A subagent's message was written by a model, so its words are no human's intent.
    return message if message and not state.subagent else None


def _queue_dropped_system(state: SessionState, budget: MessageBudget, blocks: dict[str, str]) -> str:
    """Queue the system blocks for the message if they have changed. Return a notice if they replace earlier ones."""
    system_digest = digest(join_blocks(*blocks.values()))
    if system_digest == state.shown.system_digest:
        return ""
    notice = RULES_REPLACED_NOTICE if state.shown.system_digest else ""
    budget.spend(notice)
    budget.queue(blocks)
    state.record_system_shown(system_digest)
    return notice


def _hold_by_pitfalls(
    request: Request, state: SessionState, recall: Recall, first_attempts: dict[int, Effects], cwd: str | None
) -> str:
    """Return the block of pitfalls that stops these calls, which is often empty."""
    from postil.memory.features.recall.blocks.pitfall_blocks import PitfallRecall

    return _try_or_default(partial(PitfallRecall(request, state, recall.events).hold_calls, first_attempts, cwd), "")


def _build_pitfall_blocks(
    request: Request, state: SessionState, recall: Recall, calls: list[tuple[ToolCall, Effects]], cwd: str | None
) -> dict[str, str]:
    """Learn from the calls. Return, by name, the remedies for their errors and the pitfalls that open a session."""
    if state.shown.has_pitfalls and not calls:  # So a prompt's hook need not load the learner.
        return {}
    from postil.memory.features.recall.blocks.pitfall_blocks import PitfallRecall

    pitfalls = PitfallRecall(request, state, recall.events)
    blocks = {
        "remedies": _try_or_default(partial(pitfalls.learn_and_build_remedies, calls, cwd), ""),
        "pitfalls": _try_or_default(pitfalls.build_start_block, ""),
    }
    return {name: text for name, text in blocks.items() if text}


def _build_places_block(
    request: Request, state: SessionState, recall: Recall, first_message: str | None
) -> dict[str, str]:
    """Return, by its name, the block of the likely places for a session's first message, now or at a later step."""
    if not (first_message or state.waiting_report):
        return {}
    from postil.memory.features.recall.blocks.likely_places import build_late_places_block, build_places_block

    if first_message:
        block = _try_or_default(partial(build_places_block, request, state, first_message), "")
    else:
        block = _try_or_default(partial(build_late_places_block, request, state), "")
    if not block:
        return {}
    recall.events.append(request.event("show", "places", chars=len(block)))
    return {"places": block}


def _fill_message(
    request: Request,
    state: SessionState,
    recall: Recall,
    budget: MessageBudget,
    notice: str,
    human_message: str | None,
    calls: list[tuple[ToolCall, Effects]],
    context: Context,
) -> None:
    """Set the context's message, and the ids of the notes in it.

    The host's room goes to the system blocks first, then to remedies, the notes, the margin and the session's blocks.
    The text has another order, in which the remedies, the notes and the margin come last.
    """
    settings = request.settings.prompt
    system_parts = budget.take("rules", "usage", "facts")
    remedies = budget.take("remedies")

    notes = ""
    if settings.recall:
        notes, context.notes = recall.build_notes_block(human_message, calls, budget.room)
        budget.spend(notes)

    margin = ""
    read_paths = [*state.take_margin_paths(), *(path for _, effects in calls for path in effects.reads)]
    if settings.margin:
        margin, context.margin = recall.build_margin_block(read_paths, budget.room)
        budget.spend(margin)

    blocks = _build_session_blocks(request, state, context.notes)
    tell_of_sessions = partial(session_blocks.build_sessions_block, request, state, human_message, read_paths)
    blocks["sessions"] = _try_or_default(tell_of_sessions, "")
    new_blocks = {name: text for name, text in blocks.items() if text}
    recall.events += [request.event("show", name, chars=len(text)) for name, text in new_blocks.items()]
    budget.queue(new_blocks)
    session_parts = budget.take("pitfalls", *blocks, "places")

    state.defer_blocks(budget.unsent)
    has_more = any(budget.unsent.values()) or recall.exceeded_host_limit
    context.message = join_blocks(
        notice, *system_parts, *session_parts, *remedies, notes, margin, MORE_FOLLOWS_NOTICE if has_more else ""
    )


def _build_session_blocks(request: Request, state: SessionState, recalled_ids: list[str]) -> dict[str, str]:
    """Build the briefing, the pages and the task card, by name. One that has nothing new to say is empty."""
    return {
        **briefing.build_briefing(request, state, recalled_ids),
        "pages": _try_or_default(lambda: session_blocks.build_pages_block(request, state), ""),
        "task card": session_blocks.build_task_card(request, state),
    }


def _try_or_default(action: Callable[[], T], default: T) -> T:
    """Run something that the step can do without. If it fails, log the error and return `default`."""
    try:
        return action()
    except PostilError as error:
        _log.warning("%s", error)
        return default
