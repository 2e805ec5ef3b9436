"""A whole project's check: its notes, its documents and its instruction files."""

from collections.abc import Iterator

from postil.memory.features.drift.documents import MAX_DOCUMENT_CHARS, stale_mentions
from postil.memory.features.drift.fixing import NotFixed, fix
from postil.memory.features.drift.mentions.exemptions import is_checked
from postil.memory.features.drift.notes import stale_notes
from postil.memory.features.drift.repo_facts import RepoFacts
from postil.memory.request import Request
from postil.memory.workspace.file_filter import has_valid_name
from postil.memory.workspace.git import Git
from postil.memory.workspace.listing import ancestors
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.protocol.drift import Report
from postil.protocol.errors import BadParams, Unreadable
from postil.protocol.text import counted, one_line, well_formed


def check(request: Request, since: str | None = None, *, fixing: bool = False) -> Report:
    facts, report = RepoFacts(request), Report(findings=[])
    git, changed = facts.snapshot.history.git, None
    if not facts.head:
        lack = "has no commits yet" if facts.snapshot.history.status else "is not a repository that git can read"
        report.remarks.append(f"This project {lack}, so only notes were checked.")
    elif since is not None:
        facts.since = _commit(git, since)
        files = facts.snapshot.history.changed_since(facts.since)
        changed = {*files, *(folder for path in files for folder in ancestors(path))}
    elif git.is_shallow():
        report.remarks.append("This clone is shallow, so older changes were not seen. Run `git fetch --unshallow`.")
    documents = list(filter(is_checked, facts.files)) if facts.head else []
    if documents and since is None and (commits := facts.history[-1]).is_cut:
        report.remarks.append(
            f"History was read only {counted(len(commits.steps), 'commit')} back. `--since REV` reaches further."
        )
    for source in _readable(facts.snapshot, documents, report.remarks):
        found = stale_mentions(facts, source.path, source.text)
        if fixing and (certain := [drift for drift in found if drift.replacement]):
            try:
                fix(request.work_tree, source, certain)
            except NotFixed as reason:
                report.remarks.append(f"{source.path} was not fixed: {reason}.")
            else:
                report.fixed += certain
                fresh = next(facts.snapshot.scan([source.path]), None)
                found = stale_mentions(facts, source.path, fresh.text) if fresh else []
        report.findings += found
    report.findings += stale_notes(request, changed)
    report.findings.sort(key=lambda drift: (drift.path, drift.line, drift.column))
    return report


def _readable(snapshot: Snapshot, paths: list[str], remarks: list[str]) -> Iterator[Source]:
    """The others are named, so that they do not pass for clean."""
    for path in paths:
        try:
            source = next(snapshot.scan([path]), None) or snapshot.source(path)  # Only the second says what is wrong.
            if source and len(source.text) > MAX_DOCUMENT_CHARS:
                raise Unreadable(f"over {MAX_DOCUMENT_CHARS:,} characters")
        except Unreadable as reason:
            remarks.append(f"{well_formed(path)} was not checked: {reason}.")
        else:
            if source and has_valid_name(path):
                yield source


def _commit(git: Git, revision: str) -> str:
    if commit := git.resolve_commit(revision):
        return commit
    advice = "This clone is shallow: fetch more of it." if git.is_shallow() else "Name a branch, a tag or a commit."
    raise BadParams(f"git knows no commit {one_line(revision, 80)!r}. {advice}")
