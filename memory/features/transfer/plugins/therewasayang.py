"""The reader for ThereWasAYang/dsh-project-automemory, which keeps a folder of Markdown for each project."""

from pathlib import Path

from postil.memory.features.transfer.batch import ImportBatch
from postil.memory.features.transfer.parsing import read_json
from postil.memory.features.transfer.plugins.page_folders import list_files
from postil.protocol.errors import Unreadable
from postil.store.pages import PageFolder

PLUGIN = "ThereWasAYang/dsh-project-automemory"


def read_project(batch: ImportBatch, store: Path) -> None:
    """Add the files in a store's `memory` folder as project pages."""
    folder = PageFolder(store / "memory")
    for path in list_files(folder.root):
        with batch.skip_on_error(str(folder.root / path)):
            batch.add_page(path, folder.read(path), "project")


def read_owner(store: Path, encodings: tuple[str, ...]) -> str:
    """Return the project folder that a store was written for, or words that say it is unknown.

    The store's own name does not tell, since different paths can give one name.
    """
    try:
        return str(read_json(store / ".project.json", encodings)["path"])
    except (OSError, Unreadable, KeyError, TypeError):
        return "a folder that its damaged .project.json does not name"
