"""Bytes to text, whatever the editor that saved them."""

from postil.protocol.errors import Unreadable


def decode(data: bytes) -> str:
    """The file's text, with LF line ends and no byte order mark."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        from charset_normalizer import from_bytes

        match = from_bytes(data).best()
        text = "\0" if match is None else str(match)
    if "\0" in text:
        raise Unreadable("binary content")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
