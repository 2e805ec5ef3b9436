"""The ops that a program raises, other than by the files that it touches."""

import re

from postil.extractors.shell.arguments import Command, by_name
from postil.extractors.shell.programs import PATTERNS, QUIET_WORDS, REHEARSALS, RUNNERS, SCRIPT_WORDS
from postil.protocol.extracted.effects import Op

_SCRIPT = re.compile(r"(.+)\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|go|ps1)")
_NAME_PARTS = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+")
_BENCHMARK_FOLDER = re.compile(r"(?:^|[/.])bench(?:es|marks?)?(?:[/.]|$)")
_MANAGERS = {"npm", "pnpm", "yarn", "bun", "deno", "composer"}
_MANAGER_ACTIONS = {"publish", "pack", "version"}


def operations_of(command: Command) -> set[Op]:
    ops = {op for op, patterns in _ROWS.get(command.program, ()) if any(_matches(p, command) for p in patterns)}
    if command.program in _MANAGERS:
        return ops | _package_script(command)
    if command.program in RUNNERS:
        return ops.union(*(_named(target) for target in command.operands if "=" not in target))
    if command.program in ("pytest", "ruby", "perl"):
        targets = command.operands[: None if command.program == "pytest" else 1]
        if any(map(_BENCHMARK_FOLDER.search, targets)) and not command.has("-e", "--benchmark-skip"):
            ops.add("run-bench")
    elif command.program not in _ROWS:
        ops |= _script(command)
    return ops


def is_rehearsal(command: Command) -> bool:
    """Whether the command only says what it would do."""
    if command.has("--dry-run"):
        return command.values("--dry-run") not in (["none"], ["false"])
    if command.has("--help", "-help", "--dryrun") or command.words in (["--version"], ["-v"], ["-V"]):
        return True
    if command.words[-1:] == ["-h"] or (command.program in _MANAGERS and {"--dry-run", "--help"} & {*command.operands}):
        return True
    return any(_matches(pattern, command) for pattern in _REHEARSALS.get(command.program, ()))


def _package_script(command: Command) -> set[Op]:
    action, *rest = command.operands or [""]
    if action in ("run", "run-script", "task"):
        return _named(rest[0]) if rest else set()
    if command.program == "npm" or action in _MANAGER_ACTIONS:
        return set()
    # The other managers run a script, or an installed program, by its name alone.
    if action in _ROWS and action not in _MANAGERS and action != "migrate":
        return operations_of(Command.of(command.words[command.words.index(action) :]))
    return _named(action)


def _script(command: Command) -> set[Op]:
    """A project's own script is known only by its name."""
    match = _SCRIPT.fullmatch(command.program)
    is_bench = bool(_BENCHMARK_FOLDER.search(command.path))
    if not (match or is_bench or "/" in command.path) or not QUIET_WORDS.isdisjoint(command.operands[:1]):
        return set()
    return {"run-bench"} if is_bench else _named(match[1] if match else command.program)


def _named(name: str) -> set[Op]:
    """What a script or a target called `deploy-prod` or `db:migrate` does."""
    parts = _parts(name.rpartition("/")[2])
    for words, op in _SCRIPT_WORDS:
        if words.issubset(parts) and QUIET_WORDS.isdisjoint(set(parts) - words):
            return {op}
    return set()


def _parts(name: str) -> list[str]:
    return [part.lower() for part in _NAME_PARTS.findall(name)]


def _matches(pattern: list[list[str]], command: Command) -> bool:
    operands = iter(command.operands)
    for choices in pattern:
        if choices[0] == "!":
            matched = not any(_has(command, choice) or choice in command.operands for choice in choices[1:])
        elif choices[0].startswith("-"):
            matched = any(_has(command, choice) for choice in choices)
        elif choices[0] == "...":
            matched = any(operand in choices for operand in operands)
        elif choices[0] == "$":
            matched = next(operands, None) is None
        else:
            operand = next(operands, None)
            matched = operand is not None and (operand in choices or choices[0] == "*")
        if not matched:
            return False
    return True


def _has(command: Command, option: str) -> bool:
    name, equals, value = option.partition("=")
    if not equals:
        return name in command.options
    return option in command.words or (name, value) in zip(command.words, command.words[1:], strict=False)


def _compile(patterns: str) -> list[list[list[str]]]:
    return [[term.split("|") for term in pattern.split()] for pattern in patterns.split(",")]


def _rows() -> dict[str, list[tuple[Op, list[list[list[str]]]]]]:
    rows: dict[str, list[tuple[Op, list[list[list[str]]]]]] = {}
    for op, table in PATTERNS.items():
        for program, patterns in by_name(table).items():
            rows.setdefault(program, []).append((op, _compile(patterns)))
    return rows


_ROWS = _rows()
_REHEARSALS = {program: _compile(patterns) for program, patterns in by_name(REHEARSALS).items()}
_SCRIPT_WORDS = [(frozenset(words.split()), op) for words, op in by_name(SCRIPT_WORDS).items()]
