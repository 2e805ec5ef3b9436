"""Which files are read, judged by their names. `files.WorkTree.admit` adds what only the disk can tell."""

from postil.extractors.code.languages import language_of
from postil.extractors.documents.formats import document_format_of
from postil.protocol.patterns import lazy_pattern
from postil.protocol.text import well_formed

SECRET_FILE_REASON = "its name says that it holds secrets"
_SECRET_FILE = lazy_pattern(
    r"(?i)(^|/)(\.env(rc)?([.-][^/]*)?|[^/]*\.(env|pem|key|p12|pfx)(\.txt)?|"
    r"id_(rsa|dsa|ecdsa|ed25519)[^/.]*(\.(pub|txt))?"
    r"|\.?(secrets?|credentials?|passwords?|tokens?|api[_-]?keys?)(\.(txt|sh|bash|zsh))?|\.netrc|\.npmrc|\.pgpass)$"
)


def is_supported(path: str, data: bytes = b"") -> bool:
    """Whether this is code or a document, by its name or by how its `data` starts."""
    if path.startswith(".postil/"):  # Shared notes are found as notes, not as documents too.
        return False
    return language_of(path, data) is not None or document_format_of(path) is not None


def has_valid_name(path: str) -> bool:
    """Whether the path is valid UTF-8. No answer could cite one that is not."""
    return well_formed(path) == path


def is_secret(path: str) -> bool:
    """Whether the name says that the file holds credentials."""
    return _SECRET_FILE.search(path) is not None
