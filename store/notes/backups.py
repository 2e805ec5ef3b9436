"""Making and finding backups. A backup mirrors the home folder's layout, so it is restored by copying it back."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from postil.protocol.errors import Conflict, PostilError, StorageFailed, StoreDamaged
from postil.store.database import Connection, Database
from postil.store.files import create_file, replace_file, sync_tree, writing
from postil.store.home import Home
from postil.store.notes import schema

_NOTES_FILES = ("global/notes.db", "projects/*/notes.db")
_PLAIN_FILES = ("config.toml", "global/pages", "projects/*/pages", "projects/*/root", "projects/*/place", "paths")


class Backup(NamedTuple):
    """Where a backup was written, and what could not be copied into it."""

    folder: Path
    stores: int
    """How many notes files were copied."""
    problems: list[str]


def back_up_all(home: Home, folder: Path | None) -> Backup:
    """Back up every project's notes and pages, the global ones and the settings, even while other processes write.

    `folder` must be new or empty. Without it, the backup goes into the home folder.
    """
    target = folder or _new_folder(home, "")
    with writing(target):
        if target.exists() and any(target.iterdir()):
            raise Conflict(f"{target} is not empty. Name a new or empty folder.")
        if not folder:
            home.make_folder(target)
        target.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder:
        # Record where it is, so that it can be named when a note in it is deleted.
        with suppress(StorageFailed):  # A full or failing disk is when a backup is wanted most.
            home.make_folder(home.path / "backups")
            replace_file(home.path / "backups" / f"{xxh3_64_hexdigest(bytes(target))}.elsewhere", bytes(target))
    stores = 0
    problems = []
    for source in _glob_all(home.path, _NOTES_FILES):
        try:
            _copy_database(source, target / source.relative_to(home.path))
            stores += 1
        except StoreDamaged as error:
            problems.append(str(error))
    for source in _glob_all(home.path, _PLAIN_FILES):
        problems += _copy_plain(source, target / source.relative_to(home.path))
    sync_tree(target)
    return Backup(target, stores, problems)


def back_up_file(home: Home, path: Path, label: str) -> None:
    """Back up one notes file into a new folder whose name ends in `label`."""
    _copy_database(path, _new_folder(home, f"-{label}") / path.relative_to(home.path))


def find_backups_with(home: Home, notes: Collection[str]) -> list[Path]:
    """Return the folders of the backups that hold any of these notes."""
    folders = []
    for entry in sorted((home.path / "backups").glob("*")):
        with suppress(OSError, UnicodeDecodeError):
            folders.append(Path(entry.read_bytes().decode()) if entry.suffix == ".elsewhere" else entry)
    return [folder for folder in folders if any(_contains_any(file, notes) for file in _glob_all(folder, _NOTES_FILES))]


def _contains_any(file: Path, notes: Collection[str]) -> bool:
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as connection:
        return any(connection.execute("SELECT 1 FROM notes WHERE id = ?", (note,)).fetchone() for note in notes)
    return False


def _copy_plain(source: Path, target: Path) -> list[str]:
    """Copy a file or folder, and return what went wrong. One odd file among the pages must not cost the rest."""
    import shutil

    with writing(target):
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not source.is_dir():
            shutil.copy2(source, target)
            return []
        try:
            shutil.copytree(source, target, symlinks=True, ignore=shutil.ignore_patterns(".postil-*.tmp"))
        except shutil.Error as error:
            return [f"{file} could not be backed up: {reason}." for file, _, reason in error.args[0]]
    return []


def _copy_database(source: Path, target: Path) -> None:
    """Copy a notes file through SQLite's backup API, and keep the copy only if it passes a check."""

    def copy(connection: Connection, scratch: Path) -> None:
        try:
            with closing(sqlite3.connect(scratch)) as backup:
                connection.backup(backup)
                backup.execute("SELECT count(*) FROM notes")
                (verdict,) = backup.execute("PRAGMA quick_check").fetchone()
        except sqlite3.Error as error:
            is_disk_fault = isinstance(error, sqlite3.OperationalError) and not str(error).startswith("no such table")
            error_type: type[PostilError] = StorageFailed if is_disk_fault else StoreDamaged
            raise error_type(f"{source} could not be backed up: {error}.") from error
        if verdict != "ok":
            raise StoreDamaged(f"{source} could not be backed up: {verdict}.")

    with writing(target):
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(_open_source(source)) as original, original.outside_transaction() as connection:
        create_file(target, partial(copy, connection))


def _open_source(source: Path) -> Database:
    """Open a notes file, or a copy of it in memory if its disk is full or read-only."""
    schema.refuse_empty(source)
    with suppress(StorageFailed):
        return Database(source, damage_advice=schema.DAMAGE_ADVICE)
    return Database(source, damage_advice=schema.DAMAGE_ADVICE, as_copy=True)


def _new_folder(home: Home, suffix: str) -> Path:
    return home.path / "backups" / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z{suffix}"


def _glob_all(folder: Path, patterns: tuple[str, ...]) -> Iterator[Path]:
    for pattern in patterns:
        yield from sorted(folder.glob(pattern))
