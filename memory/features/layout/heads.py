"""Reading the start of the few files that a map quotes."""

from postil.extractors.decoding import decode_as
from postil.memory.workspace.snapshot import Snapshot


def read_head(snapshot: Snapshot, path: str, max_chars: int) -> str | None:
    """Return the start of a file's text, or None if the file is missing or skipped.

    Only a file that is not UTF-8 has its encoding detected, since loading the detector would double a hook's time.
    """
    if not (source := snapshot.source_if_readable(path)):
        return None
    text = decode_as(source.data[: 4 * (max_chars + 1)], "utf-8")[:max_chars]
    return source.text[:max_chars] if "\ufffd" in text or b"\0" in source.data else text
