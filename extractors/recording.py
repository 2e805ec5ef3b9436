"""A file's bytes as the record that the index stores. This runs in a parser process."""

import re
from collections.abc import Sequence

import msgspec

from postil.extractors.code.languages import Language, language_of
from postil.extractors.decoding import decode_with_encoding
from postil.extractors.documents.formats import format_of
from postil.protocol.errors import Unreadable
from postil.protocol.extracted.entries import Section, Symbol
from postil.protocol.extracted.records import EntryRow, FileRecord, Role
from postil.protocol.settings import IndexSettings
from postil.ranking.index.inversion import Span, invert
from postil.ranking.index.packing import MAX_CHUNKS
from postil.ranking.index.roles import role_of, subject_of
from postil.ranking.words import name_key, term_id

_MINIFIED_SAMPLE_BYTES = 1 << 20
_MINOR_KINDS = {"constructor", "property", "variable", "module"}
_STRING = re.compile(rb"""(["'`])(?:\\.|(?!\1).)*+\1?""")
_pack = msgspec.msgpack.Encoder().encode


def record_of(path: str, data: bytes, settings: IndexSettings, *, without_grammar: bool = False) -> FileRecord:
    language, document_format = language_of(path, data), format_of(path) or "text"
    if not language and document_format == "pdf":
        from postil.extractors.documents.pdf import pdf_sections

        return _document_record(path, pdf_sections(data, settings.chunk_chars, settings.max_pdf_pages))
    decoded = decode_with_encoding(data, settings.encodings)
    if language:
        source = source_of(decoded.text)
        record = _code_record(path, source, _symbols(language, source, without_grammar))
    else:
        from postil.extractors.documents.sections import text_sections

        record = _document_record(path, text_sections(document_format, decoded.text, settings.chunk_chars))
    record.legacy_encoding = decoded.legacy_encoding
    return record


def source_of(text: str) -> bytes:
    source = text.encode(errors="replace")
    if _is_minified(source):
        raise Unreadable("minified code")
    return source


def _is_minified(source: bytes) -> bool:
    """Mostly very long lines, and those full of code rather than of one embedded string."""
    if len(source) < 200 * (source.count(b"\n") + 1):
        return False
    long_lines = b"\n".join(line for line in source.split(b"\n") if len(line) > 2000)
    if len(long_lines) <= len(source) / 2:
        return False
    sample = long_lines[:_MINIFIED_SAMPLE_BYTES]
    return sum(map(_STRING.sub(b"", sample).count, b";{(")) > len(sample) / 100


# Each format's libraries are imported on first use, so that a process starts quickly and stays small.
def _symbols(language: Language, source: bytes, without_grammar: bool) -> list[Symbol]:
    from postil.extractors.code.fallback import scan_symbols
    from postil.extractors.code.symbols import extract_symbols

    return (scan_symbols if without_grammar else extract_symbols)(language, source)


def _code_record(path: str, source: bytes, symbols: list[Symbol]) -> FileRecord:
    role = role_of(path, document=False)
    # A namespace's own lines are imports and braces: they should not make it a hit.
    spans = [Span(s.name, s.start_line, s.line if s.kind == "module" else s.end_line) for s in symbols]
    rows = [EntryRow(s.name, s.qualified_name, name_key(s.name), _standing(s, role), _pack(s)) for s in symbols]
    return _record(path, role, source, spans, rows, [])


def _standing(symbol: Symbol, role: Role) -> int:
    return role * 4 + symbol.declared_only * 2 + (symbol.kind in _MINOR_KINDS)


def _document_record(path: str, sections: list[Section]) -> FileRecord:
    role = role_of(path, document=True)
    spans, rows, last = [], [], 0
    for section in sections:
        first, last = last + 1, last + 1 + section.text.count("\n")
        name = section.title if section.opens else ""
        spans.append(Span(name, first, last))
        rows.append(EntryRow(name, "", name_key(name) if name else 0, role * 4, _pack(section)))
    mentions = {(mention.name, number) for number, section in enumerate(sections) for mention in section.mentions}
    text = "\n".join(section.text for section in sections).encode(errors="replace")
    return _record(path, role, text, spans, rows, sorted(mentions))


def _record(
    path: str, role: Role, text: bytes, spans: Sequence[Span], rows: list[EntryRow], mentions: list[tuple[str, int]]
) -> FileRecord:
    if len(rows) >= MAX_CHUNKS // 2:
        raise Unreadable(f"{MAX_CHUNKS // 2:,} or more symbols or sections")
    inverted = invert(path, text, spans)
    return FileRecord(
        role, term_id(subject_of(path)), inverted.word_count, inverted.name_word_count, *inverted[:2], rows, mentions
    )
