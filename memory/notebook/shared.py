"""The notes that a team shares through git, as files in `.postil/notes/`.

A shared note may also have a private copy in the project's store. While the file is present, the file decides what the
note says. While it is not, as on another branch, the private copy shows again.
"""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

import msgspec
from msgspec.structs import replace
from xxhash import xxh32_intdigest

from postil.memory.notebook.decoder import Decoder
from postil.memory.workspace import shared_folder
from postil.protocol.errors import Conflict, PostilError, Unreadable
from postil.protocol.secrets import redact, secret_kind
from postil.protocol.stored.notes import Acceptance, Note
from postil.store.notes.shared_cache import ParsedFile, SharedCache

_SAVE_EVERY = 200
"""How many files are parsed between saves, so that a hook which runs out of time leaves less to the next."""
_PRIVATE_FIELDS = ("tasks", "reinforced", "session", "created_at", "updated_at", "metadata")
"""The fields that a shared note takes from its private copy."""
_FIELDS_OUTSIDE_DIGEST = (
    "kind", "status", "basis", "priority", "confidence", "tags", "expires_at", "anchors", "related", "supersedes",
    "superseded_by",
)  # fmt: skip
"""The fields that a file holds besides those in `acceptance_digest`."""


class SharedContents(NamedTuple):
    """What the folder of shared notes holds."""

    notes: Mapping[str, Note]
    """The notes as their files give them, by id."""
    files: Mapping[str, str]
    """Each note's file name, by id."""
    problems: Mapping[str, str]
    """Why a file is left out, by its path."""


class FileChange(NamedTuple):
    """A planned change to one shared file. `old` or `new` is None where there is no file."""

    name: str
    old: bytes | None
    new: bytes | None
    revision: int = 0
    """The note's revision once the change is made."""


class SharedNotes:
    """Reads, caches and writes one project's shared files. Threads may share it."""

    def __init__(self, root: str, decoder: Decoder, cache: SharedCache) -> None:
        self._cache = cache
        self._root = root
        self._decode = decoder.decode
        self._lock = threading.Lock()
        self._encodings: tuple[str, ...] = ()
        self._files: dict[str, ParsedFile] = {}
        self._contents = SharedContents({}, {}, {})
        self._is_stale = True
        self._has_loaded = False

    def start_request(self, encodings: tuple[str, ...]) -> None:
        """Take the user's `index.encodings`, and have the folder listed once more, when it is next needed."""
        self._encodings = encodings
        self.invalidate()

    def invalidate(self) -> None:
        """Have the folder listed again when it is next needed."""
        self._is_stale = True

    def read_contents(self) -> SharedContents:
        """Return what the folder holds. The same object is returned until a file or the encodings change."""
        with self._lock:
            if self._is_stale:
                self._is_stale = False
                files = self._load_all()
                if not _is_same_content(files, self._files):
                    self._contents = _collect_notes(files)
                self._files = files
            return self._contents

    def plan_write(self, note: Note) -> FileChange:
        """Plan the change that makes a note's file hold this note.

        A file that already says the same is left as its author laid it out. Any other keeps its line ends.
        """
        from postil.store.notes.shared_format import render

        name = self.read_contents().files.get(note.id, f"{note.id}.md")
        old = self._files.get(name)
        if old and old.note and render(old.note) == render(note):
            return FileChange(name, old.data, old.data, old.note.revision)
        text = render(note, self._decode(old.data, old.encodings) if old and old.note else "")
        if old and b"\r\n" in old.data:
            text = text.replace("\n", "\r\n")
        data = text.encode()
        try:
            shared_folder.check_size(len(data))
            revision = _parse_file(name, self._decode(data, self._encodings)).revision
        except Unreadable as error:
            raise Conflict(f"Note {note.id} would be left out as a shared file, since {error}. Edit it.") from None
        return FileChange(name, old.data if old else None, data, revision)

    def plan_removal(self, note: Note) -> FileChange:
        """Plan the removal of a shared note's file."""
        name = self.read_contents().files[note.id]
        return FileChange(name, self._files[name].data, None)

    @contextmanager
    def applying(self, change: FileChange) -> Iterator[None]:
        """Make the change, and take it back if the block fails, as committing its history does on a full disk."""
        if change.new == change.old:
            yield
            return
        self._write(change.name, change.new)
        try:
            yield
        except BaseException:
            with suppress(PostilError):
                self._write(change.name, change.old)
            raise

    def check_name_is_free(self, id: str) -> None:
        """Raise `Conflict` if sharing this private note would overwrite a file."""
        contents = self.read_contents()
        name = contents.files.get(id, f"{id}.md")
        if name in self._files:
            path = f"{shared_folder.FOLDER}/{name}"
            problem = contents.problems.get(path, "it holds another note")
            raise Conflict(f"{path} is in the way: {problem}. Mend or remove it; it has been left as it is.")

    def _write(self, name: str, data: bytes | None) -> None:
        if data is None:
            shared_folder.remove(self._root, name)
            self._cache.update({}, [name])
        else:
            shared_folder.write(self._root, name, data)
        self.invalidate()

    def _load_all(self) -> dict[str, ParsedFile]:
        """Load the folder's files, and bring the cache up to date with them."""
        listing = shared_folder.listing(self._root)
        known = self._files
        if not known and (listing or not self._has_loaded):
            known = self._cache.load()
        self._has_loaded = True
        files, unsaved = {}, {}
        for file in listing:
            cached = known.get(file.name)
            files[file.name] = loaded = self._load(file, cached)
            if loaded is not cached and loaded != cached:
                unsaved[file.name] = loaded
                if len(unsaved) == _SAVE_EVERY:
                    self._cache.update(unsaved)
                    unsaved = {}
        if (removed := known.keys() - files.keys()) or unsaved:
            self._cache.update(unsaved, removed)
        return files

    def _load(self, file: shared_folder.SharedFile, cached: ParsedFile | None) -> ParsedFile:
        """Read and parse a file, unless `cached` is still true of it."""
        encodings = self._encodings
        if cached and cached.encodings != encodings:
            cached = None
        if cached and file.stamp and cached.stamp == file.stamp:
            return cached
        data = b""
        try:
            data = shared_folder.read(self._root, file.name)
            if cached and data and cached.data == data:
                return replace(cached, stamp=file.stamp)
            return ParsedFile(file.stamp, data, encodings, _parse_file(file.name, self._decode(data, encodings)))
        except Unreadable as error:
            return ParsedFile(file.stamp, data, encodings, None, redact(str(error)))


