"""A scratch clone, and what each of its commits does to the definitions."""

import re
import subprocess
from typing import NamedTuple

from replay.parsers import PARSED

_TEMPLATES_AND_STYLES = (".html", ".htm", ".j2", ".ftl", ".erb", ".css", ".less", ".scss")
_LOCK_FILE = re.compile(r"-lock\.\w+$")
_LONG_LINE = re.compile(r"(?m)^.{2001}")
_MAX_DATA_CHARS = 30_000


class Step(NamedTuple):
    commit: str
    paths: list[str]
    """Every file that the commit adds, changes or deletes. A move counts on both sides."""
    renames: dict[str, str]
    before: dict[str, list | None]
    after: dict[str, list | None]
    """What people would name in each file of the project, or None where it does not parse."""
    texts: dict[str, str]
    """The templates and styles among `paths`, as they now are. They have lines, but no definitions."""
    changed_lines: list[str]
    """The lines that the commit adds or removes, in files of any kind."""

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
        step = Step(first, paths, {}, {}, self._definitions(first, paths), self._texts(first, paths), [])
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
        after = kept | self._definitions(commit, present)
        patch = self._git("diff-tree", "-r", "-M", "-U0", previous.commit, commit)
        changed_lines = re.findall(r"(?m)^[-+](?!\+\+ |-- )(.{10,200})$", patch)
        return Step(commit, gone + present, renames, previous.after, after, self._texts(commit, present), changed_lines)

    def _definitions(self, commit, paths):
        found = {}
        for path in paths:
            if path.endswith(PARSED):
                text = self._read(commit, path)
                definitions = None if _is_bulk(path, text) else self._parsers.definitions(path, text)
                found[path] = definitions and [one for one in definitions if one.is_plain or one.kind]
        return found

    def _texts(self, commit, paths):
        texts = {path: self._read(commit, path) for path in paths if path.endswith(_TEMPLATES_AND_STYLES)}
        return {path: text for path, text in texts.items() if not _is_bulk(path, text)}

    def _read(self, commit, path):
        return self._git("cat-file", "blob", f"{commit}:{path}").removeprefix("\ufeff")

    def _git(self, *arguments):
        return subprocess.check_output(["git", "-C", self._root, *arguments], encoding="utf-8", errors="replace")


def _is_bulk(path, text):
    """Whether a program wrote the file. Nobody would ask for what is in it, or leave a note there."""
    if path.endswith((".json", ".yml", ".yaml")) and (len(text) > _MAX_DATA_CHARS or _LOCK_FILE.search(path)):
        return True
    return not path.endswith((".sql", ".ipynb")) and bool(_LONG_LINE.search(text))
