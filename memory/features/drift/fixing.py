"""Writing new names into a document, and changing no other byte of it."""

import re
from contextlib import suppress

from postil.extractors.decoding import decode_with_encoding
from postil.memory.workspace.files import WorkTree
from postil.memory.workspace.source import Source
from postil.protocol.drift import Drift
from postil.protocol.errors import PostilError

_BYTE_ORDER_MARK = "\ufeff"
_LINE_END = re.compile(r"(\r\n|\r|\n)")


class NotFixed(Exception):
    """A document was left as it was. The message is the reason that users see."""


def apply_fixes(work_tree: WorkTree, source: Source, drifts: list[Drift]) -> bytes:
    """Replace stale mentions in a file, and return what was written. Raise `NotFixed` if that cannot be done.

    The file keeps its encoding, byte order mark and line ends. `drifts` were found in `source`, do not overlap, and
    each has a replacement.
    """
    text, encoding = _decode_losslessly(source)
    mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
    lines_and_ends = _LINE_END.split(text.removeprefix(mark))
    # From right to left, so that the columns of the remaining fixes stay true.
    for drift in sorted(drifts, key=lambda drift: -drift.column):
        index = 2 * (drift.line - 1)
        line = lines_and_ends[index]
        lines_and_ends[index] = f"{line[: drift.column]}{drift.replacement}{line[drift.column + len(drift.mention) :]}"
    try:
        data = (mark + "".join(lines_and_ends)).encode(encoding)
        work_tree.replace(source.path, source.data, data)
    except UnicodeEncodeError:
        raise NotFixed(f"a new name cannot be written in {encoding}") from None
    except PostilError as error:
        raise NotFixed(error.args[0].removesuffix(".")) from None
    return data


def _decode_losslessly(source: Source) -> tuple[str, str]:
    """Return a file's exact text and its encoding. Raise `NotFixed` if encoding that text gives other bytes."""
    encoding = decode_with_encoding(source.data, source.encodings).encoding
    with suppress(UnicodeError):
        text = source.data.decode(encoding)
        if text.encode(encoding) == source.data:
            return text, encoding
    raise NotFixed("its encoding is unclear")
