"""Checking a whole project for drift: its notes, its documents and its instruction files."""

from collections.abc import Iterator

from postil.extractors.decoding import decode
from postil.memory.features.drift.documents import MAX_DOCUMENT_CHARS, find_stale_mentions
from postil.memory.features.drift.fixing import NotFixed, apply_fixes
from postil.memory.features.drift.mentions.exemptions import is_checked
from postil.memory.features.drift.notes import find_stale_notes
from postil.memory.features.drift.repo_facts import RepoFacts
from postil.memory.features.drift.revisions import choose_revision, resolve_revision
from postil.memory.request import Request
from postil.memory.workspace.file_filter import has_valid_name
from postil.memory.workspace.git import Git
from postil.memory.workspace.listing import ancestors
from postil.memory.workspace.roots import is_git_root
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.protocol.drift import Drift, DriftReport, PreCommitRun
from postil.protocol.errors import BadParams, Unreadable
from postil.protocol.text import format_count, well_formed

_PARTIAL_CLONE = (
    "This clone is partial and lacks older versions of files, which Postil never fetches. "
    "Run `git fetch --refetch --no-filter`, or check only uncommitted changes with `--since HEAD`."
)


def check(request: Request, since: str | PreCommitRun | None = None, *, fixing: bool = False) -> DriftReport:
    """Report the project's drift, and remark on whatever could not be checked.

    With `since`, a revision, only what changed after it counts. With `fixing`, the new names that are certain are
    written into the documents.
    """
    facts, report = RepoFacts(request), DriftReport(findings=[])
    history, changed = facts.snapshot.history, None
    if isinstance(since, PreCommitRun):
        since = choose_revision(history.git, since) if facts.head else None
    if not facts.head:
        _explain_no_commits(facts, since, report)
    else:
        if since is not None:
            facts.since = resolve_revision(history.git, since)
            files = [*history.changed_since(facts.since), *history.changed_inside_since(facts.since)]
            changed = {*files, *(folder for path in files for folder in ancestors(path))}
        _check_documents(facts, report, fixing=fixing)
        # A clone of one commit says nothing of documents, but it serves to check notes, as a folder without git does.
        if not report.complete and history.git.is_shallow() and _has_anchored_notes(request):
            report.complete = True
    has_failed, remark_count = bool(history.git.failure), len(report.remarks)
    stale_notes = list(find_stale_notes(request, changed, report.remarks))
    has_unchecked_notes = len(report.remarks) > remark_count
    if has_unchecked_notes and facts.head and history.git.is_shallow():
        report.complete = False
    # Notes that were all found to be current were checked, whatever git could not say on the way.
    if history.git.failure and (has_failed or stale_notes or has_unchecked_notes):
        report.complete = False
        report.remarks.append(_explain_failure(history.git))
    report.findings += stale_notes
    report.findings.sort(key=lambda drift: (drift.path, drift.line, drift.column))
    return report


def _has_anchored_notes(request: Request) -> bool:
    return any(note.anchors and note.is_live(request.now) for note in request.notebook.notes().values())


def _explain_no_commits(facts: RepoFacts, since: str | None, report: DriftReport) -> None:
    """Say why there is no history to check documents against. A failure of git is reported by `check`."""
    git, in_git = facts.snapshot.history.git, is_git_root(facts.snapshot.root)
    if in_git and (git.failure or not git.is_on_branch()):
        return
    problem = "has no commits yet" if in_git else "is not a git repository"
    # Before the first commit, `--since HEAD` has nothing to miss.
    if since is not None and not (in_git and since == "HEAD"):
        raise BadParams(f"This project {problem}, so there is nothing for --since to name.")
    report.remarks.append(f"This project {problem}, so only notes were checked.")


def _explain_failure(git: Git) -> str:
    return _PARTIAL_CLONE if git.is_partial() else f"The project's history could not be read; {git.failure}"


def _check_documents(facts: RepoFacts, report: DriftReport, *, fixing: bool) -> None:
    # A nested repository's documents are about its own code, of which this history says nothing.
    if not (documents := [path for path in facts.files if is_checked(path) and facts.snapshot.history.owns(path)]):
        return
    if not facts.since:
        _remark_on_history(facts, report)
    if absent := facts.snapshot.history.absent_submodules:
        report.remarks.append(
            f"Commits that change a submodule that is not checked out ({', '.join(absent[:3])}) were not read, since "
            "code may have moved there. Run `git submodule update --init`."
        )
    for source in _read_documents(facts.snapshot, documents, report.remarks):
        findings = find_stale_mentions(facts, source.path, source.text)
        if fixing and (certain := [drift for drift in findings if drift.replacement]):
            try:
                fixed = _fix(facts.snapshot, source, certain)
            except NotFixed as error:
                report.remarks.append(f"{source.path} was not fixed: {error}.")
            else:
                report.fixed += certain
                findings = find_stale_mentions(facts, source.path, fixed.text)
        report.findings += findings


def _remark_on_history(facts: RepoFacts, report: DriftReport) -> None:
    """Say where the reading of history ended, if that was before its start."""
    git, committed = facts.snapshot.history.git, facts.history[-1]
    if (read := sum(not diff.lacks_settings for diff in committed.diffs)) < len(committed.diffs):
        report.remarks.append(f"Settings, schemas and notebooks were read only {format_count(read, 'commit')} back.")
    if committed.is_truncated:
        commits = format_count(len(committed.diffs), "commit")
        report.remarks.append(f"History was read only {commits} back. `--since REV` reaches further.")
    elif git.is_shallow():
        report.remarks.append("This clone is shallow, so older changes were not seen. Run `git fetch --unshallow`.")
        # With one commit and no edit to a tracked file, there were no two versions to compare.
        status = facts.snapshot.history.status
        report.complete = bool(committed.diffs or (status and status.edited))


def _fix(snapshot: Snapshot, source: Source, drifts: list[Drift]) -> Source:
    """Rewrite a document and return its new content, since the snapshot may go on giving the old."""
    git = snapshot.history.git
    if source.path in snapshot.sparse.paths:
        raise NotFixed("it is outside the sparse checkout")
    if git.failure and not git.is_partial():
        raise NotFixed("git failed, so the new names are not certain")
    return Source(source.path, apply_fixes(snapshot.work_tree, source, drifts), source.encodings)


def _read_documents(snapshot: Snapshot, paths: list[str], remarks: list[str]) -> Iterator[Source]:
    """Yield the documents that can be checked. The others are named in `remarks`, so that they do not look clean."""
    unread = set(paths)
    for source in snapshot.scan(paths):
        unread.remove(source.path)
        try:
            if not source.text:
                decode(source.data, source.encodings)  # It raises for a binary file, whose `text` is empty too.
            if len(source.text) > MAX_DOCUMENT_CHARS:
                raise Unreadable(f"over {MAX_DOCUMENT_CHARS:,} characters")
        except Unreadable as error:
            remarks.append(f"{source.path} was not checked: {error}.")
        else:
            yield source
    if outside := unread & snapshot.sparse.paths:
        remarks.append(f"{format_count(len(outside), 'document')} outside the sparse checkout could not be checked.")
    for path in sorted(unread - outside):
        try:
            # `scan` does not hold on to the files, but only `source` says why one is skipped.
            if snapshot.source(path) and not has_valid_name(path):
                raise Unreadable("its name is not valid UTF-8")
        except Unreadable as error:
            remarks.append(f"{well_formed(path)} was not checked: {error}.")
