"""Every git command that Postil runs, and the parsing of its output.

A command returns None when git is missing or fails, or when the root is not a repository.
"""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from postil.memory.workspace.roots import is_git_root
from postil.protocol.patterns import lazy_pattern

_TIMEOUT_SECONDS = 120
_MAX_REFLOG_BYTES = 1 << 16
# Inside a git hook these point at the repository that ran it, which need not be the one we ask about.
_INHERITED = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY"}
_LOG = ("log", "-z", "--no-show-signature")
_DIFF_COMMITS = ("-c", "core.quotePath=false", "--no-literal-pathspecs", "diff-tree", "--stdin", "-r", "-M")
_COMMIT_ID = lazy_pattern(r"[0-9a-f]{40,64}")
_REFLOG_COMMIT = lazy_pattern(r"([0-9a-f]{40,64}) ([0-9a-f]{40,64}) [^\t]*\tcommit(?: \(([\w-]+)\))?: ?(.*)")
_PATCH_START = lazy_pattern(rb"(?m)^(?:([0-9a-f]{40,64})|diff --git .*)$")


class GitStatus(NamedTuple):
    """How the work tree differs from its last commit."""

    head: str | None
    edited: list[str]
    """Tracked or staged files that differ from `head`, the deleted ones too."""
    untracked: list[str]


class PathChange(NamedTuple):
    """One file that a diff touches."""

    path: str
    is_deleted: bool = False
    renamed_to: str | None = None
    similarity: float = 0
    """For a renamed file, from 0 to 1."""


class LoggedCommit(NamedTuple):
    """A commit that was made in this work tree."""

    id: str
    subject: str
    amends: str
    """The id of the commit that it replaced, or empty."""


