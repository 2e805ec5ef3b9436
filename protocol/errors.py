"""The errors that a caller can act on. Anything else that is raised is a bug of ours.

The docstring of each class that has a code is that code's entry in docs/methods.md.
"""

from typing import ClassVar


class PostilError(Exception):
    """A request that cannot be met. The message names the cause and says what to do next."""

    code: ClassVar[str]

    def __str__(self) -> str:
        return f"[{self.code}] {self.args[0]}"


class BadParams(PostilError):
    """A parameter is missing, unknown or of the wrong form."""

    code = "BAD_PARAMS"


class BadSettings(PostilError):
    """The settings file has a wrong key or value."""

    code = "BAD_SETTINGS"


class NoProject(PostilError):
    """The project's folder does not exist, or none was given."""

    code = "NO_PROJECT"


class RootTooWide(PostilError):
    """The home folder, the temp folder and a drive's root are never scanned."""

    code = "ROOT_TOO_WIDE"


class OutsideProject(PostilError):
    """The path leads out of the project."""

    code = "OUTSIDE_PROJECT"


class NotFound(PostilError):
    """No such file, note, page or task."""

    code = "NOT_FOUND"


class Forbidden(PostilError):
    """Only the user may do this, or only a top-level agent."""

    code = "FORBIDDEN"


class Conflict(PostilError):
    """The note or page has changed, or its state does not allow this."""

    code = "CONFLICT"


class SecretFound(PostilError):
    """The text contains what looks like a credential."""

    code = "SECRET"


class Unverified(PostilError):
    """A note cannot be `verified` unless it says how it was checked."""

    code = "UNVERIFIED"


class OverLimit(PostilError):
    """The request would exceed a limit."""

    code = "OVER_LIMIT"


class BadPagePath(PostilError):
    """The path does not name an ordinary file in the pages' folder."""

    code = "BAD_PAGE_PATH"


class NewerFormat(PostilError):
    """The notes were written by a newer Postil."""

    code = "NEWER_FORMAT"


class Cancelled(PostilError):
    """The caller cancelled the request."""

    code = "CANCELLED"


class Busy(PostilError):
    """Another process kept the database locked for too long."""

    code = "BUSY"


class StorageFailed(PostilError):
    """The disk is full, read-only or failing."""

    code = "STORAGE_FAILED"


class StoreDamaged(PostilError):
    """A database file cannot be read."""

    code = "STORE_DAMAGED"


class ImportFailed(PostilError):
    """The file or folder to import cannot be read."""

    code = "IMPORT_FAILED"


class LayerFailed(PostilError):
    """The model, endpoint or compiler behind an optional feature does not work."""

    code = "LAYER_FAILED"


class Unreadable(Exception):
    """A file's content cannot be indexed. The message is the reason that users see."""
