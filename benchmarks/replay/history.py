"""A scratch clone, and what each of its commits does to the definitions."""

import subprocess
from typing import NamedTuple

from replay.parsers import PARSED


class Step(NamedTuple):
    commit: str
    paths: list[str]
    """Every file that the commit adds, changes or deletes. A move counts on both sides."""
    renames: dict[str, str]
    before: dict[str, list | None]
    after: dict[str, list | None]
    """The plain definitions in each source file of the project, or None where it does not parse."""

    def touched(self, side):
        return [definition for path in self.paths for definition in side.get(path) or ()]


class History:
    def __init__(self, repository, root, parsers):
        subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", repository, root], check=True)
        self._root = root
        self._parsers = parsers

    def steps(self, first, last):
        """`first`, and then each first-parent commit up to `last`. They are read without touching the work tree."""
        first = self._git("rev-parse", f"{first}^{{commit}}").strip()
        paths = self._git("ls-tree", "-z", "-r", "--name-only", first).split("\0")[:-1]
        step = Step(first, paths, {}, {}, self._definitions(first, paths))
        yield step
        for commit in self._git("rev-list", "--first-parent", "--reverse", f"{first}..{last}").split():
            step = self._step(step, commit)
            yield step

    def check_out(self, commit):
        self._git("checkout", "-q", "--force", "--detach", commit)

    def _step(self, previous, commit):
        fields = iter(self._git("diff-tree", "-z", "-r", "-M", "--name-status", previous.commit, commit).split("\0"))
        gone, present, renames = [], [], {}
        while status := next(fields):
            (gone if status[0] in "DR" else present).append(next(fields))
            if status[0] == "R":
                present.append(next(fields))
                renames[gone[-1]] = present[-1]
        kept = {path: definitions for path, definitions in previous.after.items() if path not in gone}
        return Step(commit, gone + present, renames, previous.after, kept | self._definitions(commit, present))

    def _definitions(self, commit, paths):
        found = {}
        for path in paths:
            if path.endswith(PARSED):
                definitions = self._parsers.definitions(path, self._git("cat-file", "blob", f"{commit}:{path}"))
                found[path] = definitions and [definition for definition in definitions if definition.is_plain]
        return found

    def _git(self, *arguments):
        return subprocess.check_output(["git", "-C", self._root, *arguments], encoding="utf-8", errors="replace")
