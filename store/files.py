"""Writing files atomically, and detecting whether a file has changed."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from postil.protocol.errors import Conflict, StorageFailed

Stamp = tuple[int, int, int, int]

_RACY_NANOSECONDS = 2_000_000_000
"""The coarsest tick of any file system's clock. A second write within one tick leaves the timestamps as they were."""
_NAME_SURROGATE = 0x20000000
"""The bit of a Windows reparse tag that junctions and links have, and OneDrive's files do not."""
_IN_USE_SECONDS = 3
_IN_USE_ERRORS = (5, 32)
"""Windows' "access is denied" and "sharing violation"."""


def stamp_of(status: os.stat_result) -> Stamp | None:
    """Return a value that changes whenever the file's content does.

    Return None for a file that was written so recently that it could change again unseen. It has to be read.
    """
    now = time.time_ns()
    if min(abs(now - status.st_mtime_ns), abs(now - status.st_ctime_ns)) < _RACY_NANOSECONDS:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def inode_of(path: str | Path) -> int | None:
    """Return the file's inode, or None if it is gone. It shows whether a file was replaced under an open connection."""
    try:
        return os.stat(path).st_ino
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise StorageFailed(f"{path} cannot be reached: {error.strerror}. Mend the permissions.") from None


def is_link_status(status: os.stat_result) -> bool:
    """Tell whether an `lstat` is that of a symbolic link or of a junction, which Windows reports as a folder."""
    return stat.S_ISLNK(status.st_mode) or bool(getattr(status, "st_reparse_tag", 0) & _NAME_SURROGATE)


def is_link(path: str | Path) -> bool:
    """Tell whether a symbolic link or a junction is at this path."""
    try:
        return is_link_status(os.lstat(path))
    except (OSError, ValueError):
        return False


def retry_while_in_use(change: Callable[[], object]) -> None:
    """Rename or delete a file. Windows refuses that while any program has it open, as a virus scanner briefly does."""
    deadline = time.monotonic() + _IN_USE_SECONDS
    while True:
        try:
            change()
            return
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def read_if_present(path: Path) -> bytes | None:
    """Return the content of a file that need not exist."""
    return path.read_bytes() if path.is_file() else None


def replace_file(path: Path, data: bytes, *, expected: bytes | None = None, durable: bool = True) -> None:
    """Write a file so that readers and crashes see its old content or the new, never a part.

    With `expected`, raise `Conflict` unless the file still holds that. Without `durable`, do not wait for the disk.
    """
    with _scratch_beside(path) as scratch:
        scratch.write_bytes(data)
        _copy_owner(path, scratch)
        if durable:
            _sync(scratch)
        with suppress(FileNotFoundError):
            os.chmod(scratch, path.stat().st_mode & 0o777)

        def replace() -> None:
            if expected is not None and path.read_bytes() != expected:
                raise Conflict(f"{path} has changed since it was read. Try again.")
            os.replace(scratch, path)

        retry_while_in_use(replace)
    if durable:
        _sync_folder(path.parent)


def create_file(path: Path, build: Callable[[Path], object]) -> None:
    """Have `build` fill a scratch file, which then appears as `path` unless another process got there first."""
    with _scratch_beside(path) as scratch:
        build(scratch)
        _sync(scratch)
        try:
            os.link(scratch, path)
        except OSError:
            if not path.exists():  # A file system without hard links.
                retry_while_in_use(lambda: os.rename(scratch, path))
    _sync_folder(path.parent)


def sync_tree(folder: Path) -> None:
    """Wait until a folder, with all that was copied into it, is on the disk."""
    for parent, _, names in os.walk(folder):
        for file in (Path(parent, name) for name in names):
            if not file.is_symlink():
                with writing(file), suppress(PermissionError):  # Only a file that may be written can be synced.
                    _sync(file)
        _sync_folder(Path(parent))
    _sync_folder(folder.parent)


def remove_old_files(folder: Path, kept_seconds: float) -> None:
    """Delete the files in a folder that were last written longer ago than this."""
    for file in folder.iterdir():
        with suppress(OSError):
            if time.time() - file.stat().st_mtime > kept_seconds:
                file.unlink()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's errors in this block into a `StorageFailed` that names `path`."""
    try:
        yield
    except OSError as error:
        if getattr(error, "winerror", None) in _IN_USE_ERRORS:
            advice = "Close any program that has it open, or mend the permissions, then try again."
            raise StorageFailed(f"{path} cannot be written: {error.strerror}. {advice}") from None
        raise StorageFailed(
            f"{path} cannot be written: {error.strerror}. Free some space or mend the permissions, then try again."
        ) from None


def check_writable(folder: Path) -> None:
    """Try a write in this folder, and raise the system's own error if it fails."""
    import tempfile

    with tempfile.TemporaryFile(dir=folder) as file:
        file.write(b"probe")


def _copy_owner(source: Path, target: Path) -> None:
    """Give a file the group and the owner of another, as far as the system allows. Only root may give a file away."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            status = source.stat()
            os.chown(target, -1, status.st_gid)
            os.chown(target, status.st_uid, -1)


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    """Make an empty private file in the folder of `path`. Hooks write too, and `tempfile` is slow to import."""
    scratch = path.parent / f".postil-{os.urandom(4).hex()}.tmp"
    with writing(path):
        scratch.touch(mode=0o600, exist_ok=False)
        try:
            yield scratch
        finally:
            retry_while_in_use(lambda: scratch.unlink(missing_ok=True))


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder, and some file systems cannot sync one.
        _sync(folder, os.O_RDONLY)


def _sync(path: Path, flags: int = os.O_RDWR) -> None:
    descriptor = os.open(path, flags)
    try:
        if sys.platform == "darwin":  # Its fsync stops at the drive's cache.
            import fcntl

            with suppress(OSError):  # Network drives lack this.
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
                return
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
