"""A note's text as a small Markdown file for the user to edit: the title as a heading, then the body.

A rule has no title, so its file holds only the body.
"""

from postil.extractors.decoding import decode
from postil.protocol.errors import BadParams, Unreadable


def format_note_file(title: str | None, body: str) -> bytes:
    """Return the file's content, in UTF-8."""
    text = body if title is None else f"# {title}\n\n{body}"
    return text.encode() + b"\n"


def parse_note_file(data: bytes, encodings: tuple[str, ...], *, has_title: bool) -> tuple[str | None, str]:
    """Return the title and the body. The user's editor may have saved the file in any of `encodings`."""
    try:
        text = decode(data, encodings).strip()
    except Unreadable as error:
        raise BadParams(f"The edited file is not text: {error}.") from None
    if not has_title:
        return None, text
    title, _, body = text.partition("\n")
    return title.removeprefix("#").strip(), body.strip("\n")
