"""Bytes to text, whatever the editor that saved them."""

import codecs
import re
from contextlib import suppress

from postil.protocol.errors import Unreadable
from postil.protocol.patterns import lazy_pattern

_SNIFFED_BYTES = 8192
# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_CONTROL = lazy_pattern("[\0-\x06\x0e-\x19\x1c-\x1f]")

_ENOUGH_FOR_STATISTICS = 200
_ASCII = bytes(range(128))
_LATIN = "À-ÖØ-öø-ÿŒœ"
_ACCENTED_WORD_PART = (
    rf"(?<=[A-Za-z])(?:[ß-ÿœ]{{1,3}}|[{_LATIN}]{{2}})|[{_LATIN}][ß-ÿ]?(?=[a-z])|[{_LATIN}]{{2}}(?=[A-Z])"
)
_WESTERN_SIGN = "[‘’“”„–—…•€£¥©®™°±²³´µ·«»¿¡§¼½¾×÷ºª\xa0]"
_MISREAD = "[ÂÃ][\xa0-\xbf]|â€|[£¡¼½¾][\xa1-\xff](?![a-z])"  # How UTF-8 and Chinese look in cp1252.
# Text in a one-byte encoding: accents stand within Latin words, and Cyrillic words stand apart from them.
_USUAL_WORDS = {
    "cp1252": (
        rf"(?<![^\0-\x7f])(?!{_MISREAD})"
        rf"{_WESTERN_SIGN}?(?:{_ACCENTED_WORD_PART}|[{_LATIN}])?{_WESTERN_SIGN}?(?![^\0-\x7f])"
    ),
    "cp1251": r"(?<!\w)[А-ЯЁа-яё][а-яё]*+(?!\w)",
}
# Each standard sets its punctuation, kana and everyday characters apart from the rare ones.
_USUAL_CODES = {
    "gb18030": rb"[\xa1\xa3\xb0-\xd7][\xa1-\xfe]",
    "cp932": rb"[\x81-\x83\x88-\x98].",
    "euc_jp": rb"[\xa1\xa3-\xa5\xb0-\xcf].",
    "cp950": rb"[\xa1\xa4-\xc6].",
    "cp949": rb"[\xa1\xb0-\xc8][\xa1-\xfe]",
}
# Where two read equally well, the earlier wins.
_CANDIDATES = ("utf-8", "cp1252", *_USUAL_CODES, "cp1251")


def decode(data: bytes) -> str:
    """The file's text, with LF line ends and no byte order mark. Raises `Unreadable` for binary data."""
    text = _decode(data)
    head = text[:_SNIFFED_BYTES]
    if not _zeros_are_stray(text.count("\0"), len(text)) or len(_CONTROL.findall(head)) > 1 + len(head) // 25:
        raise Unreadable("binary content")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")


def _decode(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    zeros = data.count(0)
    if _zeros_are_stray(zeros, len(data)):
        with suppress(UnicodeDecodeError):
            return data.decode()
    return data.decode(_wide_encoding(data[:_SNIFFED_BYTES]) if zeros else _narrow_encoding(data), "replace")


def _zeros_are_stray(zeros: int, size: int) -> bool:
    """Text may hold a few zero bytes, in a string literal or from a bad paste."""
    return zeros <= min(size // 32, 8)


def _wide_encoding(head: bytes) -> str:
    """The form of UTF-16 or UTF-32 in which the zero bytes are halves of ASCII characters."""
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(head)
        except UnicodeDecodeError:
            continue
        mostly_ascii = 2 * len(text.encode("ascii", "ignore")) > len(text)
        # Chinese has little ASCII but its line ends, which any other reading pairs with a neighbouring byte.
        keeps_line_ends = 4 * text.count("\n") > head.count(b"\n") and "".join(text.split()).isprintable()
        if mostly_ascii or keeps_line_ends:
            return encoding
    raise Unreadable("binary content")


def _narrow_encoding(data: bytes) -> str:
    """The encoding in which the bytes that are not ASCII look most like writing.

    charset-normalizer misreads most files whose only evidence is a short comment, so it gets the last word only
    where there is much text and no common encoding reads it well.
    """
    # Long runs of ASCII say nothing about the encoding; only their ends, which touch other letters, are kept.
    sample = re.sub(rb"([\0-\x7f]{16})[\0-\x7f]+([\0-\x7f]{16})", rb"\1 \2", data)[:_SNIFFED_BYTES]
    shares = {encoding: _usual_share(sample, encoding) for encoding in _CANDIDATES}
    best = max(shares, key=shares.__getitem__)
    if shares["utf-8"] >= 0.8:
        return "utf-8"
    if shares["cp949"] == shares[best] and _is_korean(sample.decode("cp949", "replace")):
        return "cp949"
    if shares[best] < 0.8 and len(sample.translate(None, _ASCII)) >= _ENOUGH_FOR_STATISTICS:
        from charset_normalizer import from_bytes

        if match := from_bytes(sample).best():
            return match.encoding
    return best if shares[best] else "cp1252"


def _is_korean(text: str) -> bool:
    """Hangul shares its codes with everyday Chinese, but Korean's commonest syllables fall on rarer characters."""
    common = len(re.findall("[이다는을를에의하고가합니습스트리로음없]", text))
    return common > 1 and 6 * common >= len(re.findall("[가-힣]", text))


def _usual_share(sample: bytes, encoding: str) -> float:
    """How much of what is not ASCII is, in this encoding, what people usually write."""
    text = sample.decode(encoding, "replace")
    foreign = [character for character in text if character > "\x7f"]
    if encoding == "utf-8":
        return 1 - text.count("\ufffd") / len(sample.translate(None, _ASCII))
    if encoding in _USUAL_WORDS:
        return sum(map(len, re.findall(_USUAL_WORDS[encoding], text))) / len(foreign)
    usual_code = re.compile(_USUAL_CODES[encoding])
    usual = sum(1 for character in foreign if usual_code.fullmatch(character.encode(encoding, "replace")))
    invalid = text.count("\ufffd")
    rare = len(foreign) - usual - invalid
    return max(usual + rare / 3 - invalid, 0) / max(len(foreign), 1)
