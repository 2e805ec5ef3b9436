"""An export for people to read. It cannot be restored."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import get_args

from postil.extractors.decoding import decode
from postil.memory.features.transfer.archive import Archive, Page
from postil.protocol.errors import Unreadable
from postil.protocol.stored.notes import Kind, Note
from postil.protocol.stored.tasks import Task
from postil.protocol.text import one_line, without_hidden

_OPENING = re.compile(r"# Memory of .*\n\nExported on \d{4}-\d\d-\d\d\.\n")


def is_markdown_export(text: str) -> bool:
    return _OPENING.match(text) is not None


def as_markdown(archive: Archive) -> str:
    now = archive.exported_at
    sections = {
        f"{kind.title()}s": [block for note in archive.notes if note.kind == kind for block in _note(note, now)]
        for kind in sorted(get_args(Kind), key=lambda kind: kind != "rule")
    }
    sections["Tasks"] = [block for task in archive.tasks for block in _task(task)]
    sections["Sessions"] = [
        f"### {session.started_at:%Y-%m-%d %H:%M}\n\n{session.summary}"
        for session in archive.sessions
        if session.summary
    ]
    sections["Pages"] = list(map(_page, archive.pages))
    sections["Global pages"] = list(map(_page, archive.global_pages))
    blocks = [f"# Memory of {one_line(archive.project)}", f"Exported on {now:%Y-%m-%d}."]
    for title, content in sections.items():
        blocks += [f"## {title}", *filter(None, content)] if content else []
    return without_hidden("\n\n".join(blocks)) + "\n"


def _note(note: Note, now: datetime) -> Iterator[str]:
    yield f"### {f'{note.rule.upper()}: ' if note.rule else ''}{one_line(note.title)}"
    state: str = "expired" if note.status == "active" and note.has_expired(now) else note.status
    state += f" by `{note.superseded_by}`" if note.status == "superseded" and note.superseded_by else ""
    yield f"`{note.id}`, {state}, {note.scope}, {note.basis}, written by {note.author} on {note.created_at:%Y-%m-%d}"
    yield note.body if note.body != note.title else ""
    yield "\n".join(f"{number}. {one_line(step)}" for number, step in enumerate(note.steps, 1))
    evidence, trigger = note.evidence, note.trigger
    details = {
        "Symptom": evidence.symptoms,
        "Fact": [fact.statement + f" ({fact.source})" * bool(fact.source) for fact in evidence.facts],
        "Hypothesis": [f"{each.statement} ({each.status})" for each in evidence.hypotheses],
        "Attempt": [f"{each.action} ({each.outcome}{f': {each.why}' * bool(each.why)})" for each in evidence.attempts],
        "Change": evidence.changes,
        "Constraint": evidence.constraints,
        "Verification": [evidence.verification],
        "Code": [" ".join(f"`{name}`" for name in (each.path, each.symbol) if name) for each in note.anchors],
        "Recalled on": [", ".join([*trigger.when.ops, *trigger.when.writes, *trigger.when.intents])] if trigger else [],
        "Tags": [", ".join(note.tags)],
    }
    yield "\n".join(f"- {label}: {one_line(text)}" for label, texts in details.items() for text in texts if text)


def _task(task: Task) -> Iterator[str]:
    yield f"### {one_line(task.title)}{' (archived)' * task.archived}"
    yield "\n".join(f"- [{'x' if step.status == 'completed' else ' '}] {one_line(step.content)}" for step in task.steps)
    yield f"Files: {', '.join(f'`{file.path}`' for file in task.files)}" if task.files else ""


def _page(page: Page) -> str:
    text = "(not text)"
    with suppress(Unreadable):
        text = decode(page.data()).rstrip()
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"### {page.path}\n\n{fence}\n{text}\n{fence}"
