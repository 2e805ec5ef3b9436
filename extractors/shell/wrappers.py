"""Unwrapping the programs that run another command, such as `sudo`, `xargs` and `uv run`."""

import base64
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile

from postil.extractors.shell.arguments import Command, expand_keys, split_options
from postil.extractors.shell.paths import predict_found_paths
from postil.extractors.shell.state import UNKNOWN
from postil.protocol.extracted.effects import Dialect

MAX_ITEMS = 64


@dataclass(slots=True)
class WrappedCommand:
    """A command that a wrapper runs, and where it runs."""

    code: list[str] | str
    """A command's words, or a script."""
    folder: str | None = None
    is_remote: bool = False
    dialect: Dialect = "bash"


def unwrap(command: Command) -> list[WrappedCommand] | None:
    """Return the commands that `command` runs, or None if it is not a wrapper."""
    if special := _SPECIAL.get(command.program):
        return special(command)
    name, words = command.program, command.words
    options: dict[str, list[str]] = {}
    while wrapper := _WRAPPERS.get(name):
        found, words = split_options(words, wrapper.value_options.split(), leading=True)
        options |= found
        if words and f"{name} {words[0]}" in _WRAPPERS:
            name, words = f"{name} {words[0]}", words[1:]
        else:
            return _unwrap_command(wrapper, options, words, command.stdin) if wrapper.runs else None
    return None


@dataclass(frozen=True)
class _Wrapper:
    """How a wrapper takes its arguments. Each list of options is one string, with spaces between them."""

    value_options: str = ""
    """The options that take a value."""
    runs: bool = True
    """False for a program whose subcommand is the wrapper, such as the `uv` of `uv run`."""
    skip: int = 0
    """The number of operands that come before the command, such as a host."""
    folder: str = ""
    """The options that name the folder to run in."""
    script: str = ""
    """The options that hold a script to run."""
    no_run: str = ""
    """The options that keep any command from running."""
    joins: bool = False
    """Whether it joins its operands into one script."""
    is_remote: bool = False
    prefix: str = ""
    """The words that it puts before the command."""


_POWERSHELL_VALUE_OPTIONS = ("executionpolicy", "windowstyle", "inputformat", "outputformat", "version", "settingsfile")
_CMD_RUN_SWITCH = re.compile(r"^(?:/+[a-z])*?/+[ck]", re.IGNORECASE)
_NODE = "--prefix -C --dir --cwd -w --workspace --filter -F -p --package"
_NODE_FOLDER = "--prefix -C --dir --cwd"
_UV = "--with --with-requirements -p --python --project --directory --package --extra --group --env-file --from"
_COMPOSE = "-f --file -p --project-name --profile --env-file --project-directory"
_CONTAINER = (
    "-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --entrypoint --mount "
    "--platform -l --label --index -m --memory --cpus --add-host --restart --gpus --pull"
)
_KUBECTL = "-n --namespace --context --kubeconfig -c --container"
_SSH = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w"
_WRAPPERS = expand_keys({
    "sudo|doas": _Wrapper("-u --user -g --group -h -p -C -D --chdir", folder="-D --chdir", no_run="-l"),
    "env": _Wrapper("-u --unset -C --chdir -S", folder="-C --chdir", script="-S"),
    "command": _Wrapper(no_run="-v -V"),
    "nohup|builtin|exec|setsid|unbuffer|caffeinate|chronic|busybox|cross-env|corepack|xvfb-run": _Wrapper(),
    "winpty": _Wrapper(),
    "wsl": _Wrapper("-d --distribution -u --user --cd", folder="--cd", no_run="-l --list", joins=True),
    "time": _Wrapper("-f --format -o --output"),
    "nice|ionice|stdbuf": _Wrapper("-n -c -i -o -e"),
    "timeout|gtimeout": _Wrapper("-s --signal -k --kill-after", skip=1),
    "flock|taskset": _Wrapper("-w --timeout -E", skip=1),
    "watch": _Wrapper("-n --interval", joins=True),
    "eval": _Wrapper(joins=True),
    "source|.": _Wrapper(),
    "dotenv": _Wrapper("-e -f -v"), "dotenv run": _Wrapper(),
    "npx|pnpx|bunx": _Wrapper("-p --package -c --call", script="-c --call"),
    "npm|pnpm|yarn|bun": _Wrapper(_NODE, runs=False),
    "npm exec|npm x|pnpm exec|pnpm dlx|yarn exec|yarn dlx|bun x": _Wrapper(_NODE, folder=_NODE_FOLDER),
    "yarn workspace": _Wrapper(skip=1, prefix="yarn"),
    "uv|uv tool": _Wrapper(_UV, runs=False),
    "uv run|uvx|uv tool run": _Wrapper(_UV, folder="--directory"),
    "poetry|pipenv|pdm|hatch|rye|pipx|pixi|bundle|conda|mamba|micromamba": _Wrapper("-C --directory", runs=False),
    "poetry run|pipenv run|pdm run|hatch run|rye run|pipx run|pixi run|bundle exec": _Wrapper("--spec -e"),
    "conda run|mamba run|micromamba run": _Wrapper("-n --name -p --prefix"),
    "python": _Wrapper("-W -X", no_run="-c -V"),
    "node|tsx|ts-node": _Wrapper("-r --require --import --loader", no_run="-e --eval -p --print -c --check"),
    "php": _Wrapper("-d", no_run="-r -l"),
    "go": _Wrapper(runs=False), "go run": _Wrapper(),
    "docker": _Wrapper("-H --host --context", runs=False),
    "docker compose|docker-compose": _Wrapper(_COMPOSE, runs=False),
    "docker exec|docker run|docker compose exec|docker compose run|docker-compose exec|docker-compose run":
        _Wrapper(_CONTAINER, skip=1, is_remote=True),
    "kubectl": _Wrapper(_KUBECTL, runs=False),
    "kubectl exec": _Wrapper(_KUBECTL, skip=1, is_remote=True),
    "heroku": _Wrapper(runs=False), "heroku run": _Wrapper("-a --app", joins=True, is_remote=True),
    "ssh": _Wrapper(_SSH, skip=1, joins=True, is_remote=True),
})  # fmt: skip


