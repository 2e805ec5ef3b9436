"""The parts of a command that learning compares: its program, subcommands, options and operands.

Which options take a value is not known here, so a value counts as an operand unless a comparison shows otherwise.
"""

import posixpath
from itertools import takewhile

from msgspec.structs import replace

from postil.protocol.extracted.effects import Invocation
from postil.protocol.patterns import lazy_pattern

_UTILITIES = frozenset(
    """[ ag awk basename bat cat cd cmp column cut date df diff dirname du echo egrep exit export false fd file find
    grep head hexdump id jq less ls lsof man more nl od popd printenv printf ps pushd pwd read readlink realpath rg sed
    set sleep sort stat tail tee test tr tree true type uname uniq unset wait wc whereis which whoami xargs xxd
    """.split()  # noqa: SIM905
)
"""The shell's own commands, and those that only look at things. They are neither a pitfall nor a remedy."""
_FILE_UTILITIES = frozenset(("chmod", "chown", "cp", "ln", "mkdir", "mv", "rm", "rmdir", "touch"))
_LOOKING_VERBS = frozenset(
    "blame describe diff explain grep help info inspect list log logs ls ps search show status version view why".split()  # noqa: SIM905
)
_LOOKING_OPTION = lazy_pattern(r"--?(?:version|help|list|dry-?run|collect-only|co)$|-[hV]$")
_DISPLAY_OPTION = lazy_pattern(
    r"-[vqsx]+$|--?(?:verbose|quiet|silent|debug|tb|trace|stacktrace|info|(?:no-)?(?:colou?r|progress|header|pager)"
    r"|log-?level|reporter|format|json|nocapture)(?:=|$)|--$"
)
_PLAIN_WORD = lazy_pattern(r"[a-z][a-z0-9:_-]*$")
_ASSIGNMENT = lazy_pattern(r"[A-Za-z_][\w.]*=")
_RUNNING_VERBS = ("-m", "run", "exec", "x", "dlx", "compose", "tool", "workspace")
"""Subcommands after which the next word still says what is run."""


def does_work(invocation: Invocation) -> bool:
    """Whether a typed command does something, and does not only look, print or steer the shell."""
    words = invocation.words
    if not invocation.text or "\0" in words[0] or words[0] in _UTILITIES or words[:2] == ("command", "-v"):
        return False
    looks = _LOOKING_VERBS.intersection(list_positionals(invocation)[1:3]) or any(map(_LOOKING_OPTION.match, words))
    return not (looks or is_option(words[0]))


def only_handles_files(invocation: Invocation) -> bool:
    """Whether a command only moves, makes or removes files. It may be a step, but its mistakes are no project's."""
    return invocation.words[0] in _FILE_UTILITIES


def unwrap_env(invocation: Invocation) -> Invocation:
    """Return `env NAME=value program` as the shell's own `NAME=value program`."""
    words = invocation.words
    variables = tuple(takewhile(is_assignment, words[1:])) if words[0] == "env" else ()
    rest = words[1 + len(variables) :]
    return (
        replace(invocation, words=rest, variables=invocation.variables + variables)
        if variables and rest
        else invocation
    )


def find_stem(invocation: Invocation) -> tuple[str, ...]:
    """Return the program and the subcommands that say what a command does, as in `npm run build`."""
    words = invocation.words
    stem = [words[0]]
    for word in words[1:]:
        if not (_PLAIN_WORD.match(word) or (word == "-m" and len(stem) == 1)):
            break
        stem.append(word)
        if word not in _RUNNING_VERBS:
            break
    return tuple(stem)


def list_positionals(invocation: Invocation) -> list[str]:
    """Return the words that are not options, each path by its last part, since a path depends on the folder."""
    return [name_of(word) for word in invocation.words if not is_option(word)]


def list_operands(invocation: Invocation) -> list[str]:
    """Return the positional words that follow the stem."""
    return [name_of(word) for word in invocation.words[len(find_stem(invocation)) :] if not is_option(word)]


def list_arguments(invocation: Invocation) -> list[str]:
    """Return the arguments, each path by its last part, without the options that only change what is printed."""
    words = [word for word in invocation.words[1:] if not _DISPLAY_OPTION.match(word)]
    return [word if is_option(word) or is_assignment(word) else name_of(word) for word in words]


def list_variables(invocation: Invocation) -> dict[str, str]:
    """Return the variables that are set for a command, by name."""
    return dict(variable.partition("=")[::2] for variable in invocation.variables)


def is_option(word: str) -> bool:
    """Whether a word is an option."""
    return word.startswith("-") and word != "-"


def is_assignment(word: str) -> bool:
    """Whether a word gives a name a value, as in `make BOARD=uno`."""
    return bool(_ASSIGNMENT.match(word))


def name_of(word: str) -> str:
    """Return the last part of a path. Any other word is returned as it is."""
    return word if " " in word else posixpath.basename(word.rstrip("/")) or word
