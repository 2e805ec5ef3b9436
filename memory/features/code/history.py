"""Adding to a reading the commits that shaped it, and the files that usually change with it.

The index of commits knows files, and so answers for a file or a folder. Lines are followed by git, when asked.
"""

from collections.abc import Sequence
from datetime import UTC, datetime

from postil.memory.commits.messages import parse_message
from postil.memory.commits.view import CommitView
from postil.memory.features.code.committed_lines import Span, map_spans
from postil.memory.features.indexing.history import (
    SHALLOW,
    TURNED_OFF,
    explain_history_limit,
    explain_no_history,
    wait_for_history,
)
from postil.memory.request import Request
from postil.memory.workspace import nested
from postil.memory.workspace.git import Git, Trace
from postil.memory.workspace.roots import is_under
from postil.memory.workspace.source import Source
from postil.protocol.methods.code import DEFAULT_LIMITS, CoChange, CodeCommit, CodeReading, ReadCode
from postil.protocol.methods.search import COMMIT_BODY_CHARS
from postil.protocol.text import clip, one_line
from postil.ranking.co_changes import count_co_changes

_TRACE_SECONDS = 5.0
"""How long git may take to follow lines or a path."""
_MAX_FILE_BYTES = 50 << 20
_MAX_COMMITS = 500
_MAX_CO_CHANGES = 5


def add_history(request: Request, reading: CodeReading, spans: Sequence[Span], params: ReadCode) -> None:
    """Add one page of the commits of these lines or, without any, of the whole file or folder."""
    if not request.settings.history.max_commits:
        reading.remarks.append(TURNED_OFF)
        return
    path = "" if reading.path == "." else reading.path or ""
    repository = nested.repository_of(request.root, path if reading.found == "folder" else path.rpartition("/")[0])
    git = Git(request.root, repository)
    if not (head := git.head_in_files() or git.resolve_commit("HEAD")):
        reading.remarks.append(explain_no_history(request, repository))
        return
    if not repository:
        request.project.commits.ready(request.settings)  # It is read while git follows the lines.
    committed_path = path.removeprefix(repository).removeprefix("/")
    if reading.found != "folder":
        committed_path = git.committed_name(head, committed_path)
    ids = _trace_lines(request, reading, git, head, committed_path, spans) if spans else None
    view, remark = (None, None) if repository else wait_for_history(request)
    if remark:
        reading.remarks.append(remark)
        reading.partial = True
    path_ages = view.ages_under([committed_path]) if view else []
    if ids is None and view and path_ages:
        ids = view.ids(path_ages)
        reading.remarks += filter(None, [explain_history_limit(request, view)])
    elif ids is None:
        trace = git.trace_path(head, committed_path, _TRACE_SECONDS, is_file=reading.found != "folder")
        ids = _take_trace(reading, git, trace)
    reading.totals["commits"] = len(ids)
    page = ids[params.offset :][: min(params.limit or DEFAULT_LIMITS["commits"], _MAX_COMMITS)]
    reading.commits = _describe_commits(git, view, page)
    if view and ids and not params.offset:
        ages = [age for age in map(view.age_of, ids) if age is not None]
        reading.changes_with = _find_co_changes(request, view, ages, committed_path)
        if spans and not reading.changes_with:  # Few symbols have commits enough to show a habit.
            reading.changes_with = _find_co_changes(request, view, path_ages, committed_path)


def _trace_lines(
    request: Request, reading: CodeReading, git: Git, head: str, committed_path: str, spans: Sequence[Span]
) -> list[str] | None:
    """List the commits that shaped these lines of the work tree, or return None if only the file's can be had."""
    source = request.snapshot.source_if_readable(reading.path or "")
    data = git.read_files(head, [committed_path], _MAX_FILE_BYTES).get(committed_path)
    if source and data is not None:
        committed = Source(committed_path, data, source.encodings)
        if not (committed_spans := map_spans(source.text, committed.text, spans)):
            return []
        trace = _trace_cached(request, git, head, committed_path, committed_spans)
        if trace.is_whole or (trace.commits and not git.is_partial()):
            return _take_trace(reading, git, trace)
    elif source and not git.failure:
        return []
    reason = "this partial clone lacks old versions" if git.is_partial() else git.failure or "the file cannot be read"
    reading.remarks.append(one_line(f"These are the whole file's commits. Its lines were not followed: {reason}.", 300))
    return None


def _trace_cached(request: Request, git: Git, head: str, path: str, spans: list[Span]) -> Trace:
    """Follow committed lines. A whole answer is kept, since it can take seconds and the next page needs it again."""
    cache, key = request.project.file_cache.history, ("trace", git.folder, head, git.shallow_stamp(), path, *spans)
    trace: Trace = cache.get(key) or git.trace_lines(head, path, spans, _TRACE_SECONDS)
    if trace.is_whole:
        cache.put(key, trace, 100 * len(trace.commits) + 500)
    return trace


def _take_trace(reading: CodeReading, git: Git, trace: Trace) -> list[str]:
    """Return the commits that git has found, and remark on why there may be older ones."""
    if not trace.is_whole:
        reading.remarks.append(
            one_line(f"The history is cut short, and older commits are missing: {git.failure}.", 300)
        )
        reading.partial = True
    elif trace.is_cut_off:
        reading.remarks.append(SHALLOW)
    return trace.commits


def _describe_commits(git: Git, view: CommitView | None, ids: list[str]) -> list[CodeCommit]:
    """Describe commits, which may be older than the index, or in a repository that it does not cover."""
    commits: list[CodeCommit] = []
    for commit_id, timestamp, text in git.commit_messages(ids) or []:
        message, date = parse_message(text), datetime.fromtimestamp(timestamp, UTC)
        commit = CodeCommit(commit_id, message.subject, date, clip(message.body, COMMIT_BODY_CHARS))
        if view and (age := view.age_of(commit_id)) is not None:
            commit.reverts, commit.reverted_by = view.reverts(age), view.reverted_by(age)
        commit.reverts = commit.reverts or message.reverted_id or None
        later_reverts = (later.id for later in commits if later.reverts and commit_id.startswith(later.reverts))
        commit.reverted_by = commit.reverted_by or next(later_reverts, None)
        commits.append(commit)
    return commits


def _find_co_changes(request: Request, view: CommitView, ages: Sequence[int], place: str) -> list[CoChange]:
    """Find the files outside a file or folder that many of these commits change, and that still exist."""
    counts, out_of = count_co_changes(view.commit(age).paths for age in ages)
    others = [(path, count) for path, count in counts if not is_under(path, place) and request.work_tree.is_file(path)]
    return [CoChange(path, count, out_of) for path, count in others[:_MAX_CO_CHANGES]]
