"""A note's text as a small Markdown file that someone edits. A rule has no title."""

from postil.extractors.decoding import decode
from postil.protocol.errors import BadParams, Unreadable


def to_file(title: str | None, body: str) -> bytes:
    return (body if title is None else f"# {title}\n\n{body}").encode() + b"\n"


def from_file(data: bytes, *, has_title: bool) -> tuple[str | None, str]:
    try:
        text = decode(data).strip()
    except Unreadable as error:
        raise BadParams(f"The edited file is not text: {error}.") from None
    if not has_title:
        return None, text
    title, _, body = text.partition("\n")
    return title.removeprefix("#").strip(), body.strip("\n")
