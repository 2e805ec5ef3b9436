"""Tells which symbols a write changed, and finds them again without a parser, from a hash of each line of the file."""

from zlib import crc32

from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import content_hash, pack
from postil.protocol.extracted.entries import Symbol

_HASH_BYTES = 2
"""A collision can only hide a change."""


def hash_lines(source: Source) -> bytes:
    """Return the packed hashes of a file's lines, from which its text cannot be read."""
    return pack(map(_hash_line, _split(source)), "H")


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


def find_marked_lines(source: Source, marks: dict[str, str]) -> dict[str, tuple[int, int]]:
    """Return the first and last line of each marked symbol that the file still holds exactly as it was."""
    lines = _split(source)
    starts: dict[str, list[int]] = {}
    for start, line in enumerate(lines):
        starts.setdefault(str(_hash_line(line)), []).append(start)
    found = {}
    for name, mark in marks.items():
        first_hash, _, rest = mark.partition(":")
        count = rest.partition(":")[0]
        for start in starts.get(first_hash, []) if count.isdecimal() else []:
            end = start + int(count)
            if _mark(lines[start:end] or [b""]) == mark and not _has_grown(lines, start, end):
                found[name] = (start + 1, end)
    return found


def _has_grown(lines: list[bytes], start: int, end: int) -> bool:
    """Whether an indented block goes on after the line at which it used to end."""
    following = next((line for line in lines[end:] if line), b"")
    return len(following) - len(following.lstrip()) > len(lines[start]) - len(lines[start].lstrip())


def _mark(lines: list[bytes]) -> str:
    return f"{_hash_line(lines[0])}:{len(lines)}:{content_hash(bytes(1).join(lines)):x}"


def _hash_line(line: bytes) -> int:
    return crc32(line) & 0xFFFF


def _split(source: Source) -> list[bytes]:
    return [line.rstrip() for line in source.data.split(b"\n")]