def _unwrap_command(
    wrapper: _Wrapper, options: dict[str, list[str]], words: list[str], stdin: str | None
) -> list[WrappedCommand]:
    if any(name in options for name in (*wrapper.no_run.split(), "--help", "--version")):
        return []
    words = words[wrapper.skip :]
    if wrapper.skip:
        words = split_options(words, wrapper.value_options.split(), leading=True)[1]
    words = wrapper.prefix.split() + words
    folder = next((value for name in wrapper.folder.split() for value in options.get(name, ())), None)
    script = next((value for name in wrapper.script.split() for value in options.get(name, ())), None)
    if script is None and wrapper.joins:
        script = " ".join(words) or stdin
    code = script or list(dropwhile(lambda word: "=" in word, words))
    return [WrappedCommand(code, folder, wrapper.is_remote)]


def _unwrap_shell(command: Command) -> list[WrappedCommand]:
    options, words = split_options(command.words, ("-o", "-O", "--rcfile"), leading=True)
    if "-n" in options:
        return []
    if "-c" in options:
        return [WrappedCommand(script) for script in words[:1]]
    if "-s" in options or words[:1] in ([], ["-"]):
        return [WrappedCommand(command.stdin or "")]
    return [WrappedCommand(words)]


def _unwrap_powershell(command: Command) -> list[WrappedCommand]:
    """PowerShell's options ignore case, and may be cut short. All that follows them is the script."""
    folder, rest = None, iter(command.words)
    script: list[str] = []
    for word in rest:
        option = word.lstrip("-/").lower()
        if not word.startswith(("-", "/")) or not option.isalpha():
            script = [word, *rest]
        elif "command".startswith(option):
            script = list(rest)
        elif "file".startswith(option):
            return [WrappedCommand(list(rest), folder)]
        elif option == "ec" or "encodedcommand".startswith(option):
            with suppress(ValueError):
                script = [base64.b64decode(next(rest, "")).decode("utf-16-le")]
        elif option == "wd" or (len(option) > 1 and "workingdirectory".startswith(option)):
            folder = next(rest, None)
        elif option in ("ep", "if", "of") or any(name.startswith(option) for name in _POWERSHELL_VALUE_OPTIONS):
            next(rest, None)
    code = (command.stdin or "") if script in ([], ["-"]) else " ".join(script)
    return [WrappedCommand(code, folder, dialect="powershell")]


def _unwrap_cmd(command: Command) -> list[WrappedCommand]:
    """Git Bash has `/c` typed as `//c`, since it would take the former for a path."""
    words = list(dropwhile(lambda word: not _CMD_RUN_SWITCH.match(word), command.words))
    words[:1] = filter(None, (_CMD_RUN_SWITCH.sub("", word) for word in words[:1]))
    if len(words) == 1 and words[0].startswith('""'):  # cmd drops the outer pair of quotes.
        words = [words[0][1:].removesuffix('"')]
    if len(words) > 1:
        words = [f'"{word}"' if " " in word or not word else word for word in words]
    return [WrappedCommand(" ".join(words) or command.stdin or "", dialect="cmd")]


def _unwrap_su(command: Command) -> list[WrappedCommand]:
    options = split_options(command.words, ("-c", "--command"))[0]
    return [WrappedCommand(script) for script in options.get("-c", options.get("--command", []))]


def _unwrap_xargs(command: Command) -> list[WrappedCommand]:
    options, words = split_options(command.words, ("-I", "-n", "-P", "-L", "-d", "-a", "-s", "-E"), leading=True)
    items = (command.stdin or UNKNOWN).split()[:MAX_ITEMS]
    if placeholders := options.get("-I"):
        return [WrappedCommand([word.replace(placeholders[0] or "{}", item) for word in words]) for item in items]
    return [WrappedCommand(words + items)] if words else []


def _unwrap_find(command: Command) -> list[WrappedCommand]:
    wrapped_commands = []
    found = predict_found_paths(command)[:MAX_ITEMS]
    rest = iter(command.words)
    for action in rest:
        if action in ("-exec", "-execdir", "-ok", "-okdir"):
            words = []
            while (word := next(rest, ";")) not in (";", "+"):
                words.append(word)
            wrapped_commands += [WrappedCommand([word.replace("{}", path) for word in words]) for path in found]
    return wrapped_commands


_SPECIAL = expand_keys({
    "bash|sh|zsh|dash|ksh|ash": _unwrap_shell, "powershell|pwsh": _unwrap_powershell, "cmd": _unwrap_cmd,
    "su": _unwrap_su, "xargs": _unwrap_xargs, "find": _unwrap_find,
})  # fmt: skip
