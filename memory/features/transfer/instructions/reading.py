"""Reading an instructions file such as AGENTS.md, and the files that it includes, into an import's batch."""

from collections import deque
from pathlib import Path, PurePath

from postil.extractors.decoding import decode
from postil.memory.features.notes.remember import rule_title
from postil.memory.features.transfer.batch import ImportBatch, ImportedNote
from postil.memory.features.transfer.instructions.headings import Stance
from postil.memory.features.transfer.instructions.scopes import RuleScope, read_scope, scope_of_place
from postil.memory.features.transfer.instructions.sections import (
    Entry,
    Include,
    find_includes,
    read_entries,
    split_sections,
)
from postil.memory.features.transfer.markdown_export import is_markdown_export
from postil.memory.features.transfer.parsing import stable_id
from postil.memory.workspace import external
from postil.protocol.errors import OverLimit, Unreadable
from postil.protocol.stored.notes import Note
from postil.protocol.text import one_line

MAX_ENTRIES = 1000
MAX_FILES = 200
_MAX_BYTES = 2_000_000
_MAX_LINES = 20_000
_MAX_SCOPE_CHARS = 1000
_BLANK_LINE = "\n\n"
_SUFFIXES = (".md", ".markdown", ".mdc", ".txt")


def is_instructions_file(path: PurePath) -> bool:
    """Whether the name is that of an instructions file, such as AGENTS.md or .cursorrules."""
    return path.suffix.lower() in _SUFFIXES or path.name.lower().endswith("rules")


def read_file(batch: ImportBatch, path: Path) -> None:
    """Add the rules and notes of a file on the disk, and of the project's files that it includes, each once."""
    scope = scope_of_place(batch.project_path(str(path)))
    queue = deque((path, *each) for each in _add_file(batch, path, scope, Stance.NEUTRAL))
    seen = {external.real_path(path)}
    while queue:
        includer, include, scope = queue.popleft()
        label = f"{includer}:{include.line}: @{include.path}"
        with batch.skip_on_error(label):
            file = _find_included(batch, includer, include.path)
            if file is None:
                batch.skip(label, "another project's", "it is outside the project. Import it by its own path")
            elif file not in seen:
                if len(seen) >= MAX_FILES:
                    raise OverLimit(f"an import follows at most {MAX_FILES} files")
                seen.add(file)
                queue += ((file, *each) for each in _add_file(batch, file, scope, include.stance))


def read_content(batch: ImportBatch, name: PurePath, content: bytes) -> None:
    """Add the rules and notes of an uploaded file. Its name is only a label, so its includes cannot be followed."""
    for include, _ in _add_content(batch, name, content, RuleScope(), Stance.NEUTRAL):
        reason = "an upload's includes are not followed. Upload that file too, or use `postil import`"
        batch.skip(f"{name}:{include.line}: @{include.path}", "damaged", reason)


def _find_included(batch: ImportBatch, includer: Path, written: str) -> Path | None:
    """Return the file that `@written` names, from its includer's folder or else the root. None if it is outside."""
    places = [batch.project_path(str(folder / written)) for folder in (includer.parent, Path(batch.root))]
    files = [Path(batch.root, place) for place in places if place is not None]
    if not written.startswith("~") and (file := next(filter(external.is_file, files), None)):
        return file
    if written.startswith("~") or places[0] is None:
        return None
    raise Unreadable("there is no such file")


def _add_file(batch: ImportBatch, path: Path, outer: RuleScope, stance: Stance) -> list[tuple[Include, RuleScope]]:
    return _add_content(batch, path, external.read_file(path, _MAX_BYTES + 1), outer, stance)


def _add_content(
    batch: ImportBatch, path: PurePath, content: bytes, outer: RuleScope, stance: Stance
) -> list[tuple[Include, RuleScope]]:
    """Add the entries of one file, all as the user's. Return its includes, each with the scope that it hands down."""
    if len(content) > _MAX_BYTES or (text := decode(content, batch.encodings)).count("\n") > _MAX_LINES:
        raise OverLimit(f"{path} is over {_MAX_BYTES:,} bytes or {_MAX_LINES:,} lines. Split the file.")
    if is_markdown_export(text):
        raise Unreadable("it is a Markdown export, which is only for reading. Import a JSON export")
    scope, sections = read_scope(text, outer), split_sections(text, stance)
    if len(scope.label) > _MAX_SCOPE_CHARS:
        raise OverLimit(f"The globs of {path} are longer than {_MAX_SCOPE_CHARS:,} characters. Give fewer.")
    entries = [entry for section in sections for entry in read_entries(section, binds=scope.binds)]
    if len(entries) > MAX_ENTRIES:
        raise OverLimit(
            f"{path} has {len(entries):,} rules and notes, and the limit is {MAX_ENTRIES:,}. Split the file."
        )
    for entry in entries:
        _add_entry(batch, path, entry, scope)
    includes = (include for section in sections for include in find_includes(section))
    return [(include, scope) for include in includes if include.path.lower().endswith(_SUFFIXES)]


def _add_entry(batch: ImportBatch, path: PurePath, entry: Entry, scope: RuleScope) -> None:
    name = one_line(path.name)
    body = f"{scope.label}{' ' if entry.rule else _BLANK_LINE}{entry.body}" if scope.globs else entry.body
    wording = one_line(f"{entry.title} {body}").casefold()
    note = Note(
        id=stable_id("n", "instructions", entry.rule or "", wording),
        title=entry.title or rule_title(body),
        body=body,
        kind=entry.kind,
        rule=entry.rule,
        author="user",
        priority=2 if entry.rule else 0,
        created_at=batch.now,
        updated_at=batch.now,
        metadata={"imported_from": name},
    )
    label = f"{path}:{entry.line}"
    with batch.skip_on_error(label):
        batch.add_note(ImportedNote(note, label, source=name))
