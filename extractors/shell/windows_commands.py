"""Restating the commands of PowerShell and cmd as the Unix commands that have the same effects."""

import posixpath
import re
from collections.abc import Callable
from itertools import dropwhile

from postil.extractors.shell.arguments import Command, expand_keys
from postil.extractors.shell.state import UNKNOWN, ShellState

_ALIASES = {
    "remove-item": "del|erase|rd", "copy-item": "cpi|copy", "move-item": "move", "rename-item": "rni|ren",
    "new-item": "", "set-content": "add-content|clear-content|clc|out-file|tee-object|export-csv",
    "get-content": "", "get-childitem": "gci", "get-item": "", "set-location": "chdir", "push-location": "",
    "pop-location": "", "invoke-webrequest": "iwr|invoke-restmethod|irm", "invoke-expression": "",
    "start-process": "saps", "write-output": "", "xcopy": "robocopy",
}  # fmt: skip
_NAMES = {alias: name for name, aliases in _ALIASES.items() for alias in (name, *aliases.split("|")) if alias}
_SHARED_NAMES = expand_keys({
    "rm|rmdir|ri": "remove-item", "cp": "copy-item", "mv|mi": "move-item", "rename": "rename-item", "ni": "new-item",
    "ls|dir": "get-childitem", "gi": "get-item", "cat|type|gc": "get-content", "tee|ac": "set-content",
    "cd|sl": "set-location", "pushd": "push-location", "iex": "invoke-expression",
})  # fmt: skip
"""The names that mean something else in Bash, or take other options there."""

_VALUE_PARAMETERS = (
    "path", "literalpath", "filepath", "destination", "newname", "name", "value", "filter", "include", "exclude",
    "itemtype", "type", "encoding", "erroraction", "ea", "totalcount", "tail", "head", "first", "last", "depth", "uri",
    "outfile", "method", "body", "headers", "argumentlist", "args", "workingdirectory", "windowstyle", "verb",
    "inputobject", "command", "width",
)  # fmt: skip
"""The cmdlets' parameters that take a value. An abbreviation means the first that it begins."""
_CMD_SWITCH = re.compile(r"(?:/{1,2}(?:-?[a-z?]|mir|mov|move|purge|min|wait)(?::\S*)?)+", re.IGNORECASE)
_CMD_CONDITION = re.compile(r"exist|defined|errorlevel", re.IGNORECASE)


def is_windows_command(program: str) -> bool:
    """Tell whether only Windows' shells, or PowerShell, have a command of this name."""
    return program in _NAMES or program in ("cmd", "powershell", "pwsh")


def restate(command: Command, shell: ShellState) -> list[str] | None:
    """Return the words of the Unix command that does the same, or None if this is no command of those shells."""
    if shell.dialect == "cmd" and (inner := _unwrap_cmd_keyword(command, shell)) is not None:
        return inner
    is_built_in = shell.dialect != "bash" and command.path.lower() == command.program
    name = _NAMES.get(command.program) or (_SHARED_NAMES.get(command.program) if is_built_in else None)
    if shell.dialect == "powershell" and command.program == "start":
        name = "start-process"
    if name is None:
        return None
    arguments = _Arguments(command)
    program, *words = _RESTATEMENTS[name](arguments)
    # With its folder, `rm` is not taken for PowerShell's alias again.
    return [] if arguments.is_dry_run else [f"/bin/{program}", *words]


class _Arguments:
    """A cmdlet's arguments. Each is a list, since commas join several values into one argument."""

    def __init__(self, command: Command) -> None:
        self._named: dict[str, list[str]] = {}
        self._positional: list[list[str]] = []
        self._piped = (command.stdin or "").splitlines()
        self.is_dry_run = False
        groups: list[list[str]] = []
        for before, word in zip(["", *command.words], command.words, strict=False):
            if before == "," and groups:
                groups[-1].append(word)
            elif word != "," and not _CMD_SWITCH.fullmatch(word):
                groups.append([word])
        rest = iter(groups)
        for first, *others in rest:
            if not first.startswith("-") or len(first) == 1:
                self._positional.append([first, *others])
                continue
            given, colon, value = first[1:].partition(":")
            self.is_dry_run |= first.lower() in ("-whatif", "-whatif:true", "-?")
            # One letter is more likely a switch of Unix, as in `rm -f`.
            names = (name for name in _VALUE_PARAMETERS if len(given) > 1 and name.startswith(given.lower()))
            if name := next(names, None):
                self._named[name] = [value, *others] if colon and value else next(rest, [])

    def named(self, *names: str) -> list[str]:
        """Return the values of the first of these parameters that is given."""
        return next((self._named[name] for name in names if name in self._named), [])

    def take(self, *names: str) -> list[str]:
        """Return a parameter that is given by one of these names, or else in the next position."""
        return self.named(*names) or (self._positional.pop(0) if self._positional else [])

    def take_path(self) -> list[str]:
        """Return the paths that the command works on."""
        return self.take("path", "literalpath", "filepath")

    def take_items(self) -> list[str]:
        """Return the paths in all remaining positions or, if there are none, those that are piped in."""
        paths = self.take_path()
        while self._positional:
            paths = paths + self._positional.pop(0)
        return paths or self._piped

    def take_source_and_target(self, *names: str) -> tuple[list[str], list[str]]:
        """Return what is copied or moved, and where to."""
        is_piped = self._piped and not self.named("path", "literalpath")
        return (self._piped if is_piped else self.take_path()), self.take(*names)

    def narrow(self, paths: list[str]) -> list[str]:
        """Return what `-Filter` or `-Include` selects in these folders."""
        globs = self.named("filter", "include")[:16]
        return [posixpath.join(path.removesuffix("*"), glob) for path in paths[:64] for glob in globs] or paths