class Git:
    """The repository whose work tree is at `root`. It keeps no answers; `History` does."""

    def __init__(self, root: str) -> None:
        self._root = root

    def is_usable(self) -> bool:
        """Whether git is installed and accepts this repository."""
        return self._run("rev-parse", "--git-dir") is not None

    def is_shallow(self) -> bool:
        """Whether the clone lacks older commits."""
        return self._run("rev-parse", "--is-shallow-repository") == b"true\n"

    def list_files(self, under: Collection[str] = (), *, fold_untracked: bool = False) -> list[str] | None:
        """List the files that are not ignored.

        With `fold_untracked`, a folder that holds no tracked file is listed in place of its files, with a final `/`.
        """
        options = ["--directory"] if fold_untracked else []
        paths = self._fields("ls-files", "-z", "-co", *options, "--exclude-standard", "--", *under)
        return None if paths is None else list(dict.fromkeys(paths))

    def is_ignored(self, path: str) -> bool:
        """Whether the ignore rules cover this path, as a file or as a folder. It need not exist."""
        feed = os.fsencode(f"./{path}\0./{path}/\0")
        return bool(self._run("--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin", feed=feed))

    def files_with_word(self, word: str) -> list[str] | None:
        """List the text files of the work tree that hold this whole word. git counts finding none as a failure."""
        return self._fields("grep", "-z", "-l", "-I", "-w", "-F", "--untracked", "--no-color", "-e", word)

    def status(self) -> GitStatus | None:
        """Compare the work tree with its last commit."""
        options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules", "-uall")
        if (entries := self._fields("status", "-z", *options)) is None:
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

    def head(self) -> tuple[str, int] | None:
        """Return the id of `HEAD`, and when it was committed."""
        fields = self._fields(*_LOG, "-1", "--format=%H%x00%ct", "HEAD", "--")
        return (fields[0], int(fields[1])) if fields else None

    def resolve_commit(self, revision: str) -> str | None:
        """Return the id of the commit that a user's revision names."""
        # In two steps, since the suffix would become part of a search such as `:/message`.
        named = (self._run("rev-parse", "--verify", "--quiet", "--end-of-options", revision) or b"").strip()
        commit = named.isalnum() and self._run("rev-parse", "--verify", f"{named.decode()}^{{commit}}")
        return commit.decode().strip() if commit else None

    def has_commit(self, commit: str) -> bool:
        """Whether the repository still holds this commit."""
        return self._run("cat-file", "-e", f"{commit}^{{commit}}") is not None

    def last_commit_before(self, timestamp: int) -> str | None:
        """Return the latest ancestor of `HEAD` from before this time, or else the oldest that there is."""
        for choice in (f"--min-age={timestamp}", "--max-parents=0"):
            if found := self._fields(*_LOG, "-1", "--format=%H", choice, "HEAD", "--"):
                return found[0]
        return None

    def first_parents(self, head: str, since: str | None, limit: int) -> list[tuple[str, str]] | None:
        """List (parent, commit) pairs along the first parents of `head`, newest first."""
        span = f"{since}..{head}" if since else head
        if (listed := self._run("rev-list", "--first-parent", "--parents", f"--max-count={limit}", span, "--")) is None:
            return None
        return [(ids[1], ids[0]) for ids in map(str.split, listed.decode().splitlines()) if len(ids) > 1]

    def files_at(self, commit: str) -> list[str] | None:
        """List the files that a commit holds."""
        return self._fields("ls-tree", "-z", "-r", "--name-only", commit)

    def read_files(self, commit: str, paths: Sequence[str], max_bytes: int) -> dict[str, bytes]:
        """Read these files as a commit holds them. Those that are missing or too large are left out."""
        if not paths:
            return {}
        asked = os.fsencode("".join(f"{commit}:{path}\n" for path in paths))
        output = self._run("cat-file", "--batch", feed=asked) or b""
        contents, start = {}, 0
        for path in paths:
            if (end := output.find(b"\n", start)) < 0:
                break
            last_word, start = output[start:end].rpartition(b" ")[2], end + 1
            if last_word.isdigit():
                if (size := int(last_word)) <= max_bytes:
                    contents[path] = output[start : start + size]
                start += size + 1
        return contents

    def changed_between(self, old: str, new: str) -> list[str] | None:
        """List the files that differ between two commits. A renamed file appears under both names."""
        return self._fields("diff-tree", "-z", "-r", "--name-only", "--no-renames", old, new)

    def renames_between(self, old: str, new: str) -> list[tuple[str, str]] | None:
        """List the (from, to) renames of each commit after `old` up to `new`, oldest first."""
        options = ("--format=", "--name-status", "-M", "--diff-filter=R", "--topo-order", "--reverse")
        fields = self._fields(*_LOG, *options, f"{old}..{new}", "--")
        return None if fields is None else list(zip(fields[1::3], fields[2::3], strict=False))

    def work_tree_changes(self, commit: str) -> list[PathChange] | None:
        """List how the tracked files of the work tree differ from a commit."""
        fields = self._fields("diff-index", "-z", "-M", "--name-status", commit, "--")
        return None if fields is None else [change for _, change in _parse_changes(fields)]

    def commit_changes(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[str, PathChange]] | None:
        """List each file that these (parent, commit) pairs change, with its commit."""
        fields = self._fields(*_DIFF_COMMITS, "-z", "--name-status", feed=_pairs_feed(pairs))
        return None if fields is None else list(_parse_changes(fields))

    def commit_patches(self, pairs: Sequence[tuple[str, str]], globs: Sequence[str]) -> list[tuple[str, bytes]] | None:
        """List the patch, without context lines, of each changed file that the globs match, with its commit."""
        if (output := self._run(*_DIFF_COMMITS, "-p", "-U0", "--", *globs, feed=_pairs_feed(pairs))) is None:
            return None
        patches, commit = [], ""
        parts = _PATCH_START.split(output)
        for commit_id, patch in zip(parts[1::2], parts[2::2], strict=True):
            if commit_id:
                commit = commit_id.decode()
            else:
                patches.append((commit, patch))
        return patches

    def head_stamp(self) -> list[tuple[int, int, int]]:
        """Return a value that changes when the work tree goes to another commit. It does not run git.

        A checkout replaces `HEAD`, and a pull, reset or rebase adds to its log. git writes both after the files.
        """
        folder, stamp = self._git_folder(), []
        for name in ("HEAD", "logs/HEAD"):
            with suppress(OSError, ValueError):
                status = os.stat(f"{folder}/{name}")
                stamp.append((status.st_mtime_ns, status.st_size, status.st_ino))
        return stamp

    def branch(self) -> str | None:
        """Return the name of the branch that is checked out, if one is. It does not run git."""
        with suppress(OSError, ValueError), open(f"{self._git_folder()}/HEAD", "rb") as stream:
            name = stream.readline(4096).partition(b"ref: refs/heads/")[2].strip().decode(errors="replace")
            return name if name not in ("", ".invalid") else None  # The latter stands in a reftable repository.
        return None

    def reflog_size(self) -> int:
        """Return the size of the log of `HEAD`, for `commits_logged_after`. It does not run git."""
        with suppress(OSError, ValueError):
            return os.stat(f"{self._git_folder()}/logs/HEAD").st_size
        return 0

    def commits_logged_after(self, reflog_size: int) -> list[LoggedCommit]:
        """List the commits made since the log of `HEAD` had this size, oldest first. It does not run git."""
        commits = []
        with suppress(OSError, ValueError), open(f"{self._git_folder()}/logs/HEAD", "rb") as stream:
            stream.seek(max(reflog_size, self.reflog_size() - _MAX_REFLOG_BYTES))
            for line in stream.read().decode(errors="replace").split("\n"):
                if entry := _REFLOG_COMMIT.fullmatch(line):
                    old, new, kind, subject = entry.groups()
                    commits.append(LoggedCommit(new, subject, old if kind == "amend" else ""))
        return commits

    def common_folder(self) -> str | None:
        """Return the folder that all worktrees of the repository share. It does not run git."""
        folder = self._git_folder()
        if folder != f"{self._root}/.git":
            with suppress(OSError, ValueError):
                folder = _follow_pointer(f"{folder}/commondir")
        return folder if os.path.isfile(f"{folder}/HEAD") else None

    def _git_folder(self) -> str:
        """Return this work tree's own git folder. In a linked worktree or a submodule, `.git` is a file naming it."""
        path = f"{self._root}/.git"
        if os.path.isfile(path):
            with suppress(OSError):
                return _follow_pointer(path)
        return path

    def _fields(self, *arguments: str, feed: bytes = b"") -> list[str] | None:
        """Run a command whose output is fields that each end in a NUL."""
        output = self._run(*arguments, feed=feed)
        return None if output is None else os.fsdecode(output).split("\0")[:-1]

    def _run(self, *arguments: str, feed: bytes = b"") -> bytes | None:
        if not is_git_root(self._root):
            return None
        import subprocess

        environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        # A repository's own settings can name a program as its file monitor.
        command = ["git", "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false", *arguments]
        try:
            done = subprocess.run(
                command,
                cwd=self._root,
                env=environment,
                input=feed,
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            return None
        return done.stdout


def _follow_pointer(file: str) -> str:
    """Return the folder that one of git's pointer files names, which may be relative to that file."""
    with open(file, "rb") as stream:
        target = stream.readline(4096).removeprefix(b"gitdir:").strip()
    return os.path.join(os.path.dirname(file), os.fsdecode(target))


def _pairs_feed(pairs: Sequence[tuple[str, str]]) -> bytes:
    return "".join(f"{commit} {parent}\n" for parent, commit in pairs).encode()


def _parse_changes(fields: list[str]) -> Iterator[tuple[str, PathChange]]:
    """Parse the output of `--name-status`, in which a commit's id may stand before its files."""
    remaining, commit = iter(fields), ""
    for status in remaining:
        if _COMMIT_ID.fullmatch(status):
            commit = status
        elif status.startswith("R"):
            yield commit, PathChange(next(remaining), renamed_to=next(remaining), similarity=int(status[1:]) / 100)
        else:
            yield commit, PathChange(next(remaining), is_deleted=status == "D")
