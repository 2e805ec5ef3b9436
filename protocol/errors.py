"""Failures that a caller can act on. Anything else that is raised is a bug of ours."""

from typing import ClassVar


class Refusal(Exception):
    """A request that cannot be met. The message names the cause and says what to do next."""

    code: ClassVar[str]

    def __str__(self) -> str:
        return f"[{self.code}] {self.args[0]}"


class BadParams(Refusal):
    """A parameter is missing, unknown or of the wrong form."""

    code = "BAD_PARAMS"


class BadSettings(Refusal):
    """The settings file has a wrong key or value."""

    code = "BAD_SETTINGS"


class NoProject(Refusal):
    """The root does not exist, or none was given."""

    code = "NO_PROJECT"


class RootTooWide(Refusal):
    """The home folder, the temp folder and a drive's root are never scanned."""

    code = "ROOT_TOO_WIDE"


class OutsideProject(Refusal):
    """The path leads out of the project."""

    code = "OUTSIDE_PROJECT"


class NotFound(Refusal):
    """No such file, note, page or task."""

    code = "NOT_FOUND"


class Forbidden(Refusal):
    """Only the user may do this, or only a top-level agent."""

    code = "FORBIDDEN"


class Conflict(Refusal):
    """The note or page is not in the state that the request assumes."""

    code = "CONFLICT"


class SecretFound(Refusal):
    """The text holds what looks like a credential."""

    code = "SECRET"


class Unverified(Refusal):
    """A note cannot be `verified` without its verification."""

    code = "UNVERIFIED"


class OverLimit(Refusal):
    """A stated limit would be passed."""

    code = "OVER_LIMIT"


class BadPagePath(Refusal):
    """The path is not that of a plain file inside the pages' folder."""

    code = "BAD_PAGE_PATH"


class NewerFormat(Refusal):
    """The notes were written by a newer Postil."""

    code = "NEWER_FORMAT"


class Cancelled(Refusal):
    """The caller cancelled the request."""

    code = "CANCELLED"


class Busy(Refusal):
    """Another process held the store for too long."""

    code = "BUSY"


class StorageFailed(Refusal):
    """The disk is full, read-only or failing."""

    code = "STORAGE_FAILED"


class StoreDamaged(Refusal):
    """A database file cannot be read."""

    code = "STORE_DAMAGED"


class ImportFailed(Refusal):
    """The one source named for an import cannot be read."""

    code = "IMPORT_FAILED"


class LayerFailed(Refusal):
    """The model, endpoint or compiler behind an optional layer does not work."""

    code = "LAYER_FAILED"


class Unreadable(Exception):
    """A file's content cannot be indexed. The message is the reason that users see."""
