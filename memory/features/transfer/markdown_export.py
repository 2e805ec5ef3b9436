"""The Markdown export, which is for people to read and cannot be imported.

Stored text is fenced or escaped, so that none of it can pass for a heading, a rule, a link or HTML.
"""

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
from postil.protocol.stored.anchors import Anchor
from postil.protocol.stored.notes import Attempt, Fact, Kind, Note
from postil.protocol.stored.tasks import Task
from postil.protocol.text import one_line, without_hidden

_MARKUP = re.compile(r"[\\`*\[\]<&~$]|(?<![^\W_])_|_(?![^\W_])|^[#>+-]|#$")
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)](?: |$))")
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
        f"### {session.started_at:%Y-%m-%d %H:%M}\n\n{_fence(session.summary)}"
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
    blocks = [f"# Memory of {_escape(archive.project)}", f"Exported on {now:%Y-%m-%d}."]
    for title, content in sections.items():
        if content:
            blocks += [f"## {title}", *filter(None, content)]
    return "\n\n".join(blocks) + "\n"


def is_markdown_export(text: str) -> bool:
    """Whether the text starts as a Markdown export does."""
    return _HEADER.match(text) is not None


def fence_for(code: str) -> str:
    """Return a Markdown fence that is longer than any run of backticks in the code."""
    return "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])


def _note_blocks(note: Note, now: datetime) -> Iterator[str]:
    prefix = f"{note.rule.upper()}: " if note.rule else ""
    yield f"### {prefix}{_escape(note.title)}"
    state: str = note.status
    if note.status == "active" and note.has_expired(now):
        state = "expired"
    elif note.status == "superseded" and note.superseded_by:
        state = f"superseded by {_code(note.superseded_by)}"
    origin = f"written by {note.author} on {note.created_at:%Y-%m-%d}"
    yield f"{_code(note.id)}, {state}, {note.scope}, {note.basis}, {origin}"
    if note.body.strip() and note.body != note.title:
        yield _fence(note.body)
    yield "\n".join(f"{number}. {_escape(step)}" for number, step in enumerate(note.steps, 1))
    evidence, trigger = note.evidence, note.trigger
    details = {
        "Symptom": evidence.symptoms,
        "Fact": [_render_fact(fact) for fact in evidence.facts],
        "Hypothesis": [f"{hypothesis.statement} ({hypothesis.status})" for hypothesis in evidence.hypotheses],
        "Attempt": [_render_attempt(attempt) for attempt in evidence.attempts],
        "Change": evidence.changes,
        "Constraint": evidence.constraints,
        "Verification": [evidence.verification],
        "Recalled on": [", ".join(chain(*astuple(trigger.when)))] if trigger else [],
        "Tags": [", ".join(note.tags)],
    }
    lines = [f"- {label}: {_escape(text)}" for label, texts in details.items() for text in texts if text]
    lines += map(_render_anchor, note.anchors)
    yield "\n".join(lines)


def _render_anchor(anchor: Anchor) -> str:
    place = " ".join(_code(name) for name in (anchor.path, anchor.symbol) if name)
    if anchor.baseline and anchor.is_on_lines:
        place += f", then at line {anchor.baseline.line}"
    return f"- Code: {place}"


def _render_fact(fact: Fact) -> str:
    return f"{fact.statement} ({fact.source})" if fact.source else fact.statement


def _render_attempt(attempt: Attempt) -> str:
    outcome = f"{attempt.outcome}: {attempt.why}" if attempt.why else attempt.outcome
    return f"{attempt.action} ({outcome})"


def _task_blocks(task: Task) -> Iterator[str]:
    suffix = " (archived)" if task.archived else ""
    yield f"### {_escape(task.title)}{suffix}"
    yield "\n".join(f"- [{'x' if step.status == 'completed' else ' '}] {_escape(step.content)}" for step in task.steps)
    if task.files:
        yield "Files: " + ", ".join(_code(file.path) for file in task.files)


def _render_learned(heading: str, lines: Iterable[str]) -> str:
    return f"### {heading}\n\n" + _fence("\n".join(lines))


def _render_page(page: ExportedPage, encodings: tuple[str, ...]) -> str:
    try:
        text = decode(page.to_bytes(), encodings).rstrip()
    except Unreadable:
        text = "(not text)"
    return f"### {_escape(page.path)}\n\n{_fence(text)}"


def _fence(text: str) -> str:
    text = without_hidden(text)  # First, since a hidden character may stand between two runs of backticks.
    return f"{fence_for(text)}\n{text}\n{fence_for(text)}"


def _escape(text: str) -> str:
    """Put a text on one line, with a backslash before each character that Markdown would act on."""
    return _LIST_NUMBER.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", one_line(without_hidden(text))))


def _code(text: str) -> str:
    text = one_line(without_hidden(text))
    return f"{fence_for(text)} {text} {fence_for(text)}" if "`" in text else f"`{text}`"
