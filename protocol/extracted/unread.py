"""Why a file is left out of search by design. Such files are counted, while one with a problem is named."""

BINARY = "not text"
EXCLUDED = "excluded by index.exclude"
GENERATED = "generated"
LOCK_FILE = "lock file"
DATA = "data, over index.max_data_kb"
DATA_ROWS = "its rows of data, though the rest is searched"
UNSUPPORTED = "a format that Postil cannot read"

BY_DESIGN = frozenset({BINARY, EXCLUDED, GENERATED, LOCK_FILE, DATA, DATA_ROWS, UNSUPPORTED})

MINIFIED = "minified code"
SECRET = "its name says that it holds secrets"
"""These two are by design as well, but the files are named, since a user should know what was taken for one."""


def is_searched(reason: str | None) -> bool:
    """Tell whether a file counts as indexed, given the reason that is stored with it."""
    return reason is None or reason == DATA_ROWS


def file_type(path: str) -> str:
    """Return what such files are counted by: the extension, such as `.png`, or else the whole name."""
    name = path.rpartition("/")[2]
    _, dot, extension = name.rpartition(".")
    return f".{extension.lower()}" if dot else name
