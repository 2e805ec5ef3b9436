"""The notes that a team shares through git, laid over the project's own.

Where its file is present, the file is the truth. Where it is not, a private copy shows again, if there is one.
"""

import hashlib
import threading
from collections.abc import Collection, Mapping
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from postil.extractors.decoding import decode
from postil.protocol.errors import Unreadable
from postil.protocol.notes import Note
from postil.protocol.secrets import redact, secret_kind
from postil.store.notes import shared_folder

_PRIVATE = ("tasks", "reinforced", "session", "created_at", "updated_at", "revision")


class _Loaded(NamedTuple):
    stamp: object
    data: bytes
    note: Note | None
    problem: str | None = None


class Found(NamedTuple):
    notes: Mapping[str, Note]
    files: Mapping[str, str]
    """Each note's file name."""
    problems: Mapping[str, str]
    """Why a file is left out, by its path."""


class SharedNotes:
    def __init__(self, root: str) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._loaded: dict[str, _Loaded] = {}
        self._found = Found({}, {}, {})
        self.is_stale = True
        """Set at the start of each request, so that the folder is listed once for it."""

    def found(self) -> Found:
        """The same value is returned until a file changes."""
        with self._lock:
            if self.is_stale:
                self.is_stale = False
                loaded = {file.name: self._load(file) for file in shared_folder.listing(self._root)}
                if _contents(loaded) != _contents(self._loaded):
                    self._found = _gathered(loaded)
                self._loaded = loaded
            return self._found

    def write(self, note: Note) -> None:
        """A file that already says this is left as its author laid it out."""
        from postil.store.notes.shared_format import render

        found = self.found()
        if note.id not in found.notes or render(found.notes[note.id]) != render(note):
            shared_folder.write(self._root, found.files.get(note.id, f"{note.id}.md"), render(note).encode())
            self.is_stale = True

    def remove(self, note: Note) -> None:
        shared_folder.remove(self._root, self.found().files[note.id])
        self.is_stale = True

    def _load(self, file: shared_folder.SharedFile) -> _Loaded:
        known, data = self._loaded.get(file.name), b""
        if known and file.stamp and known.stamp == file.stamp:
            return known
        try:
            data = shared_folder.read(self._root, file.name)
            if known and data and known.data == data:
                return known._replace(stamp=file.stamp)
            return _Loaded(file.stamp, data, _parsed(file.name, data))
        except Unreadable as error:
            return _Loaded(file.stamp, data, None, redact(str(error)))


def laid_over(shared: Note, private: Note | None, accepted: Collection[str]) -> Note:
    is_pending = bool(shared.rule or shared.trigger) and terms_of(shared) not in accepted
    note = replace(shared, sharing="pending" if is_pending else "accepted")
    if private:
        note = replace(note, **{name: getattr(private, name) for name in _PRIVATE})
        if terms_of(private) == terms_of(shared):
            note = replace(note, author=private.author, editors=private.editors)
    # Accepting a rule makes it the user's own.
    return replace(note, author="teammate" if is_pending else "user") if note.rule else note


def terms_of(note: Note) -> str:
    """A digest of all that a user accepts: whatever the model would be told, and when."""
    title = "" if note.rule else " ".join(note.title.split())
    terms = (note.id, title, note.body.split(), note.rule, note.steps, note.evidence, note.trigger)
    return hashlib.sha256(msgspec.json.encode(terms)).hexdigest()


def _parsed(name: str, data: bytes) -> Note:
    # YAML is slow to import, and most projects share nothing.
    from postil.store.notes.shared_format import parse

    note = parse(decode(data), f"n-{hashlib.sha256(name.lower().encode(errors='replace')).hexdigest()[:8]}")
    texts = msgspec.to_builtins(replace(note, anchors=[]))
    if kind := secret_kind("\n".join([note.title, note.body, *note.steps, *map(str, texts.values())])):
        raise Unreadable(f"it holds what looks like {kind}")
    return note


def _contents(loaded: Mapping[str, _Loaded]) -> dict[str, object]:
    return {name: (file.data, file.problem) for name, file in loaded.items()}


def _gathered(loaded: Mapping[str, _Loaded]) -> Found:
    notes, files, problems = {}, {}, {}
    for name, (_, _, note, problem) in loaded.items():
        if note and note.id not in notes:
            notes[note.id], files[note.id] = note, name
        else:
            problems[f"{shared_folder.FOLDER}/{name}"] = problem or f"its id is also that of {note and files[note.id]}"
    return Found(notes, files, problems)
