"""Turning a file's bytes into text. chardet picks the encoding, from Unicode and those in `index.encodings`."""

from typing import NamedTuple

from postil.protocol.errors import Unreadable
from postil.protocol.settings import DEFAULT_ENCODINGS

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")


class DecodedText(NamedTuple):
    """A file's text, and the encoding that it was read in."""

    text: str
    """It has LF line ends, no byte order mark, and a space for each NUL."""
    encoding: str
    """A Python codec that reads a byte order mark as U+FEFF, so that a file written back in it keeps its mark."""

    @property
    def legacy_encoding(self) -> str | None:
        """The encoding, or None if it is a UTF or the text is plain ASCII. Only a legacy encoding is a guess."""
        if self.encoding.startswith("utf-") or self.text.isascii():
            return None
        return self.encoding


def decode(data: bytes, encodings: tuple[str, ...] = DEFAULT_ENCODINGS) -> str:
    """Return the text of `data`, with LF line ends and no byte order mark. Raise `Unreadable` for binary data."""
    return decode_with_encoding(data, encodings).text


def decode_with_encoding(data: bytes, encodings: tuple[str, ...] = DEFAULT_ENCODINGS) -> DecodedText:
    """Decode `data` as `decode` does, and also return the encoding that was taken."""
    encoding = detect_encoding(data, encodings)
    return DecodedText(decode_as(data, encoding), encoding)


def decode_as(data: bytes, encoding: str) -> str:
    """Decode `data` as `decode` does, in an encoding that `detect_encoding` gave for it earlier."""
    text = data.decode(encoding, "replace").removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")


def detect_encoding(data: bytes, encodings: tuple[str, ...]) -> str:
    """Return the codec of `data`: a UTF, or one of `encodings`. Raise `Unreadable` for binary data."""
    # Imported on first use, because most hooks decode nothing.
    import chardet

    detected = chardet.detect(
        data,
        # By default it reads 200 kB, and would call a file ASCII whose first accent comes later.
        max_bytes=len(data) + 1,
        include_encodings=(*_UNICODE, *encodings),
        no_match_encoding="utf-8",
        prefer_superset=False,
        compat_names=False,
    )["encoding"]
    if detected is None:
        raise Unreadable("binary content")
    return _round_trip_codec(detected, data)


def _round_trip_codec(encoding: str, data: bytes) -> str:
    """Name the codec that writes the file back as it was. Python's `utf-16` would use this machine's byte order."""
    if encoding in ("utf-16", "utf-32"):
        return f"{encoding}-le" if data[0] == 0xFF else f"{encoding}-be"
    return "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding
