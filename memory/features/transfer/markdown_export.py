"""The Markdown export, which is for people to read and cannot be imported."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain
from typing import get_args

from msgspec.structs import astuple

from postil.extractors.decoding import decode
from postil.memory.features.transfer.archive import Archive, ExportedPage
from postil.protocol.display.learned import label_item, record_lines, sighting_lines
from postil.protocol.errors import Unreadable
from postil.protocol.stored.notes import Attempt, Fact, Kind, Note
from postil.protocol.stored.tasks import Task
from postil.protocol.text import one_line, without_hidden

_HEADER = re.compile(r"# Memory of .*\n\nExported on \d{4}-\d\d-\d\d\.\n")


def render_markdown(archive: Archive, encodings: tuple[str, ...]) -> str:
    """Render an export as one document, with a section for each kind of item. Rules come first."""
    now = archive.exported_at
    sections = {
        f"{kind.title()}s": [block for note in archive.notes if note.kind == kind for block in _note_blocks(note, now)]
        for kind in sorted(get_args(Kind), key=lambda kind: kind != "rule")
    }
    sections["Tasks"] = [block for task in archive.tasks for block in _task_blocks(task)]
    sections["Sessions"] = [
        f"### {session.started_at:%Y-%m-%d %H:%M}\n\n{session.summary}"
        for session in archive.sessions
        if session.summary
    ]
    sections["Pitfalls"] = [
        _render_learned(each.id, [label_item(each), *sighting_lines(each.sightings[0])]) for each in archive.pitfalls
    ]
    sections["Session records"] = [
        _render_learned(f"{each.started_at:%Y-%m-%d %H:%M}", record_lines(each)) for each in archive.session_records
    ]
    sections["Pages"] = [_render_page(page, encodings) for page in archive.pages]
    sections["Global pages"] = [_render_page(page, encodings) for page in archive.global_pages]
    blocks = [f"# Memory of {one_line(archive.project)}", f"Exported on {now:%Y-%m-%d}."]
    for title, content in sections.items():
        if content:
            blocks += [f"## {title}", *filter(None, content)]
    return without_hidden("\n\n".join(blocks)) + "\n"


def is_markdown_export(text: str) -> bool:
    """Whether the text starts as a Markdown export does."""
    return _HEADER.match(text) is not None


def fence_for(code: str) -> str:
    """Return a Markdown fence that is longer than any run of backticks in the code."""
    return "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])


def _note_blocks(note: Note, now: datetime) -> Iterator[str]:
    prefix = f"{note.rule.upper()}: " if note.rule else ""
    yield f"### {prefix}{one_line(note.title)}"
    state: str = note.status
    if note.status == "active" and note.has_expired(now):
        state = "expired"
    elif note.status == "superseded" and note.superseded_by:
        state = f"superseded by `{note.superseded_by}`"
    yield f"`{note.id}`, {state}, {note.scope}, {note.basis}, written by {note.author} on {note.created_at:%Y-%m-%d}"
    if note.body != note.title:
        yield note.body
    yield "\n".join(f"{number}. {one_line(step)}" for number, step in enumerate(note.steps, 1))
    evidence, trigger = note.evidence, note.trigger
    details = {
        "Symptom": evidence.symptoms,
        "Fact": [_render_fact(fact) for fact in evidence.facts],
        "Hypothesis": [f"{hypothesis.statement} ({hypothesis.status})" for hypothesis in evidence.hypotheses],
        "Attempt": [_render_attempt(attempt) for attempt in evidence.attempts],
        "Change": evidence.changes,
        "Constraint": evidence.constraints,
        "Verification": [evidence.verification],
        "Code": [" ".join(f"`{name}`" for name in (anchor.path, anchor.symbol) if name) for anchor in note.anchors],
        "Recalled on": [", ".join(chain(*astuple(trigger.when)))] if trigger else [],
        "Tags": [", ".join(note.tags)],
    }
    yield "\n".join(f"- {label}: {one_line(text)}" for label, texts in details.items() for text in texts if text)


def _render_fact(fact: Fact) -> str:
    return f"{fact.statement} ({fact.source})" if fact.source else fact.statement


def _render_attempt(attempt: Attempt) -> str:
    outcome = f"{attempt.outcome}: {attempt.why}" if attempt.why else attempt.outcome
    return f"{attempt.action} ({outcome})"


def _task_blocks(task: Task) -> Iterator[str]:
    suffix = " (archived)" if task.archived else ""
    yield f"### {one_line(task.title)}{suffix}"
    yield "\n".join(f"- [{'x' if step.status == 'completed' else ' '}] {one_line(step.content)}" for step in task.steps)
    if task.files:
        yield "Files: " + ", ".join(f"`{file.path}`" for file in task.files)


def _render_learned(heading: str, lines: Iterable[str]) -> str:
    """Fence what was observed, since a command's output is not to be read as Markdown."""
    text = "\n".join(lines)
    return f"### {heading}\n\n{fence_for(text)}\n{text}\n{fence_for(text)}"


def _render_page(page: ExportedPage, encodings: tuple[str, ...]) -> str:
    try:
        text = decode(page.to_bytes(), encodings).rstrip()
    except Unreadable:
        text = "(not text)"
    fence = fence_for(text)
    return f"### {page.path}\n\n{fence}\n{text}\n{fence}"
