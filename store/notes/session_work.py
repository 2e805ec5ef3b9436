"""The part of a session's state from which its record is made. `session_state.py` has the rules for its fields."""

from msgspec import Struct

MAX_REQUEST_CHARS = 1200
_LATEST_REQUESTS = 3
_MAX_READ_FILES = 21
_MAX_VERSIONS = 40
_MAX_VERSION_BYTES = 48_000


class FileVersion(Struct, frozen=True, array_like=True):
    """A file as the session last saw or left it."""

    digest: int | None
    lines_before: bytes | None
    """The hashes of its lines before the session wrote it, if they are known."""
    is_written: bool = False


class SessionWork(Struct):
    """What is gathered for the session's record. Credentials in its texts are masked."""

    requests: list[str] = []
    """The first and the latest few."""
    has_new_request: bool = False
    """No like request has been looked for yet."""
    call_count: int = 0
    is_turn_active: bool = False
    """A tool was used in this turn."""
    versions: dict[str, FileVersion] = {}
    """By path, the latest last: the files that were seen in this turn."""
    read_lines: dict[str, tuple[int, int | None]] = {}
    """By path: the lines that were read since the last step."""
    reflog_size: int | None = None
    """The size of git's log of `HEAD` when the turn began, or the session last committed."""
    unsaved_paths: list[str] = []
    unsaved_commits: list[tuple[str, str, str]] = []
    """The id and subject of each, and the id of the commit that it amends."""
    has_record: bool = False

    def record_request(self, text: str) -> None:
        """Keep what the human has asked, when a turn starts."""
        self.has_new_request = True
        if text and text not in self.requests[-1:]:
            first, *later = *self.requests, text
            self.requests = [first, *later[-_LATEST_REQUESTS:]]

    def take_new_request(self) -> bool:
        """Return whether a request has come since this was last asked."""
        is_new, self.has_new_request = self.has_new_request, False
        return is_new

    def count_call(self) -> None:
        """Count a tool call, when it has run."""
        self.call_count += 1
        self.is_turn_active = True

    def keep_version(self, path: str, version: FileVersion) -> None:
        """Keep a file's version, when it is seen or written. The oldest go when there are too many."""
        versions = self.versions
        versions.pop(path, None)
        versions[path] = version
        while (
            len(versions) > _MAX_VERSIONS
            or sum(len(kept.lines_before or b"") for kept in versions.values()) > _MAX_VERSION_BYTES
        ):
            del versions[next(iter(versions))]

    def record_read(self, path: str, lines: tuple[int, int | None]) -> None:
        """Keep the lines for the next step, when the agent reads them."""
        self.read_lines = dict([*self.read_lines.items(), (path, lines)][-_MAX_READ_FILES:])

    def take_read_lines(self) -> dict[str, tuple[int, int | None]]:
        """Remove and return the lines that were read, when a step builds its message."""
        lines, self.read_lines = self.read_lines, {}
        return lines

    def record_write(self, path: str, limit: int) -> None:
        """Keep a path for the record, when the file is written. The latest `limit` are kept."""
        self.unsaved_paths = [*(other for other in self.unsaved_paths if other != path), path][-limit:]
        self.is_turn_active = True

    def record_commit(self, id: str, subject: str, amends: str) -> None:
        """Keep a commit for the record, when it is made."""
        self.unsaved_commits.append((id, subject, amends))

    def mark_reflog(self, size: int) -> None:
        """Record how far git's log goes, when no commit in it is still to be recorded."""
        self.reflog_size = size

    def record_saved(self) -> None:
        """Clear what was unsaved, once the record has it."""
        self.unsaved_paths, self.unsaved_commits, self.has_record = [], [], True

    def end_turn(self) -> None:
        """Forget the files' versions, since the user may edit them now."""
        self.versions, self.is_turn_active = {}, False
