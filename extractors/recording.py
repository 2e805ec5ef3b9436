"""Building the record that the index stores for a file. This runs in a parser process."""

import re
from collections.abc import Sequence

import msgspec

from postil.extractors.code.languages import Language, language_of
from postil.extractors.decoding import decode_with_encoding
from postil.extractors.documents.formats import PLAIN_TEXT, document_format_of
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


def build_record(path: str, data: bytes, settings: IndexSettings, *, without_grammar: bool = False) -> FileRecord:
    """Build the record of a source file or a document. Raise `Unreadable` if the file cannot be indexed."""
    language = language_of(path, data)
    document_format = document_format_of(path) or PLAIN_TEXT
    if not language and document_format.is_binary:
        sections, problem = document_format.read_binary(data, settings)
        return msgspec.structs.replace(_build_document_record(path, sections), problem=problem)
    decoded = decode_with_encoding(data, settings.encodings)
    if language:
        source = prepare_source(decoded.text)
        record = _build_code_record(path, source, _find_symbols(language, source, without_grammar))
    else:
        from postil.extractors.documents.sections import split_into_sections

        record = _build_document_record(
            path, split_into_sections(document_format.name, decoded.text, settings.chunk_chars)
        )
    record.legacy_encoding = decoded.legacy_encoding
    return record


def prepare_source(text: str) -> bytes:
    """Encode source code as the UTF-8 that the parsers take. Raise `Unreadable` if it is minified."""
    source = text.encode(errors="replace")
    if _is_minified(source):
        raise Unreadable("minified code")
    return source


def _is_minified(source: bytes) -> bool:
    """Tell whether the source is mostly very long lines that are full of code, and not of one embedded string."""
    if len(source) < 200 * (source.count(b"\n") + 1):
        return False
    long_lines = b"\n".join(line for line in source.split(b"\n") if len(line) > 2000)
    if len(long_lines) <= len(source) / 2:
        return False
    sample = long_lines[:_MINIFIED_SAMPLE_BYTES]
    return sum(map(_STRING.sub(b"", sample).count, b";{(")) > len(sample) / 100


def _find_symbols(language: Language, source: bytes, without_grammar: bool) -> list[Symbol]:
    # Parsers are imported on first use, so that a process starts quickly and stays small.
    from postil.extractors.code.fallback import scan_symbols
    from postil.extractors.code.symbols import extract_symbols

    if without_grammar:
        return scan_symbols(language, source)
    return extract_symbols(language, source)


def _build_code_record(path: str, source: bytes, symbols: list[Symbol]) -> FileRecord:
    role = role_of(path, document=False)
    # A namespace's own lines are imports and braces: they should not make it a hit.
    spans = [Span(s.name, s.start_line, s.line if s.kind == "module" else s.end_line) for s in symbols]
    rows = [EntryRow(s.name, s.qualified_name, name_key(s.name), _priority(role, s), _pack(s)) for s in symbols]
    return _assemble_record(path, role, source, spans, rows, [])


def _priority(role: Role, symbol: Symbol | None = None) -> int:
    """Rank an entry among those of the same name, lowest first: by role, then by having a body, then by kind."""
    priority = role * 4
    if symbol and symbol.declared_only:
        priority += 2
    if symbol and symbol.kind in _MINOR_KINDS:
        priority += 1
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
