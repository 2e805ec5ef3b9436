"""Postil's home folder: where it is, and the settings file in it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

import msgspec
from xxhash import xxh3_64_hexdigest

from postil.protocol.errors import BadSettings
from postil.protocol.settings import Settings
from postil.store.files import writing
from postil.store.home_path import find_home_path

_MAX_SETTINGS_BYTES = 1_000_000


class Home:
    """The folder that holds all of one user's state and settings."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.settings_file = path / "config.toml"
        self._cached_settings: tuple[object, Settings] = (None, Settings())

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> "Home":
        """Find the home folder: `POSTIL_HOME` if it is set, or else the platform's folder for a user's data."""
        return cls(Path(find_home_path(environment)).absolute())

    def settings(self) -> Settings:
        """Return the current settings. The file is read on each call, so an edit is in force from the next request."""
        try:
            with open(self.settings_file, "rb", buffering=0) as file:
                if os.fstat(file.fileno()).st_size > _MAX_SETTINGS_BYTES:
                    raise BadSettings(f"{self.settings_file} is over {_MAX_SETTINGS_BYTES:,} bytes. Shorten it.")
                data: bytes | None = file.read()
        except (FileNotFoundError, NotADirectoryError):
            data = None
        except OSError as error:
            raise BadSettings(f"{self.settings_file} cannot be read: {error.strerror}.") from None
        if data != self._cached_settings[0]:
            self._cached_settings = (data, self._parse(data or b""))
        return self._cached_settings[1]

    def index_folder(self, root: str) -> Path:
        """Return the folder that holds the index of the work tree at `root`. It may not exist yet."""
        name = re.sub(r"[^\w-]+", "-", os.path.basename(root), flags=re.ASCII)[:40]
        return self.path / "indexes" / f"{name}-{xxh3_64_hexdigest(os.fsencode(os.path.normcase(root)))}"

    def make_folder(self, folder: Path) -> None:
        """Create a folder inside the home folder, with any missing parents, so that only the user can enter them."""
        with writing(folder):
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            for part in reversed((folder, *folder.parents)):
                if part.is_relative_to(self.path):
                    part.mkdir(mode=0o700, exist_ok=True)

    def _parse(self, data: bytes) -> Settings:
        """Parse the settings file, or raise `BadSettings` with what is wrong."""
        import tomllib

        encoding = settings_encoding(data)
        try:
            return msgspec.convert(tomllib.loads(data.decode(encoding)), Settings)
        except UnicodeDecodeError:
            problem = "it is not UTF-8"
        except tomllib.TOMLDecodeError as error:
            problem = str(error)
            # Quote the line, because a syntax error such as `lazy = True` names no key.
            if match := re.search(r"at line (\d+)", problem):
                line = data.decode(encoding).split("\n")[int(match[1]) - 1]
                problem += f" in {line.strip()[:80]!r}"
        except msgspec.ValidationError as error:
            problem = str(error).replace("`$.", "`").replace("Object contains unknown field", "unknown key")
        except (ValueError, RecursionError):
            problem = "a value is too long or too deeply nested"
        raise BadSettings(f"{self.settings_file}: {problem}. Correct the file; docs/settings.md lists the keys.")


def settings_encoding(data: bytes) -> str:
    """Return the codec for a settings file: UTF-16 if it starts with that byte order mark, or else UTF-8."""
    return "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
