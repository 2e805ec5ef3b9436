"""Tells which symbols a write changed, and finds them again without a parser, from a hash of each line of the file."""

from collections.abc import Collection
from zlib import crc32

from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import content_hash, pack
from postil.protocol.extracted.entries import Symbol
from postil.protocol.patterns import lazy_pattern

_HASH_BYTES = 2
"""A collision can only hide a change."""
_MARK = lazy_pattern(r"([0-9]{1,10}):([1-9][0-9]{0,8}):\w+")
"""The hash of a symbol's first line, the number of its lines, and the hash of them all."""


def hash_lines(source: Source) -> bytes:
    """Return the packed hashes of a file's lines, from which its text cannot be read."""
    return pack([line_hash & 0xFFFF for line_hash in map(crc32, _split(source))], "H")


def find_changed_symbols(before: bytes, source: Source, symbols: list[Symbol]) -> dict[str, str]:
    """Return the innermost symbols whose lines are not among `before`, each with a mark for `find_marked_lines`."""
    now, lines = hash_lines(source), _split(source)
    changed = [
        symbol
        for symbol in symbols
        if now[(symbol.start_line - 1) * _HASH_BYTES : symbol.end_line * _HASH_BYTES] not in before
    ]
    owners = {symbol.qualified_name.rpartition(".")[0] for symbol in changed}
    return {
        symbol.qualified_name: _mark(text)
        for symbol in changed
        if symbol.qualified_name not in owners and (text := lines[symbol.start_line - 1 : symbol.end_line])
    }


def find_marked_lines(source: Source, marks: Collection[str]) -> dict[str, tuple[int, int]]:
    """Return, by mark, the first and last line of each marked symbol that the file still holds exactly as it was."""
    lines = _split(source)
    lengths: dict[int, set[int]] = {}
    for match in filter(None, map(_MARK.fullmatch, marks)):
        lengths.setdefault(int(match[1]), set()).add(int(match[2]))
    found = {}
    for start, line_hash in enumerate(map(crc32, lines)):
        if line_hash in lengths:
            for end in (start + length for length in lengths[line_hash]):
                if (mark := _mark(lines[start:end])) in marks and not _has_grown(lines, start, end):
                    found[mark] = (start + 1, end)
    return found


def _has_grown(lines: list[bytes], start: int, end: int) -> bool:
    """Whether an indented block goes on after the line at which it used to end."""
    following = next((line for line in lines[end:] if line), b"")
    return len(following) - len(following.lstrip()) > len(lines[start]) - len(lines[start].lstrip())


def _mark(lines: list[bytes]) -> str:
    digest = content_hash(b"\0".join(lines))
    return f"{crc32(lines[0])}:{len(lines)}:{digest:x}"


def _split(source: Source) -> list[bytes]:
    return list(map(bytes.rstrip, source.data.split(b"\n")))
