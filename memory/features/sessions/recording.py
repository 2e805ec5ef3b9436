"""Keeps a top-level session's record up to date as it and its subagents work.

What it does goes first into the session's state, and from there into the record. If another process has the records
locked, it stays in the state until the next try, so that no prompt waits.

To tell which symbols a write changed, the file's lines are hashed when it is read or about to be written. The hashes
last for one turn, since the user edits between turns. With none, only the file is recorded.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from postil.memory.features.sessions.state import session_state
from postil.memory.request import Request
from postil.memory.workspace.line_hashes import find_changed_symbols, hash_lines
from postil.protocol.errors import PostilError
from postil.protocol.extracted.effects import Effects
from postil.protocol.logs import lazy_logger
from postil.protocol.methods.sessions import ToolCall
from postil.protocol.secrets import redact, redact_start
from postil.protocol.stored.session_records import RecordedCommit, SessionRecord, WrittenFile, record_id
from postil.protocol.text import one_line
from postil.store.database import lock_timeout
from postil.store.notes.session_state import SessionState
from postil.store.notes.session_work import FileVersion

_MAX_FILES = 100
_MAX_PATHS_PER_CALL = 20
_MAX_SYMBOLS_IN_FILE = 20
_MAX_COMMITS = 30
_MAX_PARSES_IN_HOOK = 10
_MAX_HASHED_LINES = 20_000
"""A longer file is a log or a dump. Its hashes would slow a hook, and push all other files out of the state."""
_SUBJECT_CHARS = 200
_REASON_CHARS = 160
_MIN_REASON_CHARS = 20
_ANSWER_CHARS = 3000
_MAX_READ_ANSWER_CHARS = 50_000
_PLEASANTRY_CHARS = 100
"""An answer this short, in a turn that did nothing, does not replace the one that told of the work."""
_INVESTIGATION_CALLS = 5
"""This many tool calls are work, even if they write nothing."""
_LOCK_SECONDS = 0.02
_LAST_LOCK_SECONDS = 1
"""The wait at the end of a turn, after which there may be no other try."""
_PARSE_WAIT_SECONDS = 2
_log = lazy_logger(__name__)


def record_calls(request: Request, calls: Sequence[tuple[ToolCall, Effects]]) -> None:
    """Follow a step's tool calls. The caller must not hold a session's state."""
    if not (request.settings.learning.enabled and request.top_session):
        return
    with session_state(request, request.top_session) as state:
        work = state.work
        for call, effects in calls:
            if call.pending:
                for path in _project_paths(effects.writes):
                    _see_file(request, state, path)
                continue
            work.count_call()
            if call.command or not call.failed:  # A command may have done much before it failed.
                for path in _project_paths(effects.writes):
                    _record_write(request, state, path)
            if "git-commit" in effects.ops:
                _record_commits(request, state, call, effects)
            for path in _project_paths(effects.reads):
                if path not in work.versions:
                    _see_file(request, state, path)
        has_deleted = work.has_record and any(effects.deletes and not call.pending for call, effects in calls)
        starts_record = work.call_count >= _INVESTIGATION_CALLS and not work.has_record
        if work.unsaved_paths or work.unsaved_commits or starts_record or has_deleted:
            _save(request, state, partial(_drop_deleted_files, request) if has_deleted else None)


def record_access(request: Request, state: SessionState, path: str, *, written: bool) -> None:
    """Follow a file that the host has reported as read or written. `state` is the top-level session's."""
    if not written:
        _see_file(request, state, path)
        return
    _record_write(request, state, path)
    if state.work.unsaved_paths:
        _save(request, state)


def record_turn_end(request: Request, state: SessionState, answer: str | None, *, is_cut_short: bool = False) -> None:
    """Bring the record up to date with the turn's answer, if the session has worked."""
    work = state.work
    answer = _shorten_answer(answer or "")
    # A hook has no background in which to parse after each write.
    written = [(path, version) for path, version in work.versions.items() if version.is_written and request.is_hook]
    symbols = {path: _find_symbols(request, path, version) for path, version in written[-_MAX_PARSES_IN_HOOK:]}

    def finish(record: SessionRecord) -> SessionRecord:
        is_pleasantry = record.answer and not work.is_turn_active and len(answer) <= _PLEASANTRY_CHARS
        if answer and not is_pleasantry:
            record = replace(record, answer=answer)
        return _add_symbols(symbols, replace(record, is_mid_turn=record.is_mid_turn and is_cut_short))

    _save(request, state, finish, _LAST_LOCK_SECONDS)


def _project_paths(paths: list[str]) -> Iterable[str]:
    return (path for path in paths[:_MAX_PATHS_PER_CALL] if not os.path.isabs(path))


def _see_file(request: Request, state: SessionState, path: str) -> None:
    """Keep the file as it is now, to compare it with after a write. Nothing changes if that is already known."""
    known = state.work.versions.get(path)
    if source := request.snapshot.source_if_readable(path):
        if not (known and known.digest == source.digest and known.lines_before is not None):
            lines = hash_lines(source) if source.data.count(b"\n") <= _MAX_HASHED_LINES else None
            state.work.keep_version(path, FileVersion(source.digest, lines))
    elif not request.work_tree.exists(path):
        state.work.keep_version(path, FileVersion(None, b""))


