"""Every git command that Postil runs, and the parsing of its output.

A command returns None when git is missing or fails, or when the root is not a repository. An empty answer always
means that git looked and found nothing. `Git.failure` tells afterwards whether any answer was missing or partial.
"""

import os
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from postil.memory.workspace import git_folder, nested
from postil.memory.workspace.git_process import GitFailed, run_git
from postil.memory.workspace.roots import is_git_root
from postil.protocol.patterns import lazy_pattern
from postil.store.files import is_link

_MAX_REFLOG_BYTES = 1 << 16
_MAX_REFLOG_ENTRIES = 300
_LOG = ("log", "-z")
_DIFF_COMMITS = ("--no-literal-pathspecs", "diff-tree", "--stdin", "-r")
_AS_COMMITTED = "--no-replace-objects"
"""What is stored under a commit's id must not depend on `git replace`."""
_LATEST_TIMESTAMP = 32_503_680_000
"""The year 3000. A commit may claim any date, and Windows converts none that is later."""
_SUBMODULE_MODE = "160000"
_COMMIT_ID = lazy_pattern(r"[0-9a-f]{40,64}")
_REFLOG_LINE = lazy_pattern(r"(?m)^([0-9a-f]{40,64}) ([0-9a-f]{40,64}) [^\t\n]*\t(.*)")
_REFLOG_COMMIT = lazy_pattern(r"commit(?: \(([\w-]+)\))?: ?(.*)")
_TRACED_COMMIT = lazy_pattern(rb"(?m)^commit ([0-9a-f]{40,64}) ([0-9a-f ]*)\n")
_PATCH_START = lazy_pattern(rb"(?m)^(?:([0-9a-f]{40,64})|diff --git .*)$")


class GitStatus(NamedTuple):
    """How the work tree differs from its last commit."""

    head: str | None
    edited: list[str]
    """Tracked or staged files that differ from `head`, the deleted ones too."""
    untracked: list[str]
    clones: list[str]
    """The folders of the repositories inside that are neither tracked nor ignored."""


class PathChange(NamedTuple):
    """One file that a diff touches."""

    path: str
    is_deleted: bool = False
    renamed_to: str | None = None
    similarity: float = 0
    """For a renamed file, from 0 to 1."""
    is_added: bool = False


class BlobChange(NamedTuple):
    """The ids of a file's content before and after a commit. One is empty where there is no such file."""

    commit: str
    path: str
    old_blob: str
    new_blob: str


class LoggedCommit(NamedTuple):
    """A commit that was made in this work tree."""

    id: str
    subject: str
    amends: str
    """The id of the commit that it replaced, or empty."""


class Ancestor(NamedTuple):
    """A commit's place in a history."""

    id: str
    parents: list[str]
    is_cut_off: bool
    """Whether it has parents that a shallow clone lacks."""

    @property
    def first_parent(self) -> str:
        """The id of its first parent, or nothing."""
        return self.parents[0] if self.parents else ""

    @property
    def is_merge(self) -> bool:
        """Whether it has several parents."""
        return len(self.parents) > 1


class CommitText(NamedTuple):
    """A commit's whole message, unmasked, and when it was authored."""

    id: str
    timestamp: int
    message: str


class Trace(NamedTuple):
    """The commits that changed some lines or a path, newest first and without the merges."""

    commits: list[str]
    is_whole: bool
    """False if git failed or ran out of time on the way, so that older ones may be missing."""
    is_cut_off: bool
    """Whether it led to the oldest commit of a shallow clone. That is left out, since it only seems to add all."""