def _restate_transfer(program: str, arguments: _Arguments) -> list[str]:
    sources, target = arguments.take_source_and_target("destination")
    return [program, "--", *_slashed(sources), *_slashed(target[:1] or ["."])]


def _restate_rename(arguments: _Arguments) -> list[str]:
    sources, names = arguments.take_source_and_target("newname")
    source = "".join(_slashed(sources[:1]))
    return ["mv", "--", source, posixpath.join(posixpath.dirname(source), "".join(names[:1]) or UNKNOWN)]


def _restate_new_item(arguments: _Arguments) -> list[str]:
    is_folder = "".join(arguments.named("itemtype", "type")).lower().startswith("d")
    paths, names = _slashed(arguments.take_path()) or ["."], arguments.named("name")[:1]
    return ["mkdir" if is_folder else "touch", "--", *(posixpath.join(path, *names) for path in paths)]


def _restate_listing(arguments: _Arguments) -> list[str]:
    """Restate `Get-ChildItem` as an `echo` of what it finds, for the next command in the pipeline."""
    paths = _slashed(arguments.take_path()) or ["."]
    globs = arguments.take("filter", "include")[:16]
    found = [posixpath.join(path.removesuffix("*"), glob) for path in paths[:64] for glob in globs]
    return ["echo", "\n".join(found or [path if "*" in path else posixpath.join(path, "*") for path in paths])]


def _restate_download(arguments: _Arguments) -> list[str]:
    output = [word for path in _slashed(arguments.named("outfile")) for word in ("-o", path)]
    return ["curl", *output, *arguments.take("uri")]


def _restate_start(arguments: _Arguments) -> list[str]:
    program, words = arguments.take("filepath"), " ".join(arguments.take("argumentlist", "args")).split()
    return ["env", "-C", "".join(_slashed(arguments.named("workingdirectory"))) or ".", *program, *words]


def _unwrap_cmd_keyword(command: Command, shell: ShellState) -> list[str] | None:
    """Return the command that follows one of cmd's keywords, or None if this is no keyword. `set` changes `shell`."""
    words = list(dropwhile(lambda word: word.lower() == "not" or _CMD_SWITCH.fullmatch(word), command.words))
    if command.program == "set":
        name, _, value = " ".join(words).partition("=")
        shell.assign(name.lower(), [value])
        return []
    if command.program == "if" and words:
        return words[2 if _CMD_CONDITION.fullmatch(words[0]) else 1 if "==" in words[0] else 3 :]
    if command.program == "start" and words and (not words[0] or " " in words[0]):  # The window's title.
        return list(dropwhile(_CMD_SWITCH.fullmatch, words[1:]))
    return words if command.program in ("call", "start", "do", "else") else None


def _slashed(paths: list[str]) -> list[str]:
    return [path.replace("\\", "/") for path in paths]


_RESTATEMENTS: dict[str, Callable[[_Arguments], list[str]]] = {
    "remove-item": lambda arguments: ["rm", "--", *arguments.narrow(_slashed(arguments.take_items()))],
    "copy-item": lambda arguments: _restate_transfer("cp", arguments),
    "xcopy": lambda arguments: _restate_transfer("cp", arguments),
    "move-item": lambda arguments: _restate_transfer("mv", arguments),
    "rename-item": _restate_rename,
    "new-item": _restate_new_item,
    "set-content": lambda arguments: ["touch", "--", *_slashed(arguments.take_path())],
    "get-content": lambda arguments: ["cat", "--", *_slashed(arguments.take_items())],
    "get-childitem": _restate_listing,
    "get-item": lambda arguments: ["echo", "\n".join(_slashed(arguments.take_items()))],
    "write-output": lambda arguments: ["echo", "\n".join(arguments.take_items())],
    "set-location": lambda arguments: ["cd", " ".join(_slashed(arguments.take_items())) or "."],
    "push-location": lambda arguments: ["pushd", " ".join(_slashed(arguments.take_items())) or "."],
    "pop-location": lambda _: ["popd"],
    "invoke-webrequest": _restate_download,
    "invoke-expression": lambda arguments: ["pwsh", "-c", *(arguments.named("command") or arguments.take_items())],
    "start-process": _restate_start,
}
