"""Tracing one edit through the work tree: where its symbol is now, who uses it, and which documents name it."""

from dataclasses import dataclass, field

from postil.extractors.documents.formats import document_format_of
from postil.memory.features.impact.mentions import find_file_mentions, find_symbol_mentions
from postil.memory.features.impact.symbols import Edit, Node
from postil.memory.features.references import Use, find_references
from postil.memory.features.search.citations import Citations
from postil.memory.features.search.fresh import read_fresh
from postil.memory.features.search.links import find_linked_sections
from postil.memory.request import Request
from postil.memory.workspace.snapshot import Snapshot
from postil.protocol.extracted.entries import Symbol
from postil.protocol.extracted.records import Role
from postil.protocol.impact import TouchedDoc
from postil.store.index.reader import Reader


@dataclass
class Effect:
    """An edit, and what it touches in the work tree."""

    edit: Edit
    symbol: Symbol | None
    """Its symbol as the work tree has it, if it does."""
    callers: list[Use] = field(default_factory=list)
    mentions: list[Use] = field(default_factory=list)
    docs: list[TouchedDoc] = field(default_factory=list)
    is_traced: bool = False
    is_complete: bool = True


def locate_edit(snapshot: Snapshot, edit: Edit) -> Effect:
    """Find an edit's symbol in the work tree, which may have moved on from the version that was compared."""
    return Effect(edit, _find_now(snapshot, edit.new) if edit.new else None)


def trace_effect(request: Request, effect: Effect) -> None:
    """Fill in an effect's callers, mentions and documents."""
    edit, path = effect.edit, effect.edit.file.path
    effect.is_traced = True
    if effect.symbol:
        references = find_references(request, path, effect.symbol)
        effect.callers, effect.is_complete = references.uses, references.is_complete
        effect.docs = _find_docs(request, path, effect.symbol)
    if edit.status in ("removed", "renamed", "moved"):
        _trace_lost_name(request, effect)
    elif not (edit.new or document_format_of(path) or _is_outside_symbols(request.snapshot, edit)):
        effect.callers, effect.docs, effect.is_complete = find_file_mentions(request, path)


def _is_outside_symbols(snapshot: Snapshot, edit: Edit) -> bool:
    """Whether only a file's imports or the like have changed. Whoever names the file would be mostly noise."""
    return not edit.file.unread and bool(snapshot.symbols_in(edit.file.path))


def _trace_lost_name(request: Request, effect: Effect) -> None:
    old, old_path = effect.edit.old, effect.edit.file.old_path or ""
    if old and not _find_now(request.snapshot, old):
        found = find_symbol_mentions(request, old.source.path, old.symbol)
    elif not old and not request.snapshot.exists(old_path):
        found = find_file_mentions(request, old_path)
    else:
        return
    callers = {(use.path, use.line) for use in effect.callers if use.sure}
    effect.mentions = [use for use in found.uses if (use.path, use.line) not in callers]
    effect.is_complete &= found.is_complete
    for doc in found.docs:
        doc.is_stale = not (old and effect.edit.status == "moved")
    effect.docs += found.docs


def _find_now(snapshot: Snapshot, node: Node) -> Symbol | None:
    """Find the symbol of this name in its file on the disk. Among overloads, the one with its signature is meant."""
    namesakes = [
        each
        for each in snapshot.symbols_in(node.source.path)
        if each.symbol.qualified_name == node.symbol.qualified_name
    ]
    namesakes.sort(
        key=lambda each: (
            each.fingerprint.signature_hash != node.fingerprint.signature_hash,
            abs(each.symbol.line - node.symbol.line),
        )
    )
    return namesakes[0].symbol if namesakes else None


def _find_docs(request: Request, path: str, symbol: Symbol) -> list[TouchedDoc]:
    def read(reader: Reader, citations: Citations) -> list[TouchedDoc]:
        file = reader.file_at(path)
        return [
            TouchedDoc(document.path, section.line, section.title, section.page, [symbol.qualified_name])
            for document, section in (find_linked_sections(reader, file, symbol) if file else [])
            if document.role == Role.DOC and citations.is_current(document)
        ]

    return read_fresh(request, read, lambda docs: [doc.path for doc in docs])[0] or []
