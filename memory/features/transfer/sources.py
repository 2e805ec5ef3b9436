"""Finding the stores and files that can be imported, and choosing the reader for each."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from postil.memory.features.transfer import archive
from postil.memory.features.transfer.batch import ImportBatch
from postil.memory.features.transfer.instructions import reading as instructions
from postil.memory.features.transfer.parsing import read_json
from postil.memory.features.transfer.plugins import navid_kianfar, therewasayang, yolk_vat_y, yum_wu, yuyuyyyyyyyyyyyy
from postil.memory.workspace import external, roots
from postil.protocol.errors import NotFound, OverLimit, Unreadable

_IGNORED_FOLDERS = {".git", "node_modules", "__pycache__", ".venv", "venv", ".tox", ".cache"}
_PROJECT_MARKERS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "src")
_RULE_SUBFOLDERS = {
    ".claude": "rules", ".cursor": "rules", ".windsurf": "rules", ".github": "instructions", ".kiro": "steering",
}  # fmt: skip
"""Where in an agent's folder its rules are. The rest holds commands, skills and templates."""


class ImportSource(NamedTuple):
    """A store or file, with the function that reads it into a batch."""

    kind: str
    """The plugin's name, `instructions` or `export`."""
    path: Path
    read: Callable[[ImportBatch, Path], None]


def find_default_sources(batch: ImportBatch, environment: Mapping[str, str]) -> list[ImportSource]:
    """Find the plugins' stores in the project and in the user's home folder, for an import that names no path."""
    home = Path(environment.get("HOME") or Path.home())
    dsh_home = Path(environment.get("DSH_HOME") or home / ".dsh").expanduser()
    sources: list[ImportSource] = []
    if not roots.is_too_wide(batch.root):
        sources += _find_below(batch, Path(batch.root))
    sources += _find_in_home(batch, home, external.real_path(dsh_home))
    return list(dict.fromkeys(sources))


def find_sources_at(batch: ImportBatch, path: Path) -> list[ImportSource]:
    """Find what the user meant by a path: a file, a store, the stores in a project or home folder, or some rules."""
    if not external.exists(path):
        raise NotFound(f"There is nothing at {path}. Check the path.")
    path = external.real_path(path)
    if not external.is_folder(path):
        return [_identify_file(path)]
    if store := _identify_named_folder(path):
        return [store]
    if roots.is_too_wide(str(path)):
        sources = list(_find_in_home(batch, path, path / ".dsh"))
        if Path(batch.root).is_relative_to(path) and not roots.is_too_wide(batch.root):
            sources += _find_below(batch, Path(batch.root))
    else:
        sources = list(_find_below(batch, path))
    if not sources and _is_moved_global_folder(batch, path):
        return [ImportSource(yum_wu.PLUGIN, path, yum_wu.read_folder)]
    if not sources and not batch.skipped:
        sources = [ImportSource("instructions", file, instructions.read_file) for file in _list_rule_files(batch, path)]
    if not sources and not batch.skipped:
        raise NotFound(
            f"{path} has no plugin data or rules. Name a plugin's data, an export or a file such as AGENTS.md."
        )
    return list(dict.fromkeys(sources))


def _list_rule_files(batch: ImportBatch, folder: Path) -> list[Path]:
    """List the instructions files in a folder of rules, at any depth. A whole project is not such a folder."""
    is_project = Path(batch.root).is_relative_to(folder) or roots.is_git_root(str(folder))
    if is_project or roots.is_too_wide(str(folder)) or any(external.exists(folder / name) for name in _PROJECT_MARKERS):
        return []
    found = []
    for parent, subfolders, names in external.walk(folder / _RULE_SUBFOLDERS.get(folder.name, "")):
        subfolders[:] = sorted(set(subfolders) - _IGNORED_FOLDERS)
        files = [parent / name for name in sorted(names)]
        found += [file for file in files if instructions.is_instructions_file(file) and external.is_file(file)]
        if len(found) > instructions.MAX_FILES:
            raise OverLimit(f"{folder} has over {instructions.MAX_FILES} instructions files. Name a folder in it.")
    return found


def _find_in_home(batch: ImportBatch, home: Path, dsh_home: Path) -> Iterator[ImportSource]:
    """Look only where the plugins keep stores, since a home folder is too large to search."""
    home = external.real_path(home)
    yield from _find_below(batch, dsh_home / "storages" / "dsh_project_memory")
    yield from _find_below(batch, dsh_home / "projects")
    # This plugin keeps to ~/.dsh whatever DSH_HOME says.
    for folder in (dsh_home / "memory", home / ".dsh" / "memory"):
        if external.is_folder(folder):
            yield ImportSource(yum_wu.PLUGIN, folder, yum_wu.read_folder)
    yield from _find_below(batch, home / ".config" / "dsh-project-memory")


def _find_below(batch: ImportBatch, top: Path) -> Iterator[ImportSource]:
    """Search a folder and its subfolders for stores. Those of other projects are recorded as skipped."""
    root = Path(batch.root)
    for folder, subfolders, files in external.walk(top):
        store = _identify_folder(folder, subfolders, files)
        if not store and folder != top and not root.is_relative_to(folder) and roots.is_git_root(str(folder)):
            # This is another repository. Its stores are reported, and the rest of it is not searched.
            subfolders[:] = [name for name in subfolders if name in (".dsh", ".dsh-project-memory")]
            continue
        if store and folder.name != ".dsh":  # Only `.dsh` can hold one store and have more below it.
            subfolders.clear()
        else:
            subfolders[:] = sorted(set(subfolders) - _IGNORED_FOLDERS)
        if not store:
            continue
        if owner := _foreign_owner(batch, store, top):
            batch.skip_foreign(str(store.path), owner)
        else:
            yield store


