"""Turning a file's text into what is searched and what is parsed, and reading its symbols from the latter.

The index and the anchors both come through here, so they agree on every symbol and its lines.
"""

from collections.abc import Iterable
from typing import NamedTuple

from postil.extractors.code.languages import Language, language_of
from postil.extractors.declarative.formats import DeclarativeFormat, declarative_format_of
from postil.extractors.text import bulk
from postil.extractors.text.credentials import mask_credentials
from postil.protocol.errors import Unreadable
from postil.protocol.extracted import unread
from postil.protocol.extracted.entries import Symbol
from postil.protocol.extracted.records import Role
from postil.ranking.index.roles import role_of


class Prepared(NamedTuple):
    """A file that is ready for its parser and for the index."""

    path: str
    text: bytes
    """What is searched and may be shown, as UTF-8. Its lines are the file's."""
    code: bytes
    """What is parsed."""
    language: Language | None = None
    file_lines: list[int] | None = None
    """For each line of `code`, its line in the file. None where they are the same."""
    cell_lines: tuple[int, ...] = ()
    """In a notebook, the first line of each cell."""
    left_out: str | None = None
    """Which part of the file is not in `text`, if any."""


def prepare(path: str, text: str, *, masks_code: bool) -> Prepared:
    """Prepare a decoded file. Raise `Unreadable` if it is minified code or a damaged notebook.

    Anchors have always hashed source code with its credentials, so they pass `masks_code=False`.
    """
    source = _encode(text)
    language = language_of(path, source)
    if language is None:
        return _prepare_other_text(path, text)
    if language.container == "notebook":
        return _prepare_notebook(path, source)
    if bulk.is_minified(source):
        raise Unreadable(unread.MINIFIED)
    if language.container:
        from postil.extractors.text.components import extract_scripts

        source = _encode(mask_credentials(path, bulk.drop_blobs(text)))
        language, code = extract_scripts(language, source)
        return Prepared(path, source, code, language)
    if masks_code and (masked := mask_credentials(path, text)) != text:
        source = _encode(masked)
    return Prepared(path, source, source, language)


def find_symbols(file: Prepared, *, without_grammar: bool) -> list[Symbol]:
    """Find a file's symbols. Parsers are imported on first use, so that a process starts quickly and stays small."""
    if file.language:
        from postil.extractors.code.fallback import scan_symbols
        from postil.extractors.code.symbols import extract_symbols

        symbols = (scan_symbols if without_grammar else extract_symbols)(file.language, file.code)
        _move_to_file_lines(file, symbols)
        return symbols
    if not without_grammar and (declarative_format := _format_with_symbols(file.path)):
        from postil.extractors.declarative import symbols as declarative

        return declarative.extract_symbols(declarative_format, file.path, file.code)
    return []


def tokenize(file: Prepared) -> list[tuple[Symbol, list[str]]]:
    """List the symbols that `find_symbols` gives, each with its tokens."""
    if file.language:
        from postil.extractors.code.tokens import tokenize_symbols

        outline = tokenize_symbols(file.language, file.code)
        _move_to_file_lines(file, (symbol for symbol, _ in outline))
        return outline
    if declarative_format := _format_with_symbols(file.path):
        from postil.extractors.declarative import symbols as declarative

        return declarative.tokenize_symbols(declarative_format, file.path, file.code)
    return []


def _format_with_symbols(path: str) -> DeclarativeFormat | None:
    """Return a file's declarative format, unless it is a test's JSON fixture. Nobody looks up the keys of those."""
    name = path.rpartition("/")[2]
    is_fixture = name.endswith(".json") and name != "package.json" and role_of(path, document=False) is Role.TEST
    return None if is_fixture else declarative_format_of(path)


def _prepare_other_text(path: str, text: str) -> Prepared:
    kept = bulk.drop_sql_rows(text) if bulk.is_sql(path) else text
    source = _encode(mask_credentials(path, bulk.drop_blobs(kept)))
    return Prepared(path, source, source, left_out=unread.DATA_ROWS if len(kept) < len(text) else None)


def _prepare_notebook(path: str, source: bytes) -> Prepared:
    """Search the cells' own text where the file has it as JSON, and parse the code cells as one program."""
    from postil.extractors.text.notebooks import read_notebook

    extension, lines = read_notebook(source)
    masked = mask_credentials(path, bulk.drop_blobs("\n".join(line.text for line in lines))).split("\n")
    shown: list[list[str]] = [[] for _ in range(lines[-1].file_line if lines else 0)]
    cell_lines: list[int] = []
    for line, text in zip(lines, masked, strict=False):
        shown[line.file_line - 1].append(text)
        cell_lines += [line.file_line] * (line.cell - len(cell_lines))
    code = "\n".join(text if line.is_code else "" for line, text in zip(lines, masked, strict=False))
    file_lines = [line.file_line for line in lines]
    searched = "\n".join(map(" ".join, shown))
    return Prepared(path, _encode(searched), _encode(code), language_of(extension), file_lines, tuple(cell_lines))


def _move_to_file_lines(file: Prepared, symbols: Iterable[Symbol]) -> None:
    if lines := file.file_lines:
        for symbol in symbols:
            symbol.line, symbol.start_line = lines[symbol.line - 1], lines[symbol.start_line - 1]
            symbol.end_line = lines[symbol.end_line - 1]


def _encode(text: str) -> bytes:
    return text.encode(errors="replace")