def _record_write(request: Request, state: SessionState, path: str) -> None:
    if not request.work_tree.is_file(path):
        return
    known, digest = state.work.versions.get(path), request.snapshot.digest(path)
    if known and known.is_written and known.digest == digest:
        return  # Hosts report a write both as a file event and as a call.
    version = FileVersion(digest, known.lines_before if known else None, is_written=True)
    state.work.keep_version(path, version)
    state.work.record_write(path, _MAX_FILES)
    if version.lines_before is not None and not request.mode.one_shot:
        save_symbols = partial(_save_symbols, request.for_background(), state.id, path, version)
        request.project.tracking.start(save_symbols, _PARSE_WAIT_SECONDS)


def _save_symbols(request: Request, session_id: str, path: str, version: FileVersion) -> None:
    if symbols := _find_symbols(request, path, version):
        with session_state(request, session_id, save=False):
            pass  # The write that started this is in the record once its request lets go of the state.
        request.notebook.open_or_create().session_records.change(
            record_id(session_id),
            request.learned_since,
            lambda record: record and _add_symbols({path: symbols}, record),
        )


def _find_symbols(request: Request, path: str, version: FileVersion) -> dict[str, str]:
    """Return the symbols that the session changed in a file. They are unknown if it has changed again since."""
    source = request.snapshot.source_if_readable(path)
    if not source or source.digest != version.digest or version.lines_before is None:
        return {}
    symbols = [parsed.symbol for parsed in request.snapshot.symbols_in(path)]
    changed = find_changed_symbols(version.lines_before, source, symbols)
    return {name: mark for name, mark in list(changed.items())[:_MAX_SYMBOLS_IN_FILE] if redact(name) == name}


def _add_symbols(by_path: dict[str, dict[str, str]], record: SessionRecord) -> SessionRecord:
    files = []
    for file in record.files:
        symbols = list({**file.symbols, **by_path.get(file.path, {})}.items())
        files.append(replace(file, symbols=dict(symbols[-_MAX_SYMBOLS_IN_FILE:])))
    return replace(record, files=files)


def _drop_deleted_files(request: Request, record: SessionRecord) -> SessionRecord:
    """Drop the files that are gone. Most are the session's own scratch scripts."""
    return replace(record, files=[file for file in record.files if request.work_tree.exists(file.path)])


def _record_commits(request: Request, state: SessionState, call: ToolCall, effects: Effects) -> None:
    """Take a command's commits from the end of git's log of `HEAD`. The user may have made the earlier ones."""
    git, work = request.snapshot.history.git, state.work
    commits = git.commits_logged_after(work.reflog_size) if work.reflog_size is not None else []
    count = sum(invocation.words[:1] == ("git",) and "commit" in invocation.words for invocation in effects.invocations)
    for commit in commits[-max(count, 1) :]:
        if not call.failed or commit.id[:7] in (call.output or ""):
            work.record_commit(commit.id, redact_start(commit.subject, _SUBJECT_CHARS), commit.amends)
    work.mark_reflog(git.reflog_size())


def _shorten_answer(answer: str) -> str:
    """Mask an answer, and keep the two ends of a long one. What is left to do usually comes last."""
    answer = redact_start(answer.strip(), _MAX_READ_ANSWER_CHARS)
    half = _ANSWER_CHARS // 2
    return answer if len(answer) <= _ANSWER_CHARS else f"{answer[: half - 1]}…{answer[-half:]}"


def _save(
    request: Request,
    state: SessionState,
    finish: Callable[[SessionRecord], SessionRecord] | None = None,
    lock_seconds: float = _LOCK_SECONDS,
) -> None:
    """Move what is unsaved in the state to the record, and apply `finish` to that. A failure leaves it in the state."""
    work, id = state.work, record_id(state.id)
    has_changes = bool(work.unsaved_paths or work.unsaved_commits)
    branch = request.snapshot.history.git.branch()

    def update(record: SessionRecord | None) -> SessionRecord | None:
        if record is None and work.has_record and not has_changes:
            return None  # The user has deleted it.
        if record is None:
            record = SessionRecord(id=id, session=state.id, started_at=state.started_at, updated_at=request.now)
        if has_changes or not work.has_record:
            record = replace(record, branch=branch and redact(branch), is_mid_turn=True)
        if has_changes:
            record = _add_changes(state, replace(record, worked_at=request.now))
        # The state of a session that is resumed much later may have been dropped.
        requests = work.requests if record.requests[:1] == work.requests[:1] else _merge_requests(record, state)
        record = replace(record, requests=requests, updated_at=request.now)
        return finish(record) if finish else record

    try:
        with lock_timeout(lock_seconds):
            request.notebook.open_or_create().session_records.change(id, request.learned_since, update)
    except PostilError as error:
        _log.info("The session's record is not saved yet: %s", error)
    else:
        work.record_saved()


def _merge_requests(record: SessionRecord, state: SessionState) -> list[str]:
    return [*record.requests[:1], *state.work.requests[-3 if record.requests else 0 :]]


def _add_changes(state: SessionState, record: SessionRecord) -> SessionRecord:
    work = state.work
    files = {file.path: file for file in record.files}
    # "Yes, go on" is no reason for a change, so the request before it is taken.
    reasons = [text for text in work.requests if len(text) >= _MIN_REASON_CHARS] or work.requests
    reason = one_line(reasons[-1], _REASON_CHARS) if reasons else ""
    paths = [path for path in reversed(work.unsaved_paths) if redact(path) == path]
    written = [replace(files.pop(path, WrittenFile(path)), request=reason) for path in paths]
    commits = record.commits
    for id, subject, amends in work.unsaved_commits:
        commits = [*(commit for commit in commits if commit.id not in (id, amends)), RecordedCommit(id, subject)]
    return replace(record, files=[*written, *files.values()][:_MAX_FILES], commits=commits[-_MAX_COMMITS:])