def _identify_folder(folder: Path, subfolders: list[str], files: list[str]) -> ImportSource | None:
    """Return the store that a folder met in a search is or holds, if any."""
    if folder.name == ".dsh-project-memory":
        return ImportSource(yolk_vat_y.PLUGIN, folder, yolk_vat_y.read_project)
    if folder.name == "dsh-project-memory" and "global.json" in files:
        return ImportSource(yolk_vat_y.PLUGIN, folder / "global.json", yolk_vat_y.read_global)
    if folder.name == "records" and any(map(yuyuyyyyyyyyyyyy.is_record_file, files)):
        return ImportSource(yuyuyyyyyyyyyyyy.PLUGIN, folder, yuyuyyyyyyyyyyyy.read_records)
    if ".project.json" in files and "memory" in subfolders:
        return ImportSource(therewasayang.PLUGIN, folder, therewasayang.read_project)
    if folder.name == ".dsh" and "memory.db" in files:
        return ImportSource(navid_kianfar.PLUGIN, folder / "memory.db", navid_kianfar.read_database)
    if folder.parts[-2:] == (".dsh", "memory"):
        return ImportSource(yum_wu.PLUGIN, folder, yum_wu.read_folder)
    return None


def _foreign_owner(batch: ImportBatch, store: ImportSource, top: Path) -> str | None:
    """Return the folder of the other project that owns a store found below `top`, or None if it may be imported."""
    if batch.is_in_project(store.path):
        return None
    if store.read is therewasayang.read_project:
        owner = therewasayang.read_owner(store.path, batch.encodings)
        return owner if batch.project_path(owner) is None else None
    if store.read in (yolk_vat_y.read_project, navid_kianfar.read_database):
        folder = store.path.parent if external.is_folder(store.path) else store.path.parent.parent
        repository = Path(roots.git_root(str(folder)) or top)
        # A user who names another project's folder asks for that project's stores.
        was_named = top.is_relative_to(repository) and not Path(batch.root).is_relative_to(top)
        return None if was_named and not roots.is_too_wide(str(folder)) else str(folder)
    return None


def _identify_named_folder(folder: Path) -> ImportSource | None:
    """Return the store that a folder named by the user is, whatever it is called and whoever it was written for."""
    if external.is_file(folder / ".project.json"):
        return ImportSource(therewasayang.PLUGIN, folder, therewasayang.read_project)
    if folder.name == "memory" and external.is_file(folder.parent / ".project.json"):
        return _identify_named_folder(folder.parent)
    if folder.name == ".dsh-project-memory" or any(external.is_file(folder / name) for name in yolk_vat_y.NOTE_FILES):
        return ImportSource(yolk_vat_y.PLUGIN, folder, yolk_vat_y.read_project)
    if folder.parts[-2:] == (".dsh", "memory"):
        return ImportSource(yum_wu.PLUGIN, folder, yum_wu.read_folder)
    return None


def _is_moved_global_folder(batch: ImportBatch, folder: Path) -> bool:
    """Whether a folder looks like `~/.dsh/memory` under another name.

    A project that has a MEMORY.md does not count, or all its documents would be made global.
    """
    is_project = batch.is_in_project(folder) or any(external.exists(folder / name) for name in _PROJECT_MARKERS)
    return external.is_file(folder / "MEMORY.md") and not is_project


def _identify_file(path: Path) -> ImportSource:
    """Return the source that a file named by the user is, or is part of. An unknown file is taken for an export."""
    if not external.is_file(path):
        raise NotFound(f"{path} is not a plain file. Save it as one first.")
    may_be_in_store = path.name in (*yolk_vat_y.STORE_FILES, ".project.json", "MEMORY.md")
    if may_be_in_store and (store := _identify_named_folder(path.parent)):
        return store
    if path.name == "global.json":
        return ImportSource(yolk_vat_y.PLUGIN, path, yolk_vat_y.read_global)
    if yuyuyyyyyyyyyyyy.is_record_file(path.name):
        return ImportSource(yuyuyyyyyyyyyyyy.PLUGIN, path, yuyuyyyyyyyyyyyy.read_records)
    if instructions.is_instructions_file(path):
        return ImportSource("instructions", path, instructions.read_file)
    if external.read_file(path, 12)[8:] == b"DUCK" or path.suffix.lower() in (".db", ".duckdb"):
        return ImportSource(navid_kianfar.PLUGIN, path, navid_kianfar.read_database)
    return ImportSource("export", path, _read_export)


def _read_export(batch: ImportBatch, path: Path) -> None:
    add_export(batch, path, read_json(path, batch.encodings))


def add_export(batch: ImportBatch, path: Path, document: object) -> None:
    """Add a parsed JSON export, which may be Postil's or a plugin's. `path` is only a label."""
    if isinstance(document, dict) and archive.FORMAT_KEY in document:
        archive.read_archive(batch, path, document)
    elif isinstance(document, dict) and "memories" in document:
        navid_kianfar.read_export(batch, path, document)
    else:
        raise Unreadable(f"it is an export of neither Postil nor {navid_kianfar.PLUGIN}")
