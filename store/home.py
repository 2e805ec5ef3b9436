"""Where things are kept."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

import msgspec
from xxhash import xxh3_64_hexdigest

from postil.protocol.errors import BadSettings
from postil.protocol.settings import Settings
from postil.store.files import writing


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
