"""Checking a whole project for drift: its notes, its documents and its instruction files."""

from collections.abc import Iterator

from postil.memory.features.drift.documents import MAX_DOCUMENT_CHARS, find_stale_mentions
from postil.memory.features.drift.fixing import NotFixed, apply_fixes
from postil.memory.features.drift.mentions.exemptions import is_checked
from postil.memory.features.drift.notes import find_stale_notes
from postil.memory.features.drift.repo_facts import RepoFacts
from postil.memory.request import Request
from postil.memory.workspace.file_filter import has_valid_name
from postil.memory.workspace.git import Git
from postil.memory.workspace.listing import ancestors
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.protocol.drift import DriftReport
from postil.protocol.errors import BadParams, Unreadable
from postil.protocol.text import format_count, one_line, well_formed


def check(request: Request, since: str | None = None, *, fixing: bool = False) -> DriftReport:
    """Report the project's drift, and remark on whatever could not be checked.

    With `since`, a revision, only what changed after it counts. With `fixing`, the new names that are certain are
    written into the documents.
    """
    facts, report = RepoFacts(request), DriftReport(findings=[])
    git, changed = facts.snapshot.history.git, None
    if not facts.head:
        problem = "has no commits yet" if facts.snapshot.history.status else "is not a repository that git can read"
        report.remarks.append(f"This project {problem}, so only notes were checked.")
    elif since is not None:
        facts.since = _resolve_revision(git, since)
        files = facts.snapshot.history.changed_since(facts.since)
        changed = {*files, *(folder for path in files for folder in ancestors(path))}
    elif git.is_shallow():
        report.remarks.append("This clone is shallow, so older changes were not seen. Run `git fetch --unshallow`.")
    documents = list(filter(is_checked, facts.files)) if facts.head else []
    if documents and since is None and (committed := facts.history[-1]).is_truncated:
        report.remarks.append(
            f"History was read only {format_count(len(committed.diffs), 'commit')} back. `--since REV` reaches further."
        )
    for source in _read_documents(facts.snapshot, documents, report.remarks):
        findings = find_stale_mentions(facts, source.path, source.text)
        if fixing and (certain := [drift for drift in findings if drift.replacement]):
            try:
                apply_fixes(request.work_tree, source, certain)
            except NotFixed as error:
                report.remarks.append(f"{source.path} was not fixed: {error}.")
            else:
                report.fixed += certain
                fixed = next(facts.snapshot.scan([source.path]), None)
                findings = find_stale_mentions(facts, source.path, fixed.text) if fixed else []
        report.findings += findings
    report.findings += find_stale_notes(request, changed)
    report.findings.sort(key=lambda drift: (drift.path, drift.line, drift.column))
    return report


def _read_documents(snapshot: Snapshot, paths: list[str], remarks: list[str]) -> Iterator[Source]:
    """Yield the documents that can be checked. The others are named in `remarks`, so that they do not look clean."""
    for path in paths:
        try:
            # `scan` does not hold on to the file, but only `source` says why one is skipped.
            source = next(snapshot.scan([path]), None) or snapshot.source(path)
            if source and len(source.text) > MAX_DOCUMENT_CHARS:
                raise Unreadable(f"over {MAX_DOCUMENT_CHARS:,} characters")
        except Unreadable as error:
            remarks.append(f"{well_formed(path)} was not checked: {error}.")
        else:
            if source and has_valid_name(path):
                yield source


def _resolve_revision(git: Git, revision: str) -> str:
    if commit := git.resolve_commit(revision):
        return commit
    advice = "This clone is shallow: fetch more of it." if git.is_shallow() else "Name a branch, a tag or a commit."
    raise BadParams(f"git knows no commit {one_line(revision, 80)!r}. {advice}")
