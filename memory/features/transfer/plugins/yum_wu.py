"""The reader for Yum-wu/dsh-memory, which keeps one folder of Markdown for the user."""

import re
from pathlib import Path

from postil.extractors.decoding import decode
from postil.memory.features.transfer.batch import ImportBatch, ImportedNote
from postil.memory.features.transfer.instructions.markdown import without_comments
from postil.memory.features.transfer.parsing import parse_time, stable_id
from postil.memory.features.transfer.plugins.page_folders import list_files
from postil.memory.features.transfer.validation import MAX_TITLE_CHARS
from postil.protocol.errors import Unreadable
from postil.protocol.stored.notes import Note
from postil.protocol.text import one_line
from postil.store.pages import PageFolder

PLUGIN = "Yum-wu/dsh-memory"
_LIST_ITEM = re.compile(r"^[-*+] ++(.*\S)", re.MULTILINE)
_SOURCE_AND_DATE = re.compile(r" *+(.*?); *+added: *+(\d{4}-\d\d-\d\d)[^\]]{0,500}+\]")


def read_folder(batch: ImportBatch, root: Path) -> None:
    """Add the Markdown files as global pages, and the entries in `pending/` as global drafts."""
    folder = PageFolder(root)
    for path in list_files(root):
        top_folder = path.partition("/")[0]
        name = path.rpartition("/")[2].lower()
        if not name.endswith(".md") or name == "readme.md" or top_folder == "review":
            continue
        label = str(root / path)
        with batch.skip_on_error(label):
            if top_folder == "pending":
                _add_drafts(batch, label, decode(folder.read(path), batch.encodings))
            else:
                batch.add_page(path, folder.read(path), "global")


def _add_drafts(batch: ImportBatch, label: str, text: str) -> None:
    """Add each list item as a draft. Nobody has confirmed them, and in a page they would be taken for facts."""
    entries = _LIST_ITEM.findall(without_comments(text))
    if not entries:
        raise Unreadable("it has nothing to import")
    for entry in entries:
        body, source, added = _split_entry(entry)
        time = parse_time(added) if added else batch.now
        note = Note(
            id=stable_id("n", PLUGIN, body),
            title=one_line(body, MAX_TITLE_CHARS),
            body=body,
            kind="fact",
            status="draft",
            scope="global",
            author="agent",
            created_at=time,
            updated_at=time,
            metadata={"imported_from": PLUGIN, "source": source},
        )
        batch.add_note(ImportedNote(note, label, source=PLUGIN))


def _split_entry(entry: str) -> tuple[str, str, str]:
    """Split `text [source: ...; added: ...]` into its text, source and date. The last two are empty if it has none."""
    text, _, suffix = entry.rpartition("[source:")
    if text and (match := _SOURCE_AND_DATE.fullmatch(suffix)):
        return text.rstrip(), match[1], match[2]
    return entry, "", ""