class Git:
    """The repository whose work tree is at a project's root, or in a folder of it. Paths start at that work tree.

    It keeps no answers; `History` does.
    """

    def __init__(self, root: str, folder: str = "") -> None:
        self.folder = folder
        self._root = root
        self._work_tree = os.path.join(root, folder) if folder else root
        self.failure: str | None = None
        """Why the first command that failed did so. While it is None, every answer was whole."""

    def is_usable(self) -> bool:
        """Whether git is installed and accepts this repository."""
        return self._run("rev-parse", "--git-dir") is not None

    def is_shallow(self) -> bool:
        """Whether the clone lacks older commits."""
        return self._run("rev-parse", "--is-shallow-repository") == b"true\n"

    def is_partial(self) -> bool:
        """Whether the clone was made with `--filter`, and so may lack the content of files."""
        keys = r"^(remote\..*\.promisor|extensions\.partialclone)$"
        return bool(self._run("config", "--get-regexp", keys, may_find_nothing=True))

    def is_on_branch(self) -> bool:
        """Whether `HEAD` names a branch. It tells one without commits from a damaged one, which `status` does not."""
        return bool(self._run("symbolic-ref", "HEAD"))

    def sparse_files(self) -> list[str] | None:
        """List the tracked files that a sparse checkout leaves off the disk. Without one it does not run git."""
        if not os.path.isfile(f"{self._git_folder()}/info/sparse-checkout"):
            return []
        entries = self._fields("ls-files", "-z", "-t")
        return None if entries is None else [entry[2:] for entry in entries if entry.startswith("S ")]

    def list_files(self, under: Collection[str] = (), *, fold_untracked: bool = False) -> list[str] | None:
        """List the files that are not ignored, and with a final `/` the folders of submodules and nested repositories.

        With `fold_untracked`, a folder that holds no tracked file is listed in that way too, in place of its files.
        """
        options = ["--directory"] if fold_untracked else []
        entries = self._fields("ls-files", "-z", "-t", "--stage", "-co", *options, "--exclude-standard", "--", *under)
        return None if entries is None else list(dict.fromkeys(map(_parse_listed, entries)))

    def submodules(self) -> list[str] | None:
        """List the folders of the submodules, checked out or not. One that `.gitmodules` does not name counts too."""
        if (entries := self._fields("ls-files", "-z", "--stage")) is None:
            return None
        return [entry.partition("\t")[2] for entry in entries if entry.startswith(_SUBMODULE_MODE)]

    def submodule_commit(self, commit: str, folder: str) -> str | None:
        """Return the commit at which a commit of this repository has a submodule."""
        entries = self._fields("ls-tree", "-z", commit, "--", folder)
        return entries[0].split()[2] if entries and entries[0].startswith(_SUBMODULE_MODE) else None

    def is_ignored(self, path: str) -> bool:
        """Whether the ignore rules cover this path, as a file or as a folder. It need not exist."""
        parts = path.split("/")
        if any(is_link(os.path.join(self._work_tree, *parts[: end + 1])) for end in range(len(parts))):
            return False  # git refuses to look beyond a link.
        if inner := nested.repository_of(self._work_tree, path.rpartition("/")[0]):
            rules = Git(self._root, f"{self.folder}/{inner}".lstrip("/"))
            return self.is_ignored(inner) or rules.is_ignored(path[len(inner) + 1 :])
        command = ("--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin")
        return bool(self._run(*command, feed=os.fsencode(f"./{path}\0./{path}/\0"), may_find_nothing=True))

    def files_with_word(self, word: str, *, staged: bool = False) -> list[str] | None:
        """List the files that hold this whole word. Attributes may call any file binary, so those count too."""
        where = "--cached" if staged else "--untracked"
        return self._fields("grep", "-z", "-l", "-w", "-F", where, "-e", word, may_find_nothing=True)

    def files_on_disk_with_word(self, word: str) -> list[str] | None:
        """List the files that hold this whole word and that no ignore file covers, in nested repositories too."""
        options = ("-z", "-l", "-w", "-F", "--no-index", "--exclude-standard")
        return self._fields("grep", *options, "-e", word, may_find_nothing=True)

    def has_staged_changes(self) -> bool:
        """Whether anything has been added for the next commit."""
        return bool(self._run("diff-index", "--cached", "--name-only", "HEAD", "--"))

    def status(self) -> GitStatus | None:
        """Compare the work tree with its last commit."""
        options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules", "-uall")
        if (entries := self._fields("status", "-z", *options)) is None:
            return None
        head, edited, untracked, clones = None, [], [], []
        for entry in entries:
            if entry.startswith("# branch.oid ") and not entry.endswith(")"):
                head = entry.rpartition(" ")[2]
            elif entry.startswith("? ") and entry.endswith("/"):
                clones.append(entry[2:-1])
            elif entry.startswith("? "):
                untracked.append(entry[2:])
            elif entry.startswith(("1 ", "u ")):
                edited.append(entry.split(" ", 8 if entry[0] == "1" else 10)[-1])
        return GitStatus(head, edited, untracked, clones)

    def head(self) -> tuple[str, int] | None:
        """Return the id of `HEAD`, and when it was committed."""
        fields = (self._run("rev-list", "-1", "--timestamp", "--ignore-missing", "HEAD", "--") or b"").split()
        return (fields[1].decode(), int(fields[0])) if fields else None

    def resolve_commit(self, revision: str) -> str | None:
        """Return the id of the commit that a user's revision names."""
        # In two steps, since the suffix would become part of a search such as `:/message`.
        named = self._verify(revision)
        commit = self._verify(f"{named}^{{commit}}") if named.isalnum() else ""
        return commit or None

    def has_commit(self, commit: str) -> bool:
        """Whether the repository still holds this commit."""
        return self._verify(f"{commit}^{{commit}}").isalnum()

    def merge_base(self, first: str, second: str) -> str | None:
        """Return the commit at which the histories of two commits part."""
        return (self._run("merge-base", first, second, may_find_nothing=True) or b"").decode().strip() or None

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

    def parents_between(self, old: str, new: str) -> dict[str, list[str]] | None:
        """Return the parents of each commit that descends from `old` and leads to `new`."""
        if (listed := self._run("rev-list", "--ancestry-path", "--parents", f"{old}..{new}", "--")) is None:
            return None
        return {ids[0]: ids[1:] for ids in map(str.split, listed.decode().splitlines())}

    def blob_changes(self, pairs: Sequence[tuple[str, str]], under: Sequence[str]) -> list[BlobChange] | None:
        """List each file under these paths that these (parent, commit) pairs change. It needs no file's content."""
        options = ("--stdin", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules")
        if (fields := self._fields("diff-tree", *options, "--", *under, feed=_pairs_feed(pairs))) is None:
            return None
        changes, remaining, commit = [], iter(fields), ""
        for field in remaining:
            if field.startswith(":"):
                old, new = (blob if blob.strip("0") else "" for blob in field.split()[2:4])
                changes.append(BlobChange(commit, next(remaining), old, new))
            else:
                commit = field
        return changes

    def read_blobs(self, blobs: Sequence[str]) -> dict[str, bytes]:
        """Read files' contents by their ids. Those that the clone lacks are left out."""
        return {blob: data for blob, data in zip(blobs, self._read_objects(blobs), strict=False) if data is not None}

    def files_at(self, commit: str) -> list[str] | None:
        """List the files that a commit holds."""
        return self._fields("ls-tree", "-z", "-r", "--name-only", commit)

    def read_files(self, commit: str, paths: Sequence[str], max_bytes: int) -> dict[str, bytes]:
        """Read these files as a commit holds them. Those that are too large, or that the clone lacks, are left out."""
        contents = {}
        for path, data in zip(paths, self._read_objects([f"{commit}:{path}" for path in paths]), strict=False):
            if data is None:
                if not self.failure and self.is_partial():
                    self.failure = f"git lacks a version of {path}"
            elif len(data) <= max_bytes:
                contents[path] = data
        return contents

    def changed_between(self, old: str, new: str) -> list[str] | None:
        """List the files that differ between two commits. A renamed file appears under both names."""
        return self._fields("diff-tree", "-z", "-r", "--name-only", "--no-renames", old, new)

    def work_tree_changes(self, commit: str) -> list[PathChange] | None:
        """List how the tracked files of the work tree differ from a commit."""
        command = ("diff-index", "-z", "--name-status", "--ignore-submodules=dirty")
        fields = self._fields_with_renames(command, commit, "--")
        return None if fields is None else [change for _, change in _parse_changes(fields)]

    def commit_changes(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[str, PathChange]] | None:
        """List each file that these (parent, commit) pairs change, with its commit."""
        fields = self._fields_with_renames((*_DIFF_COMMITS, "-z", "--name-status"), feed=_pairs_feed(pairs))
        return None if fields is None else list(_parse_changes(fields))

    def commit_patches(self, pairs: Sequence[tuple[str, str]], globs: Sequence[str]) -> list[tuple[str, bytes]] | None:
        """List the patch, without context lines, of each changed file that the globs match, with its commit."""
        options = ("-M", "-p", "-U0", "--text", "--full-index")
        if (output := self._run(*_DIFF_COMMITS, *options, "--", *globs, feed=_pairs_feed(pairs))) is None:
            return None
        patches, commit = [], ""
        parts = _PATCH_START.split(output)
        for commit_id, patch in zip(parts[1::2], parts[2::2], strict=True):
            if commit_id:
                commit = commit_id.decode()
            else:
                patches.append((commit, patch))
        return patches

    def ancestors(self, head: str, limit: int) -> list[Ancestor] | None:
        """List a commit and its latest ancestors by date, so a parent may come before one of its children."""
        if (listed := self._run(_AS_COMMITTED, "rev-list", "--parents", f"--max-count={limit}", head, "--")) is None:
            return None
        cut_off = git_folder.shallow_commits(self._work_tree)
        return [
            Ancestor(commit, parents, commit in cut_off)
            for commit, *parents in map(str.split, listed.decode().splitlines())
        ]

    def is_ancestor(self, commit: str, head: str) -> bool:
        """Whether a commit is `head` or one of its ancestors."""
        return self._run(_AS_COMMITTED, "merge-base", "--is-ancestor", commit, head) is not None

    def commit_messages(self, commits: Sequence[str]) -> list[CommitText] | None:
        """Read the messages of these commits, in the same order."""
        if not commits:
            return []
        options = ("--no-walk=unsorted", "--stdin", "--format=%H %at %B")
        if (output := self._run(_AS_COMMITTED, *_LOG, *options, feed="\n".join([*commits, ""]).encode())) is None:
            return None
        records = (record.split(" ", 2) for record in output.decode(errors="replace").split("\0")[:-1])
        return [
            CommitText(commit, min(int(time), _LATEST_TIMESTAMP) if time.isdigit() else 0, message)
            for commit, time, message in records
        ]

    def files_changed_by(self, commits: Sequence[Ancestor]) -> dict[str, list[PathChange]] | None:
        """List what each commit changes from its first parent. Where content is missing, renames must be exact."""
        command = (_AS_COMMITTED, *_DIFF_COMMITS, "--root", "-z", "--name-status")
        feed = "".join(f"{commit.id} {commit.first_parent}".strip() + "\n" for commit in commits).encode()
        for renames in ("-M", "-M100%"):
            if (fields := self._fields(*command, renames, feed=feed)) is not None:
                changes: dict[str, list[PathChange]] = {}
                for commit, change in _parse_changes(fields):
                    changes.setdefault(commit, []).append(change)
                return changes
        return None

    def trace_lines(self, head: str, path: str, spans: Sequence[tuple[int, int]], seconds: float) -> Trace:
        """Follow lines of a file as `head` holds it back through its commits and renames, for at most this long."""
        ranges = [f"-L{first},{last}:{path}" for first, last in spans]
        return self._trace(["--date-order", *ranges, head, "--"], seconds)

    def trace_path(self, head: str, path: str, seconds: float, *, is_file: bool) -> Trace:
        """List the commits of a folder, or of a file through its renames, for at most this long."""
        return self._trace(["--follow" if is_file else "--no-follow", head, "--", path or "."], seconds)

    def committed_name(self, head: str, path: str) -> str:
        """Return the name that a file has in `head`. It is another if a rename has been staged since."""
        if self._fields("ls-tree", "-z", head, "--", path):
            return path
        return next((change.path for change in self.work_tree_changes(head) or () if change.renamed_to == path), path)

    def head_in_files(self) -> str | None:
        """Return the id of `HEAD` if that can be told without running git."""
        return git_folder.read_head(self._work_tree)

    def refs_stamp(self) -> Hashable:
        """Return a value that changes with `HEAD` while `head_in_files` cannot tell it. It does not run git."""
        return tuple(git_folder.refs_stamp(self._work_tree))

    def shallow_stamp(self) -> str:
        """Return a value that changes when a shallow clone gains or loses older commits. It does not run git."""
        return str(git_folder.stamp_shared_files(self._work_tree, "shallow", "info/grafts"))

    def head_stamp(self) -> object:
        """Return a value that changes when this or a nested work tree goes to another commit. It does not run git."""
        return git_folder.head_stamp(self._work_tree), nested.checkout_stamp(self._work_tree)

    def index_stamp(self) -> Hashable:
        """Return a value that changes when what is staged does. It does not run git."""
        return tuple(git_folder.stamp_files(self._work_tree, "index"))

    def branch(self) -> str | None:
        """Return the name of the branch that is checked out, if one is. It runs git only for a reftable."""
        head = b""
        if self._has_reftable():
            head = self._run("symbolic-ref", "--quiet", "HEAD", may_find_nothing=True) or b""
        else:
            with suppress(OSError, ValueError), open(f"{self._git_folder()}/HEAD", "rb") as stream:
                head = stream.readline(4096)
        return head.partition(b"refs/heads/")[2].strip().decode(errors="replace") or None

    def branches_with(self, commit: str) -> list[str] | None:
        """List the local branches that hold a commit."""
        output = self._run("for-each-ref", "--format=%(refname:lstrip=2)", f"--contains={commit}", "refs/heads")
        return None if output is None else output.decode(errors="replace").splitlines()

    def branch_tip(self, branch: str) -> str | None:
        """Return a local branch's last commit or, if it has been deleted, the one at which it was last left."""
        left = f"checkout: moving from {branch} to "
        tips = (old for old, _, message in reversed(self._reflog_after(0)) if message.startswith(left))
        return self._verify(f"refs/heads/{branch}") or next(tips, None)

    def head_contains(self, commit: str) -> bool:
        """Whether a commit is `HEAD` or one of its ancestors."""
        return self._run("rev-list", "-1", commit, "--not", "HEAD", "--") == b""

    def last_commit_with(self, path: str) -> str | None:
        """Return the commit before the latest one that deleted a file."""
        fields = self._fields(*_LOG, "-1", "--format=%P", "--no-renames", "--diff-filter=D", "HEAD", "--", path)
        return fields[0].partition(" ")[0] if fields else None

    def reflog_size(self) -> int:
        """Return the size of the log of `HEAD`, for `commits_logged_after`. It runs git only for a reftable."""
        if self._has_reftable():
            return int(self._run("rev-list", "--walk-reflogs", "--count", "--ignore-missing", "HEAD", "--") or 0)
        with suppress(OSError, ValueError):
            return os.stat(f"{self._git_folder()}/logs/HEAD").st_size
        return 0

    def commits_logged_after(self, reflog_size: int) -> list[LoggedCommit]:
        """List the commits made since the log of `HEAD` had this size, oldest first."""
        return [
            LoggedCommit(new, commit[2], old if commit[1] == "amend" else "")
            for old, new, message in self._reflog_after(reflog_size)
            if (commit := _REFLOG_COMMIT.fullmatch(message))
        ]

    def common_folder(self) -> str | None:
        """Return the folder that all worktrees of the repository share. It does not run git."""
        return git_folder.common_folder(self._work_tree)

    def _trace(self, arguments: Sequence[str], seconds: float) -> Trace:
        """Run `git log`, and keep what it has found even if it does not finish."""
        command = (_AS_COMMITTED, "log", "-M", "--no-patch", "--format=commit %H %P", *arguments)
        try:
            output, is_whole = run_git(self._root, self.folder, command, seconds=seconds), True
        except GitFailed as error:
            self.failure = self.failure or str(error)
            output, is_whole = error.output, False
        found = [commit.decode() for commit, parents in _TRACED_COMMIT.findall(output) if b" " not in parents]
        cut_off = git_folder.shallow_commits(self._work_tree)
        return Trace([commit for commit in found if commit not in cut_off], is_whole, not cut_off.isdisjoint(found))

    def _reflog_after(self, size: int) -> list[tuple[str, str, str]]:
        """List the (old id, new id, message) entries that the log of `HEAD` has gained, oldest first."""
        if not self._has_reftable():
            with suppress(OSError, ValueError), open(f"{self._git_folder()}/logs/HEAD", "rb") as stream:
                stream.seek(max(size, self.reflog_size() - _MAX_REFLOG_BYTES))
                return _REFLOG_LINE.findall(stream.read().decode(errors="replace"))
            return []
        if (count := min(self.reflog_size() - size, _MAX_REFLOG_ENTRIES)) <= 0:
            return []
        # git shows no old ids, so one more entry is read.
        output = self._run(*_LOG, "--walk-reflogs", f"-{count + 1}", "--format=%H%x00%gs", "HEAD", "--") or b""
        fields = output.decode(errors="replace").split("\0")[:-1]
        ids, messages = fields[::2], fields[1::2]
        return list(zip([*ids[1:], ""], ids, messages[:count], strict=False))[::-1]

    def _has_reftable(self) -> bool:
        """Whether refs and their logs are in binary tables, which only git can read."""
        return os.path.isdir(f"{self._git_folder()}/reftable")

    def _git_folder(self) -> str:
        return git_folder.git_folder(self._work_tree)

    def _read_objects(self, names: Sequence[str]) -> Iterator[bytes | None]:
        """Yield the content of each object, or None for one that is missing. If git fails, yield nothing."""
        if not names:
            return
        output = self._run("cat-file", "--batch", feed=os.fsencode("".join(f"{name}\n" for name in names))) or b""
        start = 0
        while (end := output.find(b"\n", start)) >= 0:
            last_word, start = output[start:end].rpartition(b" ")[2], end + 1
            if last_word.isdigit():
                yield output[start : start + int(last_word)]
                start += int(last_word) + 1
            else:
                yield None

    def _verify(self, revision: str) -> str:
        """Return what git makes of a revision, or nothing. Some that it does not know are fatal, yet no failure."""
        with suppress(GitFailed):
            if is_git_root(self._work_tree):
                command = ("rev-parse", "--verify", "--end-of-options", revision)
                return run_git(self._root, self.folder, command).decode().strip()
        return ""

    def _fields_with_renames(self, command: Sequence[str], *arguments: str, feed: bytes = b"") -> list[str] | None:
        """Run a diff that finds renames. In a clone without the files' content, only the exact ones can be found."""
        fields = self._fields(*command, "-M", *arguments, feed=feed)
        if fields is None and self.is_partial():
            return self._fields(*command, "-M100%", *arguments, feed=feed)
        return fields

    def _fields(self, *arguments: str, feed: bytes = b"", may_find_nothing: bool = False) -> list[str] | None:
        """Run a command whose output is fields that each end in a NUL."""
        output = self._run(*arguments, feed=feed, may_find_nothing=may_find_nothing)
        return None if output is None else os.fsdecode(output).split("\0")[:-1]

    def _run(self, *arguments: str, feed: bytes = b"", may_find_nothing: bool = False) -> bytes | None:
        if not is_git_root(self._work_tree):
            return None
        try:
            return run_git(self._root, self.folder, arguments, feed, may_find_nothing=may_find_nothing)
        except GitFailed as error:
            self.failure = self.failure or str(error)
            return None


def _parse_listed(entry: str) -> str:
    """Return the path in an entry of `ls-files -t --stage`: `? PATH`, or a letter, mode, id, stage, tab and path."""
    if entry[0] == "?":
        return entry[2:]
    path = entry.partition("\t")[2]
    return f"{path}/" if entry.startswith(_SUBMODULE_MODE, 2) else path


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
            yield commit, PathChange(next(remaining), is_deleted=status == "D", is_added=status == "A")
