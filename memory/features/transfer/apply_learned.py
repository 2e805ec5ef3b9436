"""Writing the learned items of an import. What is here stays as it is, and what the user removed here stays away."""

from collections.abc import Mapping
from datetime import datetime

from msgspec.structs import replace

from postil.memory.features.learning.inventory import read_inventory
from postil.memory.features.transfer.batch import ImportBatch
from postil.memory.features.transfer.learned import LearnedBatch
from postil.memory.features.transfer.receipts import Digests, Receipt, digest_of
from postil.memory.request import Request
from postil.protocol.errors import PostilError
from postil.protocol.text import format_count
from postil.store.learned.pitfalls import MAX_PITFALLS
from postil.store.learned.session_records import MAX_RECORDS


def apply_learned(request: Request, batch: ImportBatch, receipt: Receipt, *, dry_run: bool) -> tuple[LearnedBatch, int]:
    """Write the learned items that are new. Return them, and how many were here already.

    If their file cannot be used they are skipped, since the notes have been written by then.
    """
    if batch.learned == LearnedBatch():
        return batch.learned, 0
    try:
        new, known = _plan(request, batch)
        if not dry_run and new != LearnedBatch():
            _write(request, new, receipt)
    except PostilError as error:
        batch.skip("what was learned", "conflict", error.args[0])
        return LearnedBatch(), 0
    return new, known


def _plan(request: Request, batch: ImportBatch) -> tuple[LearnedBatch, int]:
    given, here, stores = batch.learned, read_inventory(request), request.notebook.open_existing()
    removed = here.dismissed | given.dismissed | (stores.removals.deleted() if stores else set())
    since = request.learned_since

    def choose(noun: str, offered: Mapping[str, datetime], present: Mapping[str, datetime], limit: int) -> list[str]:
        """Return the ids to add, given each item's time. Only the latest are taken, and only while there is room."""
        absent = offered.keys() - present.keys()
        if gone := absent & removed:
            batch.skip(format_count(len(gone), noun), "deleted", "deleted or dismissed here")
        fresh = sorted((id for id in absent - removed if offered[id] >= since), key=lambda id: (offered[id], id))
        chosen = fresh[::-1][: max(limit - len(present), 0)]
        if left_out := len(absent - removed) - len(chosen):
            batch.skip(format_count(left_out, noun), "expired", f"older than learning.days, or over the {limit:,} kept")
        return chosen[::-1]

    pitfall_times = {pitfall.id: pitfall.seen_at for pitfall in here.pitfalls}
    record_times = {record.id: record.updated_at for record in here.records}
    pitfalls = choose("pitfall", {id: each.seen_at for id, each in given.pitfalls.items()}, pitfall_times, MAX_PITFALLS)
    records = choose(
        "session record", {id: each.updated_at for id, each in given.records.items()}, record_times, MAX_RECORDS
    )
    present = {*pitfall_times, *record_times}
    new = LearnedBatch(
        {id: given.pitfalls[id] for id in pitfalls},
        {id: given.records[id] for id in records},
        given.dismissed - here.dismissed - present,
    )
    return new, len(present & {*given.pitfalls, *given.records}) + len(given.dismissed - new.dismissed)


def _write(request: Request, new: LearnedBatch, receipt: Receipt) -> None:
    """Store each item, unless a session has stored one with its id since the plan was made."""
    stores, since = request.notebook.open_or_create(), request.learned_since
    items: Digests = {
        "pitfalls": {id: digest_of(pitfall) for id, pitfall in new.pitfalls.items()},
        "records": {id: digest_of(record) for id, record in new.records.items()},
        "dismissed": {id: digest_of(id) for id in new.dismissed},
    }
    with stores.notes.writing() as writer:
        writer.record([replace(receipt, items=items).to_event(request)])
    stores.removals.add_dismissals(new.dismissed)
    stores.pitfalls.add_missing(new.pitfalls.values(), since)
    stores.session_records.add_missing(new.records.values(), since)