def combine_with_private(shared: Note, private: Note | None, accepted: Mapping[str, Acceptance]) -> Note:
    """Return a file's note as this user sees it, given its private copy and what the user has accepted.

    One that needs it is pending until the user accepts its present text. Accepting a rule makes it the user's own.
    """
    digest = acceptance_digest(shared) if private or accepted else ""
    is_pending = needs_acceptance(shared) and digest not in accepted
    note = replace(shared, sharing="pending" if is_pending else "accepted")
    if private:
        note = replace(note, **{name: getattr(private, name) for name in _PRIVATE_FIELDS})
    authorship = private if private and acceptance_digest(private) == digest else accepted.get(digest)
    if authorship:
        note = replace(note, author=authorship.author, editors=authorship.editors)
    if note.rule:
        note = replace(note, author="teammate" if is_pending else "user")
    return note


def needs_acceptance(note: Note) -> bool:
    """Tell whether a shared note would direct an agent unasked: as a rule, by a trigger, or in the briefing."""
    return bool(note.rule or note.trigger) or note.kind in ("goal", "decision")


def is_copy(private: Note, shared: Note) -> bool:
    """Tell whether two notes agree on all that a shared file holds."""
    same_fields = all(getattr(private, name) == getattr(shared, name) for name in _FIELDS_OUTSIDE_DIGEST)
    return same_fields and acceptance_digest(private) == acceptance_digest(shared)


def acceptance_digest(note: Note) -> str:
    """Return a digest of all that a user accepts: whatever the model would be told, and when. It is stored."""
    title = "" if note.rule else " ".join(note.title.split())
    words = note.body.split() or title.split()  # A file with no body reads as its title.
    return _sha256(msgspec.json.encode((note.id, title, words, note.rule, note.steps, note.evidence, note.trigger)))


def _sha256(data: bytes) -> str:
    import hashlib  # It loads OpenSSL, which a hook has no time for.

    return hashlib.sha256(data).hexdigest()


def _parse_file(name: str, text: str) -> Note:
    """Return a file's note. Raise `Unreadable` if the file is malformed or holds a credential."""
    # YAML is slow to import, and most projects share nothing.
    from postil.store.notes.shared_format import parse

    default_id = f"n-{_sha256(name.lower().encode(errors='replace'))[:8]}"
    note = parse(text, default_id)
    fields = msgspec.to_builtins(replace(note, anchors=[]))
    if kind := secret_kind("\n".join([note.title, note.body, *note.steps, *map(str, fields.values())])):
        raise Unreadable(f"it holds what looks like {kind}")
    # Git and people change a file without counting revisions, so its revision is a digest.
    return replace(note, revision=xxh32_intdigest(msgspec.json.encode(note)) >> 1)


def _is_same_content(new: Mapping[str, ParsedFile], old: Mapping[str, ParsedFile]) -> bool:
    return new.keys() == old.keys() and all(
        (file.data, file.encodings, file.problem) == (old[name].data, old[name].encodings, old[name].problem)
        for name, file in new.items()
    )


def _collect_notes(files: Mapping[str, ParsedFile]) -> SharedContents:
    """Sort the files into notes and problems. Of two files with one id, the first gives the note."""
    notes: dict[str, Note] = {}
    names: dict[str, str] = {}
    problems: dict[str, str] = {}
    for name, file in files.items():
        if file.note is None:
            problems[f"{shared_folder.FOLDER}/{name}"] = file.problem
        elif file.note.id in notes:
            problems[f"{shared_folder.FOLDER}/{name}"] = f"its id is also that of {names[file.note.id]}"
        else:
            notes[file.note.id] = file.note
            names[file.note.id] = name
    return SharedContents(notes, names, problems)
