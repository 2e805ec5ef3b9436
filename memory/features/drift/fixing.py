"""Writing new names into a document, and changing no other byte of it."""

import os
import re
import shutil
import tempfile
from contextlib import suppress

from postil.memory.workspace.source import Source
from postil.protocol.drift import Drift

_ENCODINGS = (
    "utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252", "gb18030", "cp932", "euc_jp", "cp950",
    "cp949", "cp1251",
)  # fmt: skip
_LINE_END = re.compile(r"(\r\n|\r|\n)")


class NotFixed(Exception):
    """The message is the reason that users see."""


def fix(root: str, source: Source, drifts: list[Drift]) -> None:
    """`drifts` were found in `source`, do not overlap, and each has a replacement."""
    encoding, text = _as_stored(source)
    mark = "\ufeff" * text.startswith("\ufeff")
    parts = _LINE_END.split(text.removeprefix(mark))
    for drift in sorted(drifts, key=lambda drift: -drift.column):
        line = parts[at := 2 * (drift.line - 1)]
        parts[at] = f"{line[: drift.column]}{drift.replacement}{line[drift.column + len(drift.mention) :]}"
    try:
        _replace(os.path.join(root, source.path), source.data, (mark + "".join(parts)).encode(encoding))
    except UnicodeEncodeError:
        raise NotFixed(f"a new name cannot be written in {encoding}") from None
    except OSError as error:
        raise NotFixed(error.strerror) from None


def _as_stored(source: Source) -> tuple[str, str]:
    """The encoding that gives the text that was checked, and gives the same bytes back."""
    for encoding in _ENCODINGS:
        with suppress(UnicodeError):
            text = source.data.decode(encoding)
            if _LINE_END.sub("\n", text.removeprefix("\ufeff")) == source.text and text.encode(encoding) == source.data:
                return encoding, text
    raise NotFixed("its encoding is unclear")


def _replace(file: str, old: bytes, new: bytes) -> None:
    if not os.access(file, os.W_OK):
        raise NotFixed("it is read-only")
    descriptor, scratch = tempfile.mkstemp(prefix=".postil-", dir=os.path.dirname(file))
    try:
        with open(descriptor, "wb") as stream:
            stream.write(new)
            stream.flush()
            os.fsync(descriptor)
        shutil.copymode(file, scratch)
        with open(file, "rb") as present:
            if present.read() != old:
                raise NotFixed("it changed during the check")
        os.replace(scratch, file)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(scratch)
