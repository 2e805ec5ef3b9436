"""Decoding pages and shared notes, which every hook reads again.

Loading the detector takes longer than all the rest of a hook. So a hook saves the encoding that it detected for a
content, and later hooks load the detector only for a file that has changed.
"""

from xxhash import xxh3_128_digest

from postil.extractors.decoding import decode, decode_as, detect_encoding
from postil.store.detected_encodings import DetectedEncodings


class Decoder:
    """Gives the same text as `decode`, and uses the saved encodings if it is given any."""

    def __init__(self, saved: DetectedEncodings | None = None) -> None:
        self._saved = saved

    def decode(self, data: bytes, encodings: tuple[str, ...]) -> str:
        """Return the text of `data`. Raise `Unreadable` for binary data."""
        if self._saved is None:
            return decode(data, encodings)
        digest = xxh3_128_digest(f"{encodings}\0".encode() + data)
        if (encoding := self._saved.get(digest)) is None:
            encoding = detect_encoding(data, encodings)
            self._saved.put(digest, encoding)
        return decode_as(data, encoding)

    def close(self) -> None:
        """Close the file of saved encodings."""
        if self._saved:
            self._saved.close()
