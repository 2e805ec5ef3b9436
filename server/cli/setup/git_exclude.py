"""Keeping a user's own settings out of git, by an entry in the clone's `info/exclude`, which is never committed."""

import os
import re
from functools import partial
from pathlib import Path

from postil.server.hosts.steps import SetupStep
from postil.server.hosts.worktrees import find_repository, list_work_trees
from postil.store.files import replace_file


def plan_exclusion(root: Path, file: Path, *, is_wanted: bool) -> list[SetupStep]:
    """Return the step that makes git ignore a file of the project at `root`, or undoes that. There may be none."""
    repository = find_repository(str(root))
    if not repository:
        return []
    work_tree, git_folder = repository
    path = (root.resolve() / file.relative_to(root)).relative_to(work_tree).as_posix()
    entry = b"# Added by `postil setup`.\n/%b\n" % os.fsencode(re.sub(r"[][*?\\]", r"\\\g<0>", path))
    exclude = Path(git_folder, "info", "exclude")
    content = exclude.read_bytes() if exclude.exists() else b""
    if (entry in content) == is_wanted:
        return []
    if not is_wanted:
        if any(Path(tree, path).exists() for tree in list_work_trees(git_folder) if tree != work_tree):
            return []  # The entry is shared, and another work tree still needs it.
        return [SetupStep(f"remove {path} from {exclude}", partial(_write, exclude, content.replace(entry, b"")))]
    if content and not content.endswith(b"\n"):
        content += b"\n"
    return [SetupStep(f"add {path} to {exclude}", partial(_write, exclude, content + entry))]


def _write(exclude: Path, content: bytes) -> None:
    exclude.parent.mkdir(exist_ok=True)
    replace_file(exclude.resolve(), content)
