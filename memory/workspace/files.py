"""The one policy on which files are read, and the reading itself. Scans, watches and observations all use it."""

import os
import stat
import time
from contextlib import suppress
from functools import lru_cache

import msgspec
from xxhash import xxh3_64_intdigest

from postil.extractors.code.languages import SHEBANG_BYTES, language_of, may_be_script
from postil.extractors.documents.formats import format_of
from postil.memory.workspace.roots import relative_to
from postil.protocol.errors import Unreadable
from postil.protocol.patterns import lazy_pattern
from postil.protocol.settings import IndexSettings

SECRET_FILE_REASON = "its name says that it holds secrets"
_SECRET_FILE = lazy_pattern(
    r"(?i)(^|/)(\.env(rc)?([.-][^/]*)?|[^/]*\.(env|pem|key|p12|pfx)(\.txt)?|"
    r"id_(rsa|dsa|ecdsa|ed25519)[^/.]*(\.(pub|txt))?"
    r"|\.?(secrets?|credentials?|passwords?|tokens?|api[_-]?keys?)(\.(txt|sh|bash|zsh))?|\.netrc|\.npmrc|\.pgpass)$"
)
_RACY_NANOSECONDS = 2_000_000_000
_OPEN_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_BINARY", "O_NOFOLLOW", "O_NONBLOCK"))


def is_supported(path: str, data: bytes = b"") -> bool:
    """By its name, or by how its `data` starts. Shared notes are found as notes, not as documents too."""
    if path.startswith(".postil/"):
        return False
    return language_of(path, data) is not None or format_of(path) is not None


def shown_name(path: str) -> str:
    """The path itself, unless it is not UTF-8: then no answer could cite it."""
    return path.encode(errors="replace").decode()


def is_secret(path: str) -> bool:
    return _SECRET_FILE.search(path) is not None


class WorkTree:
    """A project's files, for the span of one piece of work."""

    def __init__(self, root: str, settings: IndexSettings) -> None:
        self.root = root
        self.settings = settings
        self._prefix = os.path.join(root, "")
        self._recipe = _recipe(settings)
        self._plain_folders: dict[str, bool] = {}

    def admit(self, path: str) -> os.stat_result | None:
        """The file's status, or None where there is no file to index. Raises `Unreadable` for one that we skip."""
        try:
            status = os.lstat(self._prefix + path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise _unreadable(error) from None
        if stat.S_ISLNK(status.st_mode) or not self._is_plain(path.rpartition("/")[0]):
            if relative_to(self.root, os.path.realpath(self._prefix + path)) is None:
                raise Unreadable("a link that leads outside the project")
            return None  # What it points to is indexed under its own name.
        if stat.S_ISDIR(status.st_mode):
            return None
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("not a regular file")
        if is_secret(path):
            raise Unreadable(SECRET_FILE_REASON)
        if status.st_size > self.settings.max_file_mb * (1 << 20):
            raise Unreadable(f"larger than {self.settings.max_file_mb:g} MB (index.max_file_mb)")
        return status

    def supports(self, path: str) -> bool:
        """Whether it is code or a document. Only a file with no extension is opened to tell."""
        return is_supported(path) or (may_be_script(path) and is_supported(path, self._first_bytes(path)))

    def would_index(self, path: str) -> bool:
        try:
            return self.supports(path) and shown_name(path) == path and self.admit(path) is not None
        except Unreadable:
            return False

    def read(self, path: str) -> bytes:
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

    def digest(self, data: bytes) -> int:
        return xxh3_64_intdigest(data, self._recipe) >> 1

    def stamp(self, status: os.stat_result) -> int:
        """Equal stamps mean equal content. A file written just now could change again unseen, so it has 0."""
        now = time.time_ns()
        if min(abs(now - status.st_mtime_ns), abs(now - status.st_ctime_ns)) < _RACY_NANOSECONDS:
            return 0
        return self.digest(b"%d %d %d %d" % (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))

    def _first_bytes(self, path: str) -> bytes:
        with suppress(Unreadable, OSError):
            if self.admit(path):
                descriptor = os.open(self._prefix + path, _OPEN_FLAGS)
                try:
                    return os.read(descriptor, SHEBANG_BYTES)
                finally:
                    os.close(descriptor)
        return b""

    def _is_plain(self, folder: str) -> bool:
        if folder and folder not in self._plain_folders:
            self._plain_folders[folder] = not os.path.islink(self._prefix + folder) and self._is_plain(
                folder.rpartition("/")[0]
            )
        return not folder or self._plain_folders[folder]


@lru_cache(maxsize=4)
def _recipe(settings: IndexSettings) -> int:
    """Digests depend on the settings that shape a record, so that changing one makes records again."""
    return xxh3_64_intdigest(msgspec.msgpack.encode(msgspec.structs.replace(settings, lazy=True, backfill=False)))


def _unreadable(error: OSError) -> Unreadable:
    return Unreadable(f"cannot be read: {error.strerror}")
