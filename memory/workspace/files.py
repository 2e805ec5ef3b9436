"""A project's files on the disk: which are admitted, their content, and whether they have changed."""

import os
import stat
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import msgspec
from xxhash import xxh3_64_intdigest

from postil.extractors.code.languages import SHEBANG_BYTES, may_be_script
from postil.extractors.file_types import has_symbols, reason_never_read
from postil.memory.workspace.file_filter import has_valid_name, is_postils_own, is_secret
from postil.memory.workspace.ignore_rules import matches_patterns
from postil.memory.workspace.letter_case import Speller
from postil.memory.workspace.roots import relative_to
from postil.protocol.errors import Conflict, Unreadable
from postil.protocol.extracted import unread
from postil.protocol.settings import IndexSettings
from postil.store.files import is_link, is_link_status, replace_file, stamp_of

_OPEN_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_BINARY", "O_NOFOLLOW", "O_NONBLOCK"))


class WorkTree:
    """A project's files, for one request or one piece of background work. Paths are relative to the root.

    Scans, watches, observations and anchors all read through this, so they agree on which files count.
    """

    def __init__(self, root: str, settings: IndexSettings) -> None:
        self.root = root
        self.settings = settings
        self._prefix = os.path.join(root, "")
        self._settings_seed = _settings_seed(settings)
        self._link_free_folders: dict[str, bool] = {}
        self.speller = Speller(root)

    def exists(self, path: str) -> bool:
        """Whether there is a file, a folder or a link at this path."""
        return is_local(path) and os.path.lexists(self._prefix + path)

    def is_file(self, path: str) -> bool:
        """Whether there is a file at this path, or a link to one."""
        return is_local(path) and os.path.isfile(self._prefix + path)

    def is_folder(self, path: str) -> bool:
        """Whether there is a folder at this path, or a link to one."""
        return is_local(path) and os.path.isdir(self._prefix + path)

    def admit(self, path: str) -> os.stat_result | None:
        """Return the file's status, or None if there is no file to read. Raise `Unreadable` for one to skip."""
        if status := self._stat_plain_file(path):
            self._refuse_secret_or_large(path, status)
        return status

    def admit_to_index(self, path: str) -> os.stat_result | None:
        """Like `admit`, but also refuse what search leaves out by its name.

        Only the disk's own spelling is admitted, so that a file is not indexed in two letter cases.
        """
        if not (status := self._stat_plain_file(path)) or self.speller.spell(path) != path:
            return None
        if self.is_excluded(path):
            raise Unreadable(unread.EXCLUDED)
        if reason := reason_never_read(path):
            raise Unreadable(reason)
        self._refuse_secret_or_large(path, status)
        return status

    def is_excluded(self, path: str) -> bool:
        """Whether `index.exclude` keeps this file out of the index."""
        return bool(self.settings.exclude) and matches_patterns(path, self.settings.exclude)

    def has_symbols(self, path: str) -> bool:
        """Whether its type has symbols. A file with no extension may be a large program, so only its start is read."""
        return has_symbols(path) or (may_be_script(path) and has_symbols(path, self.first_bytes(path)))

    def would_index(self, path: str) -> bool:
        """Whether a scan would read this file."""
        try:
            return not is_postils_own(path) and has_valid_name(path) and self.admit_to_index(path) is not None
        except Unreadable:
            return False

    def read(self, path: str) -> bytes:
        """Read a file, up to a little past the size limit, without following a link or blocking on a pipe."""
        limit = int(self.settings.max_file_mb * (1 << 20))
        try:
            descriptor = os.open(self._prefix + path, _OPEN_FLAGS)
            try:
                # One byte past its size tells the end of the file from a file that is still growing.
                wanted = min(os.fstat(descriptor).st_size, limit) + 1
                data = os.read(descriptor, wanted)
                while len(data) <= limit and len(data) != wanted - 1 and (more := os.read(descriptor, 1 << 20)):
                    data += more
            finally:
                os.close(descriptor)
        except OSError as error:
            raise _unreadable(error) from None
        return data

    def replace(self, path: str, old: bytes, new: bytes) -> None:
        """Rewrite a file atomically. Raise `Conflict` if it is read-only, or no longer holds `old`."""
        if not os.access(self._prefix + path, os.W_OK):
            raise Conflict(f"{path} is read-only.")
        replace_file(Path(self._prefix + path), new, expected=old)

    def digest(self, data: bytes) -> int:
        """Hash a file's exact bytes for the index. Anchors use `Source.digest`, which ignores line ends."""
        return xxh3_64_intdigest(data, self._settings_seed) >> 1

    def stamp(self, status: os.stat_result) -> int:
        """Return a number that stays the same while the file and the settings do, or 0 if the file must be read."""
        stamp = stamp_of(status)
        return self.digest(b"%d %d %d %d" % stamp) if stamp else 0

    def stamp_at(self, path: str) -> int:
        """Return the stamp of the file at this path, or 0 if there is none."""
        try:
            return self.stamp(os.lstat(self._prefix + path))
        except (OSError, ValueError):
            return 0

    def size_of(self, path: str) -> int:
        """Return the size in bytes of the file at this path, or 0 if there is none."""
        try:
            return os.lstat(self._prefix + path).st_size
        except (OSError, ValueError):
            return 0

    def _stat_plain_file(self, path: str) -> os.stat_result | None:
        try:
            status = os.lstat(self._prefix + path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise _unreadable(error) from None
        if is_link_status(status) or not self._is_link_free(path.rpartition("/")[0]):
            if relative_to(self.root, os.path.realpath(self._prefix + path)) is None:
                raise Unreadable("a link that leads outside the project")
            return None  # What it points to is indexed under its own name.
        if stat.S_ISDIR(status.st_mode):
            return None
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("not a regular file")
        return status

    def _refuse_secret_or_large(self, path: str, status: os.stat_result) -> None:
        if is_secret(path):
            raise Unreadable(unread.SECRET)
        if status.st_size > self.settings.max_file_mb * (1 << 20):
            raise Unreadable(f"larger than {self.settings.max_file_mb:g} MB (index.max_file_mb)")

    def first_bytes(self, path: str) -> bytes:
        """Read as much of a file as a shebang may take, or nothing if it cannot be read."""
        with suppress(Unreadable, OSError):
            if self.admit(path):
                descriptor = os.open(self._prefix + path, _OPEN_FLAGS)
                try:
                    return os.read(descriptor, SHEBANG_BYTES)
                finally:
                    os.close(descriptor)
        return b""

    def _is_link_free(self, folder: str) -> bool:
        """Whether neither this folder nor any above it is a link."""
        if not folder:
            return True
        if folder not in self._link_free_folders:
            above = folder.rpartition("/")[0]
            self._link_free_folders[folder] = not is_link(self._prefix + folder) and self._is_link_free(above)
        return self._link_free_folders[folder]


def is_local(path: str) -> bool:
    """Whether a relative path stays inside the root. A stored anchor may have come from anywhere, such as an import."""
    if os.path.isabs(path) or os.path.splitdrive(path)[0] or "\0" in path:
        return False
    return ".." not in path or ".." not in path.replace("\\", "/").split("/")


@lru_cache(maxsize=4)
def _settings_seed(settings: IndexSettings) -> int:
    """Hash the settings that shape a record. Digests start from this, so changing one parses files again."""
    shaping = msgspec.structs.replace(settings, lazy=True, backfill=False, exclude=())
    return xxh3_64_intdigest(msgspec.msgpack.encode(shaping))


def _unreadable(error: OSError) -> Unreadable:
    return Unreadable(f"cannot be read: {error.strerror}")
