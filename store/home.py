"""Where things are kept."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from xxhash import xxh3_64_hexdigest

from postil.protocol.errors import BadSettings, StorageFailed
from postil.protocol.settings import Settings


class Home:
    """The folder that holds all of one user's state and settings."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.settings_file = path / "config.toml"
        self._settings: tuple[object, Settings] = (None, Settings())

    @classmethod
    def of(cls, environment: Mapping[str, str]) -> "Home":
        if given := environment.get("POSTIL_HOME"):
            return cls(Path(os.path.expanduser(given)).absolute())
        if sys.platform == "linux":  # As platformdirs would, which takes as long to load as Python takes to start.
            data = environment.get("XDG_DATA_HOME", "").strip()
            return cls(Path(data if os.path.isabs(data) else os.path.expanduser("~/.local/share"), "postil"))
        import platformdirs

        return cls(platformdirs.user_data_path("postil", appauthor=False))

    def settings(self) -> Settings:
        """The settings as they are now: an edit is in force from the next request."""
        try:
            with open(self.settings_file, "rb", buffering=0) as file:
                data: bytes | None = file.read()
        except (FileNotFoundError, NotADirectoryError):
            data = None
        except OSError as error:
            raise BadSettings(f"{self.settings_file} cannot be read: {error.strerror}.") from None
        if data != self._settings[0]:
            self._settings = (data, self._parse(data or b""))
        return self._settings[1]

    def index_folder(self, root: str) -> Path:
        name = re.sub(r"[^\w-]+", "-", os.path.basename(root), flags=re.ASCII)[:40]
        return self.path / "indexes" / f"{name}-{xxh3_64_hexdigest(os.fsencode(os.path.normcase(root)))}"

    def make_folder(self, folder: Path) -> None:
        with writing(folder):
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            for part in reversed((folder, *folder.parents)):
                if part.is_relative_to(self.path):
                    part.mkdir(mode=0o700, exist_ok=True)

    def _parse(self, data: bytes) -> Settings:
        import tomllib

        encoding = settings_encoding(data)
        try:
            return msgspec.convert(tomllib.loads(data.decode(encoding)), Settings)
        except UnicodeDecodeError:
            problem = "it is not UTF-8"
        except tomllib.TOMLDecodeError as error:
            problem = str(error)
            # `lazy = True` is a fault of syntax, whose message would name no key.
            if at := re.search(r"at line (\d+)", problem):
                problem += f" in {data.decode(encoding).split(chr(10))[int(at[1]) - 1].strip()[:80]!r}"
        except msgspec.ValidationError as error:
            problem = str(error).replace("`$.", "`").replace("Object contains unknown field", "unknown key")
        except (ValueError, RecursionError):
            problem = "a value is too long or too deeply nested"
        raise BadSettings(f"{self.settings_file}: {problem}. Correct the file; docs/settings.md lists the keys.")


def settings_encoding(data: bytes) -> str:
    return "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageFailed(
            f"{path} cannot be written: {error.strerror}. Free some space or mend the permissions, then try again."
        ) from None


def probe(folder: Path) -> None:
    """Raises the system's own error if nothing can be written here."""
    import tempfile

    with tempfile.TemporaryFile(dir=folder) as file:
        file.write(b"probe")


def replace_file(path: Path, data: bytes) -> None:
    """Readers and crashes see the old content or the new, never a part."""
    with _scratch_beside(path) as scratch:
        scratch.write_bytes(data)
        _sync(scratch)
        with suppress(FileNotFoundError):
            os.chmod(scratch, path.stat().st_mode & 0o777)
        os.replace(scratch, path)


def create_file(path: Path, build: Callable[[Path], object]) -> None:
    """Have `build` fill a scratch file, which then appears as `path` unless another process got there first."""
    with _scratch_beside(path) as scratch:
        build(scratch)
        _sync(scratch)
        try:
            os.link(scratch, path)
        except OSError:
            if not path.exists():  # A file system without hard links.
                os.rename(scratch, path)


def inode_of(path: str | Path) -> int | None:
    """It tells whether a file has been deleted or replaced under an open connection."""
    try:
        return os.stat(path).st_ino
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise StorageFailed(f"{path} cannot be reached: {error.strerror}. Mend the permissions.") from None


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    import tempfile

    with writing(path):
        descriptor, scratch = tempfile.mkstemp(dir=path.parent, prefix=".postil-", suffix=".tmp")
        os.close(descriptor)
        try:
            yield Path(scratch)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(scratch)
        with suppress(OSError):  # Windows cannot open a folder, and some file systems cannot sync one.
            _sync(path.parent, os.O_RDONLY)


def _sync(path: Path, flags: int = os.O_RDWR) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
