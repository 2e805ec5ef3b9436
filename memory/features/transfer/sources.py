"""Finding what can be imported, and telling which reader it is for."""

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from postil.memory.features.transfer import archive
from postil.memory.features.transfer.batch import ImportBatch, read_json
from postil.memory.features.transfer.instructions import reading as instructions
from postil.memory.features.transfer.plugins import categories, conclusions, insights, markdown_folders
from postil.memory.workspace import roots
from postil.protocol.errors import NotFound, Unreadable

_NOT_ENTERED = {".git", "node_modules", "__pycache__", ".venv", "venv", ".tox", ".cache"}
_PROJECT_FILES = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "src")


class Found(NamedTuple):
    kind: str
    path: Path
    read: Callable[[ImportBatch, Path], None]


def of_project(batch: ImportBatch, environment: Mapping[str, str]) -> list[Found]:
    home = Path(environment.get("HOME") or Path.home())
    dsh = Path(environment.get("DSH_HOME") or home / ".dsh").expanduser()
    found = [] if roots.is_too_wide(batch.root) else list(_below(batch, Path(batch.root)))
    return list(dict.fromkeys([*found, *_of_user(batch, home, dsh.resolve())]))


def at(batch: ImportBatch, path: Path) -> list[Found]:
    if not path.exists():
        raise NotFound(f"There is nothing at {path}. Check the path.")
    path = path.resolve()
    if not path.is_dir():
        return [_file(path)]
    if store := _named_store(path):
        return [store]
    if roots.is_too_wide(str(path)):
        found = list(_of_user(batch, path, path / ".dsh"))
        if Path(batch.root).is_relative_to(path) and not roots.is_too_wide(batch.root):
            found += _below(batch, Path(batch.root))
    else:
        found = list(_below(batch, path))
    if not found and _is_moved_global_folder(batch, path):
        return [Found(markdown_folders.GLOBAL_PLUGIN, path, markdown_folders.read_global)]
    if not found and not batch.skipped:
        raise NotFound(f"{path} holds no plugin's store. Name a store, an export or a file such as AGENTS.md.")
    return list(dict.fromkeys(found))


def _of_user(batch: ImportBatch, home: Path, dsh: Path) -> Iterator[Found]:
    yield from _below(batch, dsh / "storages" / "dsh_project_memory")
    yield from _below(batch, dsh / "projects")
    # This plugin keeps to ~/.dsh whatever DSH_HOME says.
    for folder in (dsh / "memory", home.resolve() / ".dsh" / "memory"):
        if folder.is_dir():
            yield Found(markdown_folders.GLOBAL_PLUGIN, folder, markdown_folders.read_global)
    yield from _below(batch, home.resolve() / ".config" / "dsh-project-memory")


def _below(batch: ImportBatch, top: Path) -> Iterator[Found]:
    root = Path(batch.root)
    for name, folders, files in os.walk(top):
        folder = Path(name)
        store = _store(folder, folders, files)
        is_wanted = not store and (folder in (top, root) or root.is_relative_to(folder) or not roots.is_git_root(name))
        if not is_wanted and not store:
            # A repository of its own: its stores are named, and the rest of it is not searched.
            folders[:] = [each for each in folders if each in (".dsh", ".dsh-project-memory")]
            continue
        folders[:] = sorted(set(folders) - _NOT_ENTERED) if is_wanted or folder.name == ".dsh" else []
        if store and (owner := _other_owner(batch, store, top)):
            batch.skip_foreign(str(store.path), owner)
        elif store:
            yield store


def _store(folder: Path, folders: list[str], files: list[str]) -> Found | None:
    if folder.name == ".dsh-project-memory":
        return Found(insights.PLUGIN, folder, insights.read_project)
    if folder.name == "dsh-project-memory" and "global.json" in files:
        return Found(insights.PLUGIN, folder / "global.json", insights.read_global)
    if folder.name == "records" and any(map(conclusions.is_record, files)):
        return Found(conclusions.PLUGIN, folder, conclusions.read)
    if ".project.json" in files and "memory" in folders:
        return Found(markdown_folders.PROJECT_PLUGIN, folder, markdown_folders.read_project)
    if folder.name == ".dsh" and "memory.db" in files:
        return Found(categories.PLUGIN, folder / "memory.db", categories.read_database)
    if folder.parts[-2:] == (".dsh", "memory"):
        return Found(markdown_folders.GLOBAL_PLUGIN, folder, markdown_folders.read_global)
    return None


def _other_owner(batch: ImportBatch, store: Found, top: Path) -> str | None:
    """The project that a store which nobody named belongs to, unless that is this one."""
    if batch.holds(store.path):
        return None
    if store.read is markdown_folders.read_project:
        owner = markdown_folders.owner_of(store.path)
        return owner if batch.place_of(owner) is None else None
    if store.read in (insights.read_project, categories.read_database):
        folder = store.path.parent if store.path.is_dir() else store.path.parent.parent
        repository = Path(roots.git_root(str(folder)) or top)
        is_named = top.is_relative_to(repository) and not Path(batch.root).is_relative_to(top)
        return None if is_named and not roots.is_too_wide(str(folder)) else str(folder)
    return None


def _named_store(folder: Path) -> Found | None:
    """A store's own folder is taken at the user's word, whatever it is called and whoever it was written for."""
    if (folder / ".project.json").is_file():
        return Found(markdown_folders.PROJECT_PLUGIN, folder, markdown_folders.read_project)
    if folder.name == "memory" and (folder.parent / ".project.json").is_file():
        return _named_store(folder.parent)
    if folder.name == ".dsh-project-memory" or any((folder / name).is_file() for name in insights.FILES[:2]):
        return Found(insights.PLUGIN, folder, insights.read_project)
    if folder.parts[-2:] == (".dsh", "memory"):
        return Found(markdown_folders.GLOBAL_PLUGIN, folder, markdown_folders.read_global)
    return None


def _is_moved_global_folder(batch: ImportBatch, folder: Path) -> bool:
    """A project with a MEMORY.md must not have all its documents made global."""
    is_project = batch.holds(folder) or any((folder / name).exists() for name in _PROJECT_FILES)
    return (folder / "MEMORY.md").is_file() and not is_project


def _file(path: Path) -> Found:
    if not path.is_file():
        raise NotFound(f"{path} is not a plain file. Save it as one first.")
    if path.name in (*insights.FILES, ".project.json", "MEMORY.md") and (store := _named_store(path.parent)):
        return store
    if path.name == "global.json":
        return Found(insights.PLUGIN, path, insights.read_global)
    if conclusions.is_record(path.name):
        return Found(conclusions.PLUGIN, path, conclusions.read)
    if instructions.is_named_so(path):
        return Found("instructions", path, instructions.read)
    with path.open("rb") as file:
        if file.read(12)[8:] == b"DUCK" or path.suffix.lower() in (".db", ".duckdb"):
            return Found(categories.PLUGIN, path, categories.read_database)
    return Found("export", path, _read_export)


def _read_export(batch: ImportBatch, path: Path) -> None:
    document = read_json(path)
    if isinstance(document, dict) and archive.FORMAT_KEY in document:
        archive.read(batch, path, document)
    elif isinstance(document, dict) and "memories" in document:
        categories.read_export(batch, path, document)
    else:
        raise Unreadable(f"it is an export of neither Postil nor {categories.PLUGIN}")
