"""Finding the operations that a command performs, apart from those that follow from the files that it touches."""

import re

from postil.extractors.shell.arguments import Command, expand_keys
from postil.extractors.shell.programs import DRY_RUNS, HARMLESS_WORDS, PATTERNS, RUNNERS, SCRIPT_WORDS
from postil.protocol.extracted.effects import Op

_SCRIPT = re.compile(r"(.+)\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|go|ps1|cmd|bat)", re.IGNORECASE)
_NAME_PARTS = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+")
_BENCHMARK_FOLDER = re.compile(r"(?:^|[/.])bench(?:es|marks?)?(?:[/.]|$)")
_MANAGERS = {"npm", "pnpm", "yarn", "bun", "deno", "composer"}
_MANAGER_ACTIONS = {"publish", "pack", "version"}


def find_operations(command: Command) -> set[Op]:
    """Find a command's operations, from the table in `programs` or from the name of the script that it runs."""
    ops = {op for op, patterns in _ROWS.get(command.program, ()) if any(_matches(p, command) for p in patterns)}
    if command.program in _MANAGERS:
        return ops | _infer_from_package_script(command)
    if command.program in RUNNERS:
        return ops.union(*(_infer_from_name(target) for target in command.operands if "=" not in target))
    if command.program in ("pytest", "ruby", "perl"):
        targets = command.operands if command.program == "pytest" else command.operands[:1]
        if any(map(_BENCHMARK_FOLDER.search, targets)) and not command.has("-e", "--benchmark-skip"):
            ops.add("run-bench")
    elif command.program not in _ROWS:
        ops |= _infer_from_script(command)
    return ops


def is_dry_run(command: Command) -> bool:
    """Tell whether the command only prints what it would do, its help or its version."""
    if command.has("--dry-run"):
        return command.values("--dry-run") not in (["none"], ["false"])
    if command.has("--help", "-help", "--dryrun") or command.words in (["--version"], ["-v"], ["-V"]):
        return True
    if command.words[-1:] == ["-h"] or (command.program in _MANAGERS and {"--dry-run", "--help"} & {*command.operands}):
        return True
    return any(_matches(pattern, command) for pattern in _DRY_RUNS.get(command.program, ()))


def _infer_from_package_script(command: Command) -> set[Op]:
    action, *rest = command.operands or [""]
    if action in ("run", "run-script", "task"):
        return _infer_from_name(rest[0]) if rest else set()
    if command.program == "npm" or action in _MANAGER_ACTIONS:
        return set()
    # The other managers run a script, or an installed program, by its name alone.
    if action in _ROWS and action not in _MANAGERS and action != "migrate":
        return find_operations(Command.parse(command.words[command.words.index(action) :]))
    return _infer_from_name(action)


def _infer_from_script(command: Command) -> set[Op]:
    """Infer what a project's own script does. Only its path is known."""
    name = command.path.rpartition("/")[2]
    match = _SCRIPT.fullmatch(name)
    is_bench = bool(_BENCHMARK_FOLDER.search(command.path))
    if not (match or is_bench or "/" in command.path) or not HARMLESS_WORDS.isdisjoint(command.operands[:1]):
        return set()
    return {"run-bench"} if is_bench else _infer_from_name(match[1] if match else name)


def _infer_from_name(name: str) -> set[Op]:
    """Infer what a script or a target does from a name such as `deploy-prod` or `db:migrate`."""
    parts = _split_name(name.rpartition("/")[2])
    for words, op in _SCRIPT_WORDS:
        if words.issubset(parts) and HARMLESS_WORDS.isdisjoint(set(parts) - words):
            return {op}
    return set()


def _split_name(name: str) -> list[str]:
    return [part.lower() for part in _NAME_PARTS.findall(name)]


def _matches(pattern: list[list[str]], command: Command) -> bool:
    """Tell whether a command fits a pattern. The module `programs` describes their terms."""
    operands = iter(command.operands)
    for choices in pattern:
        if choices[0] == "!":
            matched = not any(_has_option(command, choice) or choice in command.operands for choice in choices[1:])
        elif choices[0].startswith("-"):
            matched = any(_has_option(command, choice) for choice in choices)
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


def _has_option(command: Command, option: str) -> bool:
    name, equals, value = option.partition("=")
    if not equals:
        return name in command.options
    return option in command.words or (name, value) in zip(command.words, command.words[1:], strict=False)


def _compile(patterns: str) -> list[list[list[str]]]:
    return [[term.split("|") for term in pattern.split()] for pattern in patterns.split(",")]


def _compile_rows() -> dict[str, list[tuple[Op, list[list[list[str]]]]]]:
    rows: dict[str, list[tuple[Op, list[list[list[str]]]]]] = {}
    for op, table in PATTERNS.items():
        for program, patterns in expand_keys(table).items():
            rows.setdefault(program, []).append((op, _compile(patterns)))
    return rows


_ROWS = _compile_rows()
_DRY_RUNS = {program: _compile(patterns) for program, patterns in expand_keys(DRY_RUNS).items()}
_SCRIPT_WORDS = [(frozenset(words.split()), op) for words, op in expand_keys(SCRIPT_WORDS).items()]
