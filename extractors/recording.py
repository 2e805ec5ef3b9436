"""Building the record that the index stores for a file. This runs in a parser process."""

import re
import zlib
from collections.abc import Sequence
from itertools import islice

import msgspec

from postil.extractors.code.languages import language_of
from postil.extractors.decoding import decode, decode_with_encoding
from postil.extractors.documents.formats import DocumentFormat, document_format_of
from postil.extractors.file_types import is_lock_file
from postil.extractors.text import bulk
from postil.extractors.text.preparing import Prepared, find_symbols, prepare
from postil.protocol.errors import Unreadable
from postil.protocol.extracted import unread
from postil.protocol.extracted.entries import Section, Symbol
from postil.protocol.extracted.records import NAME_RANKS_PER_ROLE, EntryRow, FileRecord, Role, StoredText
from postil.protocol.secrets import mask_lines
from postil.protocol.settings import IndexSettings
from postil.ranking import weights
from postil.ranking.index.inversion import Span, invert
from postil.ranking.index.packing import MAX_CHUNKS
from postil.ranking.index.roles import role_of, subject_of
from postil.ranking.words import name_key, term_id

_QUOTED_VALUE = re.compile(r"""(=|^#define )[^"']*+["']""")
_UNREAD_SAMPLE_BYTES = 1 << 20
_MAX_UNREAD_WORDS = 5000
_PLAIN_WORD = re.compile(r"(?<![\w+=])[^\W\d]{2,40}(?![\w+=])")
_pack = msgspec.msgpack.Encoder().encode


def build_record(path: str, data: bytes, settings: IndexSettings, *, without_grammar: bool = False) -> FileRecord:
    """Build the record of a file. Raise `Unreadable` if it cannot be indexed."""
    language = language_of(path, data)
    if not language and (document_format := document_format_of(path)):
        return _read_document(path, data, document_format, settings)
    if not language and (reason := reason_for_bulk(path, data, settings)):
        return _build_unread_record(path, data, settings, reason)
    try:
        decoded = decode_with_encoding(data, settings.encodings)
    except Unreadable:
        if language:
            raise
        raise Unreadable(unread.BINARY) from None
    file = prepare(path, decoded.text, masks_code=True)
    if bulk.is_sql(path) and bulk.is_mostly_numbers(file.text, settings.max_data_kb << 10):
        return _build_unread_record(path, data, settings, unread.DATA)  # Its rows are in a form that is not known.
    role = role_of(path, document=False)
    if not language and bulk.says_generated(decoded.text):
        role = max(role, Role.FOREIGN)
    record = _build_code_record(file, role, find_symbols(file, without_grammar=without_grammar))
    record.legacy_encoding, record.problem = decoded.legacy_encoding, file.left_out
    if file.text != decoded.text.encode(errors="replace"):
        record.stored_text = StoredText(zlib.compress(file.text), file.cell_lines)
    return record


def reason_for_bulk(path: str, data: bytes, settings: IndexSettings) -> str | None:
    """Return why a file that is neither code nor a document is not searched, or None if it is."""
    if is_lock_file(path):
        return unread.LOCK_FILE
    if bulk.is_sql(path):
        return None
    if bulk.is_data(path, data, settings.max_data_kb << 10):
        return unread.DATA
    return unread.GENERATED if path.endswith(".css") and bulk.is_minified(data) else None


def _read_document(path: str, data: bytes, document_format: DocumentFormat, settings: IndexSettings) -> FileRecord:
    if document_format.is_binary:
        sections, problem = document_format.read_binary(data, settings)
        return msgspec.structs.replace(_build_document_record(path, sections), problem=problem)
    from postil.extractors.documents.sections import split_into_sections

    decoded = decode_with_encoding(data, settings.encodings)
    record = _build_document_record(path, split_into_sections(document_format.name, decoded.text, settings.chunk_chars))
    record.legacy_encoding = decoded.legacy_encoding
    return record


def _build_unread_record(path: str, data: bytes, settings: IndexSettings, reason: str) -> FileRecord:
    """Keep only which words the start of a file holds, without numbers, hashes or lines."""
    if len(data) > _UNREAD_SAMPLE_BYTES:
        # Cut at a line end, or half a character would spoil the guess at the encoding.
        data = data[: data.rfind(b"\n", 0, _UNREAD_SAMPLE_BYTES) + 1 or _UNREAD_SAMPLE_BYTES]
    try:
        text = decode(data, settings.encodings)
    except Unreadable:
        raise Unreadable(unread.BINARY) from None
    words = islice(dict.fromkeys(_PLAIN_WORD.findall(bulk.drop_blobs(text))), _MAX_UNREAD_WORDS)
    record = _assemble_record(path, Role.UNREAD, " ".join(words).encode(errors="replace"), [], [], [])
    return msgspec.structs.replace(record, positions=b"", problem=reason)


def _build_code_record(file: Prepared, role: Role, symbols: list[Symbol]) -> FileRecord:
    for symbol in symbols:
        if _QUOTED_VALUE.search(symbol.signature):
            symbol.signature = mask_lines(symbol.signature)
    # A namespace's own lines are imports and braces: they should not make it a hit.
    spans = [Span(s.name, s.start_line, s.line if s.kind == "module" else s.end_line) for s in symbols]
    rows = [EntryRow(s.name, s.qualified_name, name_key(s.name), _priority(role, s), _pack(s)) for s in symbols]
    return _assemble_record(file.path, role, file.text, spans, rows, [])


def _priority(role: Role, symbol: Symbol | None = None) -> int:
    """Rank an entry among those of the same name, lowest first: by role, then by its kind and by having a body."""
    priority = role * NAME_RANKS_PER_ROLE
    if symbol:
        priority += weights.STEPS_DOWN.get(symbol.kind, 0)
    if symbol and symbol.declared_only:
        priority += weights.DECLARATION_STEPS_DOWN
    return priority


def _build_document_record(path: str, sections: list[Section]) -> FileRecord:
    role = role_of(path, document=True)
    spans, rows, last = [], [], 0
    for section in sections:
        first, last = last + 1, last + 1 + section.text.count("\n")
        name = section.title if section.opens else ""
        spans.append(Span(name, first, last))
        rows.append(EntryRow(name, "", name_key(name) if name else 0, _priority(role), _pack(section)))
    mentions = {(mention.name, number) for number, section in enumerate(sections) for mention in section.mentions}
    text = "\n".join(section.text for section in sections).encode(errors="replace")
    return _assemble_record(path, role, text, spans, rows, sorted(mentions))


def _assemble_record(
    path: str, role: Role, text: bytes, spans: Sequence[Span], rows: list[EntryRow], mentions: list[tuple[str, int]]
) -> FileRecord:
    if len(rows) >= MAX_CHUNKS // 2:
        raise Unreadable(f"{MAX_CHUNKS // 2:,} or more symbols or sections")
    inverted = invert(path, text, spans)
    return FileRecord(
        role, term_id(subject_of(path)), inverted.word_count, inverted.name_word_count, *inverted[:2], rows, mentions
    )
