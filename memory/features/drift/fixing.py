"""Writing new names into a document, and changing no other byte of it."""

import re
from contextlib import suppress

from postil.memory.workspace.files import WorkTree
from postil.memory.workspace.source import Source
from postil.protocol.drift import Drift
from postil.protocol.errors import PostilError

_ENCODINGS = (
    "utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252", "gb18030", "cp932", "euc_jp", "cp950",
    "cp949", "cp1251",
)  # fmt: skip
_LINE_END = re.compile(r"(\r\n|\r|\n)")


class NotFixed(Exception):
    """The message is the reason that users see."""


def fix(work_tree: WorkTree, source: Source, drifts: list[Drift]) -> None:
    """`drifts` were found in `source`, do not overlap, and each has a replacement."""
    encoding, text = _as_stored(source)
    mark = "\ufeff" * text.startswith("\ufeff")
    parts = _LINE_END.split(text.removeprefix(mark))
    for drift in sorted(drifts, key=lambda drift: -drift.column):
        line = parts[at := 2 * (drift.line - 1)]
        parts[at] = f"{line[: drift.column]}{drift.replacement}{line[drift.column + len(drift.mention) :]}"
    try:
        work_tree.replace(source.path, source.data, (mark + "".join(parts)).encode(encoding))
    except UnicodeEncodeError:
        raise NotFixed(f"a new name cannot be written in {encoding}") from None
    except PostilError as error:
        raise NotFixed(error.args[0].removesuffix(".")) from None


def _as_stored(source: Source) -> tuple[str, str]:
    """The encoding that gives the text that was checked, and gives the same bytes back."""
    for encoding in _ENCODINGS:
        with suppress(UnicodeError):
            text = source.data.decode(encoding)
            if _LINE_END.sub("\n", text.removeprefix("\ufeff")) == source.text and text.encode(encoding) == source.data:
                return encoding, text
    raise NotFixed("its encoding is unclear")
