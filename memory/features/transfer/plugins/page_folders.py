"""Listing a plugin's folder of Markdown files, which become pages."""

from collections.abc import Iterator
from pathlib import Path

from postil.memory.workspace import external


def list_files(root: Path) -> Iterator[str]:
    """Yield the path of each file below `root`, relative to it.

    Unlike `PageFolder.listing`, this includes the files that cannot be pages, so that the report can name them.
    """
    for folder, subfolders, files in external.walk(root):
        subfolders[:] = sorted(name for name in subfolders if name.lower() not in (".git", "node_modules"))
        for name in sorted(files):
            if name not in (".DS_Store", ".project.json"):
                yield (folder / name).relative_to(root).as_posix()
