"""Two plugins that keep folders of Markdown, one for the user and one for each project. Their files become pages."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from postil.extractors.decoding import decode
from postil.memory.features.transfer.batch import ImportBatch, ImportedNote, read_json, stable_id, time_of
from postil.memory.features.transfer.instructions.reading import without_comments
from postil.memory.features.transfer.validation import MAX_TITLE_CHARS
from postil.protocol.errors import Unreadable
from postil.protocol.stored.notes import Note
from postil.protocol.text import one_line
from postil.store.pages import PageFolder

GLOBAL_PLUGIN = "Yum-wu/dsh-memory"
PROJECT_PLUGIN = "ThereWasAYang/dsh-project-automemory"
_ENTRY = re.compile(r"^[-*+] ++(.*\S)", re.MULTILINE)
_ORIGIN = re.compile(r" *+(.*?); *+added: *+(\d{4}-\d\d-\d\d)[^\]]{0,500}+\]")


def read_global(batch: ImportBatch, root: Path) -> None:
    folder = PageFolder(root)
    for path in _files(root):
        top, name = path.partition("/")[0], path.rpartition("/")[2].lower()
        if not name.endswith(".md") or name == "readme.md" or top == "review":
            continue
        with batch.item(label := str(root / path)):
            if top == "pending":
                _add_drafts(batch, label, decode(folder.read(path)))
            else:
                batch.add_page(path, folder.read(path), "global")


def read_project(batch: ImportBatch, store: Path) -> None:
    folder = PageFolder(store / "memory")
    for path in _files(folder.root):
        with batch.item(str(folder.root / path)):
            batch.add_page(path, folder.read(path), "project")


def owner_of(store: Path) -> str:
    """The folder's name does not tell, since different paths can give one name."""
    try:
        return str(read_json(store / ".project.json")["path"])
    except (OSError, Unreadable, KeyError, TypeError):
        return "a folder that its damaged .project.json does not name"


def _add_drafts(batch: ImportBatch, label: str, text: str) -> None:
    """Nobody has confirmed these entries, and in a page they would be taken for facts."""
    entries = _ENTRY.findall(without_comments(text))
    if not entries:
        raise Unreadable("it holds no entry")
    for entry in entries:
        said, _, closing = entry.rpartition("[source:")
        origin = _ORIGIN.fullmatch(closing) if said else None
        body, source, added = (said.rstrip(), *origin.groups()) if origin else (entry, "", "")
        time = time_of(added) if added else batch.now
        note = Note(
            id=stable_id("n", GLOBAL_PLUGIN, body),
            title=one_line(body, MAX_TITLE_CHARS),
            body=body,
            kind="fact",
            status="draft",
            scope="global",
            author="agent",
            created_at=time,
            updated_at=time,
            metadata={"imported_from": GLOBAL_PLUGIN, "source": source},
        )
        batch.add_note(ImportedNote(note, label, source=GLOBAL_PLUGIN))


def _files(root: Path) -> Iterator[str]:
    """Unlike a listing of pages, this includes the files that will be refused, so that they are named."""
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if name.lower() not in (".git", "node_modules"))
        for name in sorted(files):
            if name not in (".DS_Store", ".project.json"):
                yield Path(folder, name).relative_to(root).as_posix()
