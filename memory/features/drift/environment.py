"""Recognising the environment variables that a file reads or declares.

Nothing is parsed, since a variable is only a string in most languages. Only names are taken, and never a value.
"""

import re

from postil.extractors.code.languages import language_of
from postil.memory.features.drift.words import strip_prose
from postil.memory.workspace.source import Source

VARIABLE_NAME = re.compile(r"[A-Z][A-Z0-9_]++")

_NAME = rf"\b({VARIABLE_NAME.pattern})\b"
# `os.environ["X"]`, `getenv("X")`, a project's own `env_bool("X")`, Go's `env:"X"`, and `const EnvHome = "X"`.
_READ_BY_STRING = re.compile(
    rf"""(?:(?<![A-Za-z])(?:[Gg]et)?env|Env|(?<![A-Z])ENV)(?!elope)[\w.:!?]{{0,40}}+\s*+[(\[=]?\s*+["'`]{_NAME}["'`,]"""
    rf"""|\bconfig\(\s*+["']{_NAME}["']|["']{_NAME}["'] (?:not )?in (?:os\.)?environ"""
)
_READ_AS_MEMBER = re.compile(rf"(?:\b[Ee]nv\??\.|\$env:){_NAME}")
_DESTRUCTURED = re.compile(r"\{([^{}]{1,2000}+)\}\s*+=\s*+(?:process|import\.meta|Bun)\.env\b")
_SPRING_VALUE = re.compile(rf'@Value\("\$\{{{_NAME}')
_EXPANDED = re.compile(rf"(?<!\$)\$\{{?{_NAME}")
_ASSIGNED = re.compile(rf"(?m)(?:^|[\s;]){_NAME}\+?=(?![\"']?\$\{{?\1\b)|\b(?:for|read(?: -\w+)?) {_NAME}")
_MAKE_DEFAULT = re.compile(rf"(?m)^(?:export )?{_NAME}[ \t]*+\?=")
_TEMPLATE_ENTRY = re.compile(rf"(?m)^[ \t#]*+(?:export )?{_NAME}[ \t]*+=")
_DOCKER_INSTRUCTION = re.compile(r"(?im)^[ \t]*+(?:ENV|ARG)[ \t]((?:.*\\\n)*+.*)")
_DOCKER_ENTRY = re.compile(rf"^\s*+{_NAME}|\s{_NAME}=")
_COMPOSE_ENTRY = re.compile(rf"""(?m)^[ \t]++(?:- ["']?{_NAME}(?:=|["']?$)|{_NAME}:)""")

_TEMPLATE = re.compile(r"(?i)(^|/)\.?env[.-](example|sample|template|dist)$")
_DOCKERFILE = re.compile(r"(?i)(^|[/.])(docker|container)file([.-][\w.-]+)?$")
_COMPOSE_FILE = re.compile(r"(?i)(^|/)(docker-)?compose([.-][\w.-]+)?\.ya?ml$")
_SHELL_SCRIPT = re.compile(r"\.(sh|bash|zsh)$")


def is_template(path: str) -> bool:
    """Tell whether a file is a template for `.env`, and so the project's own list of its variables."""
    return bool(_TEMPLATE.search(path))


def declares_variables(path: str) -> bool:
    """Tell whether a file is a template for `.env`, a Dockerfile or a compose file."""
    return is_template(path) or bool(_DOCKERFILE.search(path) or _COMPOSE_FILE.search(path))


def find_read_variables(source: Source) -> set[str]:
    """Find the variables that a file reads. One that a script assigns before it expands it is the script's own."""
    text = strip_prose(source.path, source.text.encode(errors="replace")).decode(errors="replace")
    if language_of(source.path) and not _SHELL_SCRIPT.search(source.path):
        destructured = {name for names in _DESTRUCTURED.findall(text) for name in re.findall(_NAME, names)}
        return destructured | _find_names(text, _READ_BY_STRING, _READ_AS_MEMBER, _SPRING_VALUE)
    expanded = _find_names(text, _EXPANDED) - _find_names(text, _ASSIGNED)
    return expanded | _find_names(text, _READ_BY_STRING, _MAKE_DEFAULT)


def find_declared_variables(source: Source) -> set[str]:
    """Find the variables that a file sets for others to read. A template's optional ones are commented out."""
    if is_template(source.path):
        return _find_names(source.text, _TEMPLATE_ENTRY)
    if _COMPOSE_FILE.search(source.path):
        return _find_names(source.text, _COMPOSE_ENTRY)
    if _DOCKERFILE.search(source.path):
        return {
            name for entry in _DOCKER_INSTRUCTION.findall(source.text) for name in _find_names(entry, _DOCKER_ENTRY)
        }
    return set()


def _find_names(text: str, *patterns: re.Pattern[str]) -> set[str]:
    return {match[match.lastindex or 0] for pattern in patterns for match in pattern.finditer(text)}
