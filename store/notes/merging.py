"""Copying what one project's folder holds into another's. The source is left as it is."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

import msgspec

from postil.protocol.errors import PostilError
from postil.protocol.stored.notes import Event, Note
from postil.store.files import create_file, writing
from postil.store.home import Home
from postil.store.notes.note_store import NoteStore


def has_content(home: Home, folder: Path) -> bool:
    """Tell whether a project's folder holds anything that someone wrote. One that cannot be read may."""
    with closing(NoteStore(home, folder)) as store:
        try:
            rows = store.notes() or store.tasks() or store.sessions() or store.events(None, None, None, 1)
        except PostilError:
            return True
    return bool(rows) or any(_list_pages(folder))


def merge_folder(home: Home, source: Path, target: Path) -> None:
    """Copy the notes, tasks, summaries, acceptances, history and pages. Doing it again adds nothing."""
    with closing(NoteStore(home, source)) as theirs, closing(NoteStore(home, target)) as ours:
        _merge_rows(theirs, ours)
    for page in _list_pages(source):
        _copy_page(home, page, target / page.relative_to(source), source.name)


def _merge_rows(theirs: NoteStore, ours: NoteStore) -> None:
    """Of two versions of a note or task the later stands, and a note that was deleted here stays deleted."""
    with ours.writing() as writer:
        our_events = ours.events(None, None, None, -1)
        deleted = {event.subject for event in our_events if event.action == "delete"}
        events = theirs.events(None, None, None, -1)[::-1]
        events += _record_displaced(theirs.notes(), ours.notes(), [*our_events, *events])
        for table, new, old in (("notes", theirs.notes(), ours.notes()), ("tasks", theirs.tasks(), ours.tasks())):
            for id, row in new.items():
                if id not in deleted and (id not in old or old[id].updated_at < row.updated_at):
                    writer.put(table, row)
        for table, rows, known in (
            ("sessions", theirs.sessions(), ours.sessions()),
            ("accepted", theirs.accepted(), ours.accepted()),
        ):
            for id in rows:
                if id not in known:
                    writer.put(table, rows[id])
        recorded = set(map(msgspec.json.encode, our_events))
        writer.record(
            each for each in events if each.subject not in deleted and msgspec.json.encode(each) not in recorded
        )


def _record_displaced(theirs: Mapping[str, Note], ours: Mapping[str, Note], history: list[Event]) -> list[Event]:
    """Return an event for each note that both stores have changed, to keep the earlier version in its history."""
    kept = {(event.subject, event.before.get("updated_at")) for event in history if isinstance(event.before, dict)}
    events = []
    for id in sorted(theirs.keys() & ours.keys()):
        earlier, later = sorted((theirs[id], ours[id]), key=lambda note: note.updated_at)
        before = msgspec.to_builtins(earlier)
        if earlier.updated_at < later.updated_at and (id, before["updated_at"]) not in kept:
            reason = "two stores were merged"
            events.append(
                Event(at=later.updated_at, action="edit", subject=id, author="user", reason=reason, before=before)
            )
    return events


def _list_pages(folder: Path) -> Iterator[Path]:
    return (path for path in (folder / "pages").rglob("*") if path.is_file() and not path.is_symlink())


def _copy_page(home: Home, page: Path, target: Path, source_id: str) -> None:
    """Copy a page. If another text has its name, the copy's name ends in the id of its store."""
    with writing(target):
        data = page.read_bytes()
        home.make_folder(target.parent)
        while True:
            create_file(target, lambda scratch: scratch.write_bytes(data))
            if target.is_file() and target.read_bytes() == data:
                return
            target = target.with_stem(f"{target.stem}-{source_id}")
