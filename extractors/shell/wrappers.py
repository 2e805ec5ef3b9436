"""Programs that run another command."""

from dataclasses import dataclass
from itertools import dropwhile

from postil.extractors.shell.arguments import Command, by_name, split
from postil.extractors.shell.paths import found_by
from postil.extractors.shell.scope import UNKNOWN

_MAX_ITEMS = 64


@dataclass(slots=True)
class Inner:
    code: list[str] | str
    """A command's words, or a script."""
    folder: str | None = None
    is_remote: bool = False


def unwrap(command: Command) -> list[Inner] | None:
    """What the command runs, or None when it is no wrapper."""
    if special := _SPECIAL.get(command.program):
        return special(command)
    name, words = command.program, command.words
    options: dict[str, list[str]] = {}
    while wrapper := _WRAPPERS.get(name):
        found, words = split(words, wrapper.valued.split(), leading=True)
        options |= found
        if words and f"{name} {words[0]}" in _WRAPPERS:
            name, words = f"{name} {words[0]}", words[1:]
        else:
            return _inner(wrapper, options, words, command.stdin) if wrapper.runs else None
    return None


@dataclass(frozen=True)
class _Wrapper:
    valued: str = ""
    runs: bool = True
    """False for a step on the way, such as the `uv` of `uv run`."""
    skip: int = 0
    """The operands that come before the command, such as a host."""
    folder: str = ""
    script: str = ""
    idle: str = ""
    """The options that name a folder, that hold a script, and that keep anything from running."""
    joins: bool = False
    is_remote: bool = False
    prefix: str = ""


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
_WRAPPERS = by_name({
    "sudo|doas": _Wrapper("-u --user -g --group -h -p -C -D --chdir", folder="-D --chdir", idle="-l"),
    "env": _Wrapper("-u --unset -C --chdir -S", folder="-C --chdir", script="-S"),
    "command": _Wrapper(idle="-v -V"),
    "nohup|builtin|exec|setsid|unbuffer|caffeinate|chronic|busybox|cross-env|corepack|xvfb-run": _Wrapper(),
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
    "python": _Wrapper("-W -X", idle="-c -V"),
    "node|tsx|ts-node": _Wrapper("-r --require --import --loader", idle="-e --eval -p --print -c --check"),
    "php": _Wrapper("-d", idle="-r -l"),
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


def _inner(wrapper: _Wrapper, options: dict[str, list[str]], words: list[str], stdin: str | None) -> list[Inner]:
    if any(name in options for name in (*wrapper.idle.split(), "--help", "--version")):
        return []
    words = words[wrapper.skip :]
    if wrapper.skip:
        words = split(words, wrapper.valued.split(), leading=True)[1]
    words = wrapper.prefix.split() + words
    folder = next((value for name in wrapper.folder.split() for value in options.get(name, ())), None)
    script = next((value for name in wrapper.script.split() for value in options.get(name, ())), None)
    if script is None and wrapper.joins:
        script = " ".join(words) or stdin
    code = script or list(dropwhile(lambda word: "=" in word, words))
    return [Inner(code, folder, wrapper.is_remote)]


def _shell(command: Command) -> list[Inner]:
    options, words = split(command.words, ("-o", "-O", "--rcfile"), leading=True)
    if "-n" in options:
        return []
    if "-c" in options:
        return [Inner(script) for script in words[:1]]
    return [Inner(command.stdin or "" if "-s" in options or words[:1] in ([], ["-"]) else words)]


def _su(command: Command) -> list[Inner]:
    options = split(command.words, ("-c", "--command"))[0]
    return [Inner(script) for script in options.get("-c", options.get("--command", []))]


def _xargs(command: Command) -> list[Inner]:
    options, words = split(command.words, ("-I", "-n", "-P", "-L", "-d", "-a", "-s", "-E"), leading=True)
    items = (command.stdin or UNKNOWN).split()[:_MAX_ITEMS]
    if marks := options.get("-I"):
        return [Inner([word.replace(marks[0] or "{}", item) for word in words]) for item in items]
    return [Inner(words + items)] if words else []


def _find(command: Command) -> list[Inner]:
    inners = []
    found = found_by(command)[:_MAX_ITEMS]
    rest = iter(command.words)
    for action in rest:
        if action in ("-exec", "-execdir", "-ok", "-okdir"):
            words = []
            while (word := next(rest, ";")) not in (";", "+"):
                words.append(word)
            inners += [Inner([word.replace("{}", path) for word in words]) for path in found]
    return inners


_SPECIAL = by_name({"bash|sh|zsh|dash|ksh|ash": _shell, "su": _su, "xargs": _xargs, "find": _find})
