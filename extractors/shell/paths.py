"""Finding the files that a command writes, deletes and reads."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from postil.extractors.shell.arguments import Command, expand_keys
from postil.extractors.shell.state import UNKNOWN

_REMOTE = re.compile(r"[^/]+:")
_FILE_NAME = re.compile(r"[^.].*\.\w+$|\.\w+$|[A-Z]\w*file$")
_PATH_NOT_BRANCH = re.compile(r"^\.|\.[a-zA-Z]\w*$(?<!\.x)|[*]|/$")


@dataclass(slots=True)
class FileEffects:
    """The paths that one command touches, as it gives them."""

    writes: list[str] = field(default_factory=list)
    deletes: list[str] = field(default_factory=list)
    reads: list[str] = field(default_factory=list)
    moves: list[str] = field(default_factory=list)
    """The sources of a move. They are gone from their place, but their content is not lost."""
    folder: str | None = None
    """The folder that the paths are relative to, if an option such as `git -C` names one."""


def find_file_effects(command: Command) -> FileEffects:
    """Find the files that a command touches. An unknown program touches none."""
    handler = _PROGRAMS.get(command.program)
    return handler(command) if handler else FileEffects()


def predict_output(command: Command) -> str | None:
    """Return what the command prints to the next one in a pipeline, or None if its text does not tell."""
    if command.program == "find":
        return "\n".join(predict_found_paths(command))
    if command.program in ("echo", "printf"):
        words = command.words[1:] if command.words[:1] in (["-e"], ["-n"]) else command.words
        return " ".join(takewhile(bool, words)).replace("\\n", "\n")
    return command.stdin if command.program == "cat" and not command.operands else None


def predict_found_paths(find: Command) -> list[str]:
    """Return globs for the paths that a `find` command may match."""
    words = [word for word in find.words if word not in ("-L", "-H", "-P")]
    roots = list(takewhile(lambda word: word[:1] not in "-(!", words)) or ["."]
    tests = {"-name": list[str](), "-iname": [], "-path": []}
    if "-prune" not in words:
        for (before, test), (_, value) in pairwise(pairwise(["", *words])):
            if test in tests and before not in ("!", "-not"):
                tests[test].append(value)
    names = tests["-name"] + tests["-iname"] or ["*"]
    return tests["-path"] or [posixpath.join(root, name) for root in roots[:64] for name in names[:16]]


def _copy_effects(command: Command, operands: list[str] | None = None) -> FileEffects:
    operands = command.operands if operands is None else operands
    folders = command.values("-t", "--target-directory")
    if command.program == "install" and command.has("-d"):
        return FileEffects()
    if command.program == "ln" and len(operands) == 1:
        folders = folders or ["."]
    sources, target = (operands, folders[0]) if folders else (operands[:-1], "".join(operands[-1:]))
    if not sources or (command.program in ("rsync", "scp") and _REMOTE.match(target)):
        return FileEffects()
    names = [posixpath.basename(source.rstrip("/").rpartition(":")[2]) for source in sources]
    inside = [posixpath.join(target, name) for name in names]
    if command.program == "rsync" and any(source.endswith("/") for source in sources):
        writes = [target]
    elif folders or len(sources) > 1 or target.endswith(("/", ".")) or "*" in sources[0]:
        writes = [posixpath.join(target, "*") if UNKNOWN in path else path for path in inside]
    elif _FILE_NAME.match(names[0]) and not _FILE_NAME.match(posixpath.basename(target)):
        # Only the disk knows whether the target is a folder.
        writes = [target, *inside]
    else:
        writes = [target]
    return FileEffects(writes, moves=sources if command.program in ("mv", "git") else [])


def _edit_effects(command: Command) -> FileEffects:
    files = command.operands
    # BSD sed takes the backup suffix as a word of its own.
    if command.has("-i") and files[:1] in ([""], [".bak"]):
        files = files[1:]
    if not command.values("-e", "--expression", "-f", "--file") and not command.values("-E"):
        files = files[1:]
    if command.has("-i", "--in-place"):
        return FileEffects(files)
    return FileEffects(reads=files if command.program == "sed" else [])


def _download_effects(command: Command) -> FileEffects:
    if command.program == "curl":
        names = command.values("-o", "--output")
        uses_remote_name = command.has("-O", "--remote-name")
    else:
        names = command.values("-O", "--output-document")
        uses_remote_name = not names and not command.has("--spider")
    if uses_remote_name:
        names += [url.partition("?")[0].partition("://")[2].partition("/")[2] for url in command.operands]
        names = [posixpath.basename(name) for name in names]
    return FileEffects(names, folder=next(iter(command.values("--output-dir", "-P", "--directory-prefix")), None))


def _git_effects(command: Command) -> FileEffects:
    action, *paths = command.operands or [""]
    files = FileEffects()
    if action == "rm" and not command.has("--cached"):
        files.deletes = paths
    elif action == "clean":
        files.deletes = paths or ["."]
    elif action == "mv":
        files = _copy_effects(command, paths)
    elif action == "restore" and (command.has("-W", "--worktree") or not command.has("-S", "--staged")):
        files.writes = paths[1:] if "-s" in command.words else paths
    elif action == "checkout" and "--" in command.words:
        files.writes = command.words[command.words.index("--") + 1 :]
    elif action == "checkout" and not command.has("-b", "-B", "--orphan"):
        is_path = command.has("--ours", "--theirs") or (paths and _PATH_NOT_BRANCH.search(paths[0]))
        files.writes = paths if is_path else paths[1:]
    if "-C" in takewhile(lambda word: word != action, command.words):
        files.folder = posixpath.join("", *command.values("-C"))
    return files


def _dd_effects(command: Command) -> FileEffects:
    writes, reads = ([word[3:] for word in command.words if word.startswith(key)] for key in ("of=", "if="))
    return FileEffects(writes, reads=reads)


_PROGRAMS: dict[str, Callable[[Command], FileEffects]] = expand_keys({
    "tee|touch|truncate|sponge": lambda command: FileEffects(command.operands),
    "rm|unlink|rmdir|shred|rimraf|trash": lambda command: FileEffects(deletes=command.operands),
    "cat|head|tail|less|more|bat|nl|tac": lambda command: FileEffects(
        reads=[operand for operand in command.operands if not operand.startswith("+")]
    ),
    "sort|pandoc": lambda command: FileEffects(command.values("-o", "--output")),
    "find": lambda command: FileEffects(deletes=predict_found_paths(command) if "-delete" in command.words else []),
    "cp|mv|install|ln|rsync|scp": _copy_effects,
    "sed|perl|ruby": _edit_effects,
    "curl|wget": _download_effects,
    "git": _git_effects,
    "dd": _dd_effects,
})  # fmt: skip
