"""The record of what one import added, which is kept in the history so that the import can be undone."""

import hashlib
from datetime import datetime
from typing import NamedTuple

import msgspec

from postil.memory.request import Request
from postil.protocol.stored.notes import Event
from postil.protocol.text import well_formed

RECEIPTS = "import-receipts"
"""The subject of the events that hold receipts. They describe this machine's stores, so no export has them."""
GLOBAL_IMPORTS = "imports"
"""The subject of the events that list imported global notes.

A delete is recorded only in the project where it was made. This list stops other projects importing the note again.
"""
UNDO = "undo_import"

Digests = dict[str, dict[str, str]]
"""For each kind of item, the digest of each item as it was written, by its id or path."""


class Receipt(msgspec.Struct):
    """What an import wrote in one transaction. It is the `detail` of an event in the store that was written."""

    id: str
    """The import's id, which all its receipts share."""
    root: str
    sources: list[str]
    items: Digests = {}

    def to_event(self, request: Request, action: str = "import") -> Event:
        """Wrap the receipt in an event of the history."""
        return request.event(action, RECEIPTS, f"from {', '.join(self.sources)}", **msgspec.structs.asdict(self))


class PastImport(NamedTuple):
    """An import that has not been undone, with what it wrote to the project's stores and to the global one."""

    at: datetime
    project: Receipt
    global_: Receipt


def list_imports(request: Request) -> list[PastImport]:
    """Return the imports that were made in this project and have not been undone, the latest first."""
    imports: dict[str, PastImport] = {}
    global_store = request.notebook.global_store
    for store in filter(None, (request.notebook.project_store(), global_store)):
        undone = set()
        for event in store.events(RECEIPTS, None, None, -1):
            receipt = msgspec.convert(event.detail, Receipt)
            if event.action == UNDO:
                undone.add(receipt.id)
            if receipt.id in undone or (store is global_store and well_formed(request.root) != receipt.root):
                continue
            project, global_ = (Receipt(receipt.id, receipt.root, receipt.sources) for _ in range(2))
            past = imports.setdefault(receipt.id, PastImport(event.at, project, global_))
            (past.global_ if store is global_store else past.project).items.update(receipt.items)
    return sorted(imports.values(), key=lambda past: past.at, reverse=True)


def digest_of(item: object) -> str:
    """Return a digest of a page's content or of a stored row, by which to tell later whether it has changed."""
    data = item if isinstance(item, bytes) else msgspec.json.encode(item, order="deterministic")
    return hashlib.sha256(data).hexdigest()[:16]
