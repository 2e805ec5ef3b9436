"""The files that a program writes, deletes and reads."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from postil.extractors.shell.arguments import Command, by_name
from postil.extractors.shell.scope import UNKNOWN

_REMOTE = re.compile(r"[^/]+:")
_FILE_NAME = re.compile(r"[^.].*\.\w+$|\.\w+$|[A-Z]\w*file$")
_PATH_NOT_BRANCH = re.compile(r"^\.|\.[a-zA-Z]\w*$(?<!\.x)|[*]|/$")


@dataclass(slots=True)
class Touched:
    writes: list[str] = field(default_factory=list)
    deletes: list[str] = field(default_factory=list)
    reads: list[str] = field(default_factory=list)
    moves: list[str] = field(default_factory=list)
    """Gone from their place, but not lost."""
    folder: str | None = None


def touched_by(command: Command) -> Touched:
    read = _PROGRAMS.get(command.program)
    return read(command) if read else Touched()


def printed_by(command: Command) -> str | None:
    """What the next command of a pipeline receives, where that is plain to see."""
    if command.program == "find":
        return "\n".join(found_by(command))
    if command.program in ("echo", "printf"):
        return " ".join(takewhile(bool, command.words[command.words[:1] in (["-e"], ["-n"]) :])).replace("\\n", "\n")
    return command.stdin if command.program == "cat" and not command.operands else None


def found_by(find: Command) -> list[str]:
    """Globs for what a `find` may match."""
    words = [word for word in find.words if word not in ("-L", "-H", "-P")]
    roots = list(takewhile(lambda word: word[:1] not in "-(!", words)) or ["."]
    tests = {"-name": list[str](), "-iname": [], "-path": []}
    if "-prune" not in words:
        for (before, test), (_, value) in pairwise(pairwise(["", *words])):
            if test in tests and before not in ("!", "-not"):
                tests[test].append(value)
    names = tests["-name"] + tests["-iname"] or ["*"]
    return tests["-path"] or [posixpath.join(root, name) for root in roots[:64] for name in names[:16]]


def _copy(command: Command, operands: list[str] | None = None) -> Touched:
    operands = command.operands if operands is None else operands
    folders = command.values("-t", "--target-directory")
    if command.program == "install" and command.has("-d"):
        return Touched()
    if command.program == "ln" and len(operands) == 1:
        folders = folders or ["."]
    sources, target = (operands, folders[0]) if folders else (operands[:-1], "".join(operands[-1:]))
    if not sources or (command.program in ("rsync", "scp") and _REMOTE.match(target)):
        return Touched()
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
    return Touched(writes, moves=sources if command.program in ("mv", "git") else [])


def _edit(command: Command) -> Touched:
    files = command.operands
    # BSD sed takes the backup suffix as a word of its own.
    if command.has("-i") and files[:1] in ([""], [".bak"]):
        files = files[1:]
    if not command.values("-e", "--expression", "-f", "--file") and not command.values("-E"):
        files = files[1:]
    if command.has("-i", "--in-place"):
        return Touched(files)
    return Touched(reads=files if command.program == "sed" else [])


def _download(command: Command) -> Touched:
    is_curl = command.program == "curl"
    names = command.values("-o", "--output") if is_curl else command.values("-O", "--output-document")
    if command.has("-O", "--remote-name") if is_curl else not names and not command.has("--spider"):
        names += [url.partition("?")[0].partition("://")[2].partition("/")[2] for url in command.operands]
        names = [posixpath.basename(name) for name in names]
    return Touched(names, folder=next(iter(command.values("--output-dir", "-P", "--directory-prefix")), None))


def _git(command: Command) -> Touched:
    action, *paths = command.operands or [""]
    touched = Touched()
    if action == "rm" and not command.has("--cached"):
        touched.deletes = paths
    elif action == "clean":
        touched.deletes = paths or ["."]
    elif action == "mv":
        touched = _copy(command, paths)
    elif action == "restore" and (command.has("-W", "--worktree") or not command.has("-S", "--staged")):
        touched.writes = paths[1:] if "-s" in command.words else paths
    elif action == "checkout" and "--" in command.words:
        touched.writes = command.words[command.words.index("--") + 1 :]
    elif action == "checkout" and not command.has("-b", "-B", "--orphan"):
        is_path = command.has("--ours", "--theirs") or (paths and _PATH_NOT_BRANCH.search(paths[0]))
        touched.writes = paths if is_path else paths[1:]
    if "-C" in takewhile(lambda word: word != action, command.words):
        touched.folder = posixpath.join("", *command.values("-C"))
    return touched


def _dd(command: Command) -> Touched:
    writes, reads = ([word[3:] for word in command.words if word.startswith(key)] for key in ("of=", "if="))
    return Touched(writes, reads=reads)


_PROGRAMS: dict[str, Callable[[Command], Touched]] = by_name({
    "tee|touch|truncate|sponge": lambda command: Touched(command.operands),
    "rm|unlink|rmdir|shred|rimraf|trash": lambda command: Touched(deletes=command.operands),
    "cat|head|tail|less|more|bat|nl|tac": lambda command: Touched(
        reads=[operand for operand in command.operands if not operand.startswith("+")]
    ),
    "sort|pandoc": lambda command: Touched(command.values("-o", "--output")),
    "find": lambda command: Touched(deletes=found_by(command) if "-delete" in command.words else []),
    "cp|mv|install|ln|rsync|scp": _copy,
    "sed|perl|ruby": _edit,
    "curl|wget": _download,
    "git": _git,
    "dd": _dd,
})  # fmt: skip
