"""The notes that a team shares through git, laid over the project's own.

Where its file is present, the file is the truth. Where it is not, a private copy shows again, if there is one.
"""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

import msgspec
from msgspec.structs import replace
from xxhash import xxh32_intdigest

from postil.extractors.decoding import decode
from postil.memory.workspace import shared_folder
from postil.protocol.errors import Conflict, PostilError, Unreadable
from postil.protocol.secrets import redact, secret_kind
from postil.protocol.stored.notes import Acceptance, Note

_PRIVATE = ("tasks", "reinforced", "session", "created_at", "updated_at", "metadata")
_BESIDE_TERMS = (
    "kind", "status", "basis", "priority", "confidence", "tags", "expires_at", "anchors", "related", "supersedes",
    "superseded_by",
)  # fmt: skip


class _Loaded(NamedTuple):
    stamp: object
    data: bytes
    note: Note | None
    problem: str = ""


class Found(NamedTuple):
    notes: Mapping[str, Note]
    files: Mapping[str, str]
    """Each note's file name."""
    problems: Mapping[str, str]
    """Why a file is left out, by its path."""


class FileChange(NamedTuple):
    """None stands for no file."""

    name: str
    old: bytes | None
    new: bytes | None
    revision: int = 0


class SharedNotes:
    def __init__(self, root: str) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._loaded: dict[str, _Loaded] = {}
        self._found = Found({}, {}, {})
        self._is_stale = True

    def invalidate(self) -> None:
        """Have the folder listed again. Each request starts with this, so it is listed once for each."""
        self._is_stale = True

    def found(self) -> Found:
        """The same value is returned until a file changes."""
        with self._lock:
            if self._is_stale:
                self._is_stale = False
                loaded = {file.name: self._load(file) for file in shared_folder.listing(self._root)}
                if _contents(loaded) != _contents(self._loaded):
                    self._found = _gathered(loaded)
                self._loaded = loaded
            return self._found

    def rewriting(self, note: Note) -> FileChange:
        """A file that already says this is left as its author laid it out, and any other keeps its line ends."""
        from postil.store.notes.shared_format import render

        name = self.found().files.get(note.id, f"{note.id}.md")
        old = self._loaded.get(name)
        if old and old.note and render(old.note) == render(note):
            return FileChange(name, old.data, old.data, old.note.revision)
        text = render(note, decode(old.data) if old and old.note else "")
        data = (text.replace("\n", "\r\n") if old and b"\r\n" in old.data else text).encode()
        try:
            shared_folder.check_size(len(data))
            return FileChange(name, old.data if old else None, data, _parsed(name, data).revision)
        except Unreadable as error:
            raise Conflict(f"Note {note.id} would be left out as a shared file, since {error}. Edit it.") from None

    def removal(self, note: Note) -> FileChange:
        name = self.found().files[note.id]
        return FileChange(name, self._loaded[name].data, None)

    @contextmanager
    def applied(self, change: FileChange) -> Iterator[None]:
        """It is taken back if what follows fails, as saving its history does on a full disk."""
        if change.new == change.old:
            yield
            return
        self._put(change.name, change.new)
        try:
            yield
        except BaseException:
            with suppress(PostilError):
                self._put(change.name, change.old)
            raise

    def check_vacant(self, id: str) -> None:
        """Sharing a note must not write over a file that is not that note's."""
        found = self.found()
        if (name := found.files.get(id, f"{id}.md")) in self._loaded:
            path = f"{shared_folder.FOLDER}/{name}"
            problem = found.problems.get(path, "it holds another note")
            raise Conflict(f"{path} is in the way: {problem}. Mend or remove it; it has been left as it is.")

    def _put(self, name: str, data: bytes | None) -> None:
        if data is None:
            shared_folder.remove(self._root, name)
        else:
            shared_folder.write(self._root, name, data)
        self._is_stale = True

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


def laid_over(shared: Note, private: Note | None, accepted: Mapping[str, Acceptance]) -> Note:
    terms = terms_of(shared)
    is_pending = bool(shared.rule or shared.trigger) and terms not in accepted
    note = replace(shared, sharing="pending" if is_pending else "accepted")
    if private:
        note = replace(note, **{name: getattr(private, name) for name in _PRIVATE})
    if known := private if private and terms_of(private) == terms else accepted.get(terms):
        note = replace(note, author=known.author, editors=known.editors)
    # Accepting a rule makes it the user's own.
    return replace(note, author="teammate" if is_pending else "user") if note.rule else note


def is_copy(private: Note, shared: Note) -> bool:
    """Whether they agree on all that a file holds."""
    same_fields = all(getattr(private, name) == getattr(shared, name) for name in _BESIDE_TERMS)
    return same_fields and terms_of(private) == terms_of(shared)


def terms_of(note: Note) -> str:
    """A digest of all that a user accepts: whatever the model would be told, and when."""
    title = "" if note.rule else " ".join(note.title.split())
    words = note.body.split() or title.split()  # A file with no body reads as its title.
    terms = (note.id, title, words, note.rule, note.steps, note.evidence, note.trigger)
    return _sha256(msgspec.json.encode(terms))


def _sha256(data: bytes) -> str:
    import hashlib  # It loads OpenSSL, which a hook has no time for.

    return hashlib.sha256(data).hexdigest()


def _parsed(name: str, data: bytes) -> Note:
    # YAML is slow to import, and most projects share nothing.
    from postil.store.notes.shared_format import parse

    note = parse(decode(data), f"n-{_sha256(name.lower().encode(errors='replace'))[:8]}")
    texts = msgspec.to_builtins(replace(note, anchors=[]))
    if kind := secret_kind("\n".join([note.title, note.body, *note.steps, *map(str, texts.values())])):
        raise Unreadable(f"it holds what looks like {kind}")
    # Nobody counts what git and hands do to a file, so its revision is a digest.
    return replace(note, revision=xxh32_intdigest(msgspec.json.encode(note)) >> 1)


def _contents(loaded: Mapping[str, _Loaded]) -> dict[str, object]:
    return {name: (file.data, file.problem) for name, file in loaded.items()}


def _gathered(loaded: Mapping[str, _Loaded]) -> Found:
    notes, problems = {}, {}
    files: dict[str, str] = {}
    for name, file in loaded.items():
        path = f"{shared_folder.FOLDER}/{name}"
        if file.note is None:
            problems[path] = file.problem
        elif file.note.id in notes:
            problems[path] = f"its id is also that of {files[file.note.id]}"
        else:
            notes[file.note.id], files[file.note.id] = file.note, name
    return Found(notes, files, problems)
