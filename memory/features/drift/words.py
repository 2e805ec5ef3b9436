"""Splitting code into words. Nothing is parsed, so this is quick enough for a whole project.

Only ASCII letters, digits and underscores make a word, so a name is also found between Chinese characters.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec

from postil.extractors.code.languages import language_of
from postil.extractors.code.syntax import blank_out
from postil.extractors.decoding import decode
from postil.extractors.file_types import reason_never_read
from postil.extractors.text.bulk import is_minified
from postil.memory.workspace.snapshot import Snapshot
from postil.protocol.errors import Unreadable
from postil.protocol.extracted.unread import GENERATED

_NON_WORD_TO_SPACE = bytes(byte if bytes([byte]).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
_PROSE_FILE = re.compile(r"(?i)\.(adoc|asciidoc|org|textile|tex|pot?|patch|diff|log)$")
_CONFIG_FILE = re.compile(r"(?i)\.(ya?ml|toml|cfg|ini)$|(^|/)(makefile|dockerfile)$")
_HASH_COMMENT = re.compile(rb"^[ \t]*+#.*", re.MULTILINE)
_SCRIPT_START = re.compile(rb"(?=<script\b)")
_HOLDS_CODE = re.compile(rb"@(?:typedef|callback|method|property)\b|\A//(?:export|sys|go:)|\$[({]|#\{")
"""A tag that defines a name in a comment, or an interpolation in a string."""


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def read_words(snapshot: Snapshot, paths: Iterable[str], *, code_only: bool) -> set[bytes]:
    """Collect the words of these files. With `code_only`, comments and messages are left out.

    Bundles and source maps are skipped, since they keep an old name until somebody builds them again.
    """
    words: set[bytes] = set()
    for path, content in _read_files(snapshot, [path for path in paths if reason_never_read(path) != GENERATED]):
        data = to_ascii_compatible(path, content, snapshot.work_tree.settings.encodings)
        if language_of(path) and is_minified(data):
            continue
        words |= split_words(strip_prose(path, data) if code_only else data)
    return words


def _read_files(snapshot: Snapshot, paths: list[str]) -> Iterator[tuple[str, bytes]]:
    """Yield each readable file's path and content, past the snapshot's cache, which a whole project would flush."""
    for path in paths:
        with suppress(Unreadable):
            if snapshot.work_tree.admit(path):
                yield path, snapshot.work_tree.read(path)
    for source in snapshot.sparse.read(snapshot.sparse.paths.intersection(paths)):
        yield source.path, source.data


def to_ascii_compatible(path: str, data: bytes, encodings: tuple[str, ...]) -> bytes:
    """Return a file's content with each ASCII letter as one byte. A notebook gives its code; a binary file, nothing.

    A file without a NUL is like that already, and decoding every file would take several times as long as splitting it.
    """
    if is_notebook(path):
        return _read_notebook_code(data)
    if b"\0" not in data:
        return data
    try:
        return decode(data, encodings).encode(errors="replace")
    except Unreadable:
        return b""


def is_notebook(path: str) -> bool:
    """Tell whether a file is a Jupyter notebook."""
    return path.lower().endswith(".ipynb")


def _read_notebook_code(data: bytes) -> bytes:
    """Return the source of a notebook's code cells. An old name may linger in its outputs, which are left out."""
    try:
        cells = msgspec.json.decode(data, type=_Notebook).cells
    except (msgspec.DecodeError, UnicodeError):
        return data.replace(b'"', b" ").replace(b"\\n", b" ")  # As in a merge conflict. Any word in it may be code.
    return "\n".join("".join(cell.source) for cell in cells if cell.cell_type == "code").encode()


def split_words(data: bytes) -> set[bytes]:
    """Return the distinct words in ASCII-compatible text."""
    return set(data.translate(_NON_WORD_TO_SPACE).split())


def word_pattern(name: str) -> re.Pattern[str]:
    """Compile a pattern that matches `name` as a whole word."""
    return re.compile(rf"\b{re.escape(name)}\b", re.ASCII)


def strip_prose(path: str, data: bytes) -> bytes:
    """Blank a file's comments, and its strings of several words. A one-word string may be a name that is looked up."""
    if language := language_of(path, data):
        # A stray quote in a component's markup must not reach into its script.
        parts = _SCRIPT_START.split(data) if language.container else [data]
        return b"".join(language.syntax.literals.sub(_blank_if_prose, part) for part in parts)
    if _PROSE_FILE.search(path):
        return b""
    return _HASH_COMMENT.sub(b"", data) if _CONFIG_FILE.search(path) else data


def _blank_if_prose(match: re.Match[bytes]) -> bytes:
    literal = match[0]
    is_prose = b" " in literal or b"\n" in literal or literal.startswith((b"//", b"/*", b"#"))
    if not is_prose or match.string.startswith(b".split(", match.end()) or _HOLDS_CODE.search(literal):
        return literal
    return blank_out(literal)
