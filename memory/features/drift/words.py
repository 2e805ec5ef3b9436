"""The words that code is made of. No file is parsed for this, so it is quick enough for a whole project."""

import codecs
import re
from collections.abc import Iterable
from contextlib import suppress

from postil.extractors.code.languages import language_of
from postil.extractors.code.syntax import blank
from postil.extractors.decoding import decode
from postil.memory.workspace.files import WorkTree
from postil.protocol.errors import Unreadable

_SIGNS_TO_SPACES = bytes(byte if bytes([byte]).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
_WRITING = re.compile(r"(?i)\.(adoc|asciidoc|org|textile|tex|pot?|patch|diff|log)$")
_SETTINGS = re.compile(r"(?i)\.(ya?ml|toml|cfg|ini)$|(^|/)(makefile|dockerfile)$")
_HASH_COMMENT = re.compile(rb"^[ \t]*+#.*", re.MULTILINE)
# Tags that define a name, and strings that hold code.
_DEFINES = re.compile(rb"@(?:typedef|callback|method|property)\b|\A//(?:export|sys|go:)|\$[({]|#\{")


def word(name: str) -> re.Pattern[str]:
    return re.compile(rf"\b{re.escape(name)}\b", re.ASCII)


def code_of(path: str, data: bytes) -> bytes:
    """With comments and sentences in strings blanked. A string of one word may be a name that is looked up."""
    if not (language := language_of(path, data)):
        return b"" if _WRITING.search(path) else _HASH_COMMENT.sub(b"", data) if _SETTINGS.search(path) else data
    return language.syntax.literals.sub(_unless_prose, data)


def _unless_prose(found: re.Match[bytes]) -> bytes:
    literal = found[0]
    is_prose = b" " in literal or b"\n" in literal or literal.startswith((b"//", b"/*", b"#"))
    if not is_prose or found.string.startswith(b".split(", found.end()) or _DEFINES.search(literal):
        return literal
    return blank(literal)


def words_in(data: bytes) -> set[bytes]:
    """Only ASCII counts, so that a name is found in any narrow encoding and between Chinese characters."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        with suppress(Unreadable):
            data = decode(data).encode(errors="replace")
    return set() if b"\0\0" in data[:4096] else set(data.translate(_SIGNS_TO_SPACES).split())


def words_of_files(work_tree: WorkTree, paths: Iterable[str], *, code_only: bool) -> set[bytes]:
    words: set[bytes] = set()
    for path in paths:
        with suppress(Unreadable):
            if work_tree.admit(path):
                data = work_tree.read(path)
                words |= words_in(code_of(path, data) if code_only and b"\0" not in data else data)
    return words
