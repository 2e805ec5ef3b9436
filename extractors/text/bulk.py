"""Telling what a program wrote in bulk from what a person typed. Bulk would drown answers and swell the index."""

import re

from postil.protocol.extracted.records import Role
from postil.ranking.index.roles import role_of

_DATA_FILE = re.compile(
    r"(?i)\.([cpt]sv|jsonl|ndjson|geojson|log(\.[\d-]+)?|out|dat|dump|har|snap|patch|diff|eml|arff|fasta)$"
)
_SETTINGS_OR_DATA = re.compile(r"(?i)\.(json|ya?ml|xml|toml|plist)$")
_MAX_HANDWRITTEN_FACTOR = 32
"""No settings file or template is taken as written by hand if it is this many times `index.max_data_kb`."""
_MAX_DIGIT_SHARE = 0.3
_MAX_DIGIT_SHARE_IN_SETTINGS = 0.08
_LIST_OF_RECORDS = re.compile(rb"\s*+\[\s*+\{")
_LONG_LINE_BYTES = 2000
_SAMPLE_BYTES = 1 << 20
_STRING = re.compile(rb"""(["'`])(?:\\.|(?!\1).)*+\1?""")
_GENERATED = re.compile(r"(?i)@generated|do not (edit|modify)|auto-?generated|(automatically|code) generated")
_BLOB = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{200,}+")

_KEPT_ROWS = 3
_MAX_ROW_CHARS = 500
_MIN_ROWS_CHARS = 8000
# A statement's end is told by its lines, since dialects differ on what ends a string and on the need for a semicolon.
_NEXT_STATEMENT = r"[ \t]*+(?:--|/\*|(?:insert|replace|create|alter|drop|update|delete|select|set|go|end)\b)"
_STATEMENT_REST = rf"(?:[^\n]*+(?<!;)\n(?!{_NEXT_STATEMENT}))*+[^\n]*+"
_ROWS = re.compile(
    r"(?ims)^[ \t]*+(?:insert|replace)\s++(?:ignore\s++)?(?:into\s++)?(?P<table>[^\s(]++)\s*+(?:\([^()]*+\)\s*+)?"
    rf"values\b{_STATEMENT_REST}|^copy (?P<copied>\S++)[^\n]* from stdin;$.*?(?:^\\\.$|\Z)"
)


def is_data(path: str, data: bytes, max_bytes: int) -> bool:
    """Tell whether a file that is not code is a dump: large, and by its type, its place or its content only data."""
    if len(data) <= max_bytes:
        return False
    if len(data) > _MAX_HANDWRITTEN_FACTOR * max_bytes or _DATA_FILE.search(path):
        return True
    if not _SETTINGS_OR_DATA.search(path):
        if b";base64," in data:  # A page or a style is no dump for holding a picture or a font.
            data = drop_blobs(data.decode("latin-1")).encode(errors="replace")
        return bool(_long_lines(data)) or is_mostly_numbers(data, max_bytes)
    if _long_lines(data) or _LIST_OF_RECORDS.match(data) or role_of(path, document=False) is Role.TEST:
        return True
    return _digit_share(data) > _MAX_DIGIT_SHARE_IN_SETTINGS


def is_mostly_numbers(data: bytes, max_bytes: int) -> bool:
    """Tell whether a text is large, and has more digits than anything that a person types."""
    return len(data) > max_bytes and _digit_share(data) > _MAX_DIGIT_SHARE


def is_sql(path: str) -> bool:
    """Tell whether a file may be a database's dump, whose schema is worth reading however many rows it has."""
    return path.lower().endswith(".sql")


def is_minified(source: bytes) -> bool:
    """Tell whether the source is mostly very long lines that are full of code, and not of one embedded string."""
    sample = _long_lines(source)[:_SAMPLE_BYTES]
    return sum(map(_STRING.sub(b"", sample).count, b";{(")) > len(sample) / 100


def says_generated(text: str) -> bool:
    """Tell whether a file's first lines say that a program wrote it."""
    return bool(_GENERATED.search("\n".join(text[:1000].split("\n")[:5])))


def drop_blobs(text: str) -> str:
    """Cut out embedded Base64, whose pieces would be indexed as thousands of words."""
    return _BLOB.sub("…", text)


def drop_sql_rows(text: str) -> str:
    """Blank all but the first rows that a SQL dump gives each table. The lines stay, and so does a short seed file."""
    if sum(len(rows[0]) for rows in _ROWS.finditer(text)) < _MIN_ROWS_CHARS:
        return text
    kept: dict[str, int] = {}

    def shorten(rows: re.Match[str]) -> str:
        table, first_line = rows["table"] or rows["copied"], rows[0].partition("\n")[0]
        kept[table] = kept.get(table, 0) + 1
        if kept[table] > _KEPT_ROWS:
            return "\n" * rows[0].count("\n")
        if len(rows[0]) <= _MAX_ROW_CHARS:
            return rows[0]
        head = re.split(r"(?i)\bvalues\b", first_line[:_MAX_ROW_CHARS])[0]
        return f"{head}…" + "\n" * rows[0].count("\n")

    return _ROWS.sub(shorten, text)


def _digit_share(data: bytes) -> float:
    visible = data.translate(None, b" \t\r\n\0")
    return 1 - len(visible.translate(None, b"0123456789")) / len(visible) if visible else 0


def _long_lines(data: bytes) -> bytes:
    """Return the very long lines if they are most of the file, and otherwise nothing."""
    if len(data) < 200 * (data.count(b"\n") + 1):
        return b""
    long_lines = b"\n".join(line for line in data.split(b"\n") if len(line) > _LONG_LINE_BYTES)
    return long_lines if len(long_lines) > len(data) / 2 else b""
