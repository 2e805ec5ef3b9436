"""What git knows of a work tree's past. An instance serves one request, and asks each question once."""

import os
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Any, NamedTuple, cast

from postil.memory.cache import Cache
from postil.memory.workspace.files import is_secret
from postil.memory.workspace.git import git
from postil.memory.workspace.roots import is_git_root
from postil.memory.workspace.source import Source

_BATCH = 500
_MAX_BLOB_BYTES = 4 << 20


class GitStatus(NamedTuple):
    head: str | None
    edited: list[str]
    """Tracked or staged files that differ from `head`, the deleted ones too."""
    untracked: list[str]


class History:
    def __init__(self, root: str, lasting: Cache[Hashable, Any]) -> None:
        """`lasting` keeps, between requests, what can never change about a commit. Its weights are bytes."""
        self._root = root
        self._lasting = lasting
        self._answers: dict[tuple[str, ...], list[str] | None] = {}

    @cached_property
    def head(self) -> tuple[str | None, int]:
        """The commit, and when it was made."""
        fields = self._ask("log", "-z", "-1", "--no-show-signature", "--format=%H%x00%ct", "HEAD", "--")
        return (fields[0], int(fields[1])) if fields else (None, 0)

    @cached_property
    def status(self) -> GitStatus | None:
        """None outside git."""
        options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules", "-uall")
        if (entries := self._ask("status", "-z", *options)) is None:
            return None
        head, edited, untracked = None, [], []
        for entry in entries:
            if entry.startswith("# branch.oid ") and not entry.endswith(")"):
                head = entry.rpartition(" ")[2]
            elif entry.startswith("? "):
                untracked.append(entry[2:])
            elif entry.startswith(("1 ", "u ")):
                edited.append(entry.split(" ", 8 if entry[0] == "1" else 10)[-1])
        return GitStatus(head, edited, untracked)

    def reference(self, commit: str | None, committed_at: int) -> str | None:
        """`commit`; or if git has lost it, the last one before its time; or else the oldest there is."""
        if not commit or not commit.isalnum() or not self.status:
            return None
        if self._ask("cat-file", "-e", f"{commit}^{{commit}}") is not None:
            return commit
        for choice in (f"--min-age={committed_at}", "--max-parents=0"):
            if found := self._ask("log", "-z", "-1", "--no-show-signature", "--format=%H", choice, "HEAD", "--"):
                return found[0]
        return None

    def changed_since(self, commit: str) -> list[str]:
        """The files that may differ from `commit` now, whether they were added, edited or deleted."""
        if not self.status:
            return []
        head, edited, untracked = self.status
        committed = self._recall("diff-tree", "-z", "-r", "--name-only", "--no-renames", commit, head) if head else []
        return list(dict.fromkeys([*edited, *untracked, *committed]))

    def files_at(self, commit: str) -> list[str]:
        return self._recall("ls-tree", "-z", "-r", "--name-only", commit)

    def renamed(self, path: str, commit: str) -> str:
        """The file's name at HEAD, followed one commit at a time, so that edits on the way do not hide it."""
        if not (self.status and self.status.head):
            return path
        options = ("--no-show-signature", "--format=", "--name-status", "-M", "--diff-filter=R", "--topo-order")
        fields = self._recall("log", "-z", *options, "--reverse", f"{commit}..{self.status.head}", "--")
        for old, new in zip(fields[1::3], fields[2::3], strict=False):
            if old == path:
                path = new
        return path

    def sources_at(self, commit: str, paths: Iterable[str], keep: Callable[[Source], bool]) -> dict[str, Source]:
        """Those of these files that `commit` holds and `keep` wants."""
        held = set(self.files_at(commit))
        wanted = [path for path in paths if path in held and "\n" not in path and not is_secret(path)]
        found: dict[str, Source] = {}
        for start in range(0, len(wanted), _BATCH):
            batch = {path: self._lasting.get((commit, path)) for path in wanted[start : start + _BATCH]}
            batch |= self._read(commit, [path for path, source in batch.items() if source is None])
            found |= {path: source for path, source in batch.items() if source and keep(source)}
        return found

    def holding(self, word: str) -> list[str] | None:
        """The files that hold this word now. None outside git."""
        if not self.status:
            return None
        return self._ask("grep", "-z", "-l", "-I", "-w", "-F", "--untracked", "--no-color", "-e", word) or []

    def _read(self, commit: str, paths: list[str]) -> dict[str, Source]:
        if not paths:
            return {}
        asked = os.fsencode("".join(f"{commit}:{path}\n" for path in paths))
        output = git(self._root, "cat-file", "--batch", feed=asked) or b""
        sources, start = {}, 0
        for path in paths:
            if (end := output.find(b"\n", start)) < 0:
                break
            last, start = output[start:end].rpartition(b" ")[2], end + 1
            if last.isdigit():
                if (size := int(last)) <= _MAX_BLOB_BYTES:
                    source = Source(path, output[start : start + size])
                    sources[path] = self._lasting.put((commit, path), source, 2 * size + 500)
                start += size + 1
        return sources

    def _recall(self, *arguments: str) -> list[str]:
        if (known := self._lasting.get(arguments)) is not None:
            return cast(list[str], known)
        if (answer := self._ask(*arguments)) is None:
            return []
        self._lasting.put(arguments, answer, 100 * len(answer) + 500)
        return answer

    def _ask(self, *arguments: str) -> list[str] | None:
        if arguments not in self._answers:
            output = git(self._root, *arguments) if is_git_root(self._root) else None
            self._answers[arguments] = None if output is None else os.fsdecode(output).split("\0")[:-1]
        return self._answers[arguments]
