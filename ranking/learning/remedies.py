"""Deciding whether a command that worked is the remedy for one that failed.

Two commands are a pair if they do the same thing and differ in one way: the program, a variable, an option, the folder,
or the steps that came between. Most failures have no remedy in this sense, and are dropped:

- A test that fails until code is edited is normal work. After an edit, a change counts only if the error names it.
- A typo or a wrong path will not be made again.
- Trouble that passes by itself was not ended by the change.
- An override of a safeguard must not be taught.

No program is known by name here, beyond Git and the shell's own utilities.
"""

import re
from collections import Counter
from collections.abc import Sequence

from postil.protocol.extracted.effects import Invocation
from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.pitfalls import Failure, Remedy
from postil.ranking.learning import commands, outputs, safeguards
from postil.ranking.learning.commands import find_stem, is_option, list_positionals, name_of

MAX_STEPS = 3
_MAX_WRAPPER_WORDS = 6
_MIN_NAME_CHARS = 3

_SETUP_VERB = lazy_pattern(
    r"(?i)(?<![a-z])(?:install|ci|add|sync|build|rebuild|compile|gen|generate|codegen|migrate|seed|init|setup|bootstrap"
    r"|prepare|configure|deps|restore|download|fetch|tidy|vendor|start|up|activate|source|use|login)(?![a-z])"
)
_SOMETHING_ABSENT = lazy_pattern(
    r"(?i)no such|not found|not (?:be )?f[io]u?nd|cannot (?:find|open|load|connect|resolve)|can't (?:find|open|connect)"
    r"|unable to (?:find|locate|connect)|missing|\bno \w+(?: \w+){0,3} (?:found|named|specified|provided)|no rule"
    r"|ENOENT|refused|not (?:running|installed|exist|contain|built|initiali[sz]ed|recogni[sz]ed|a \w+)|unknown command"
    r"|找不到"
)
_NO_SUCH_FILE = lazy_pattern(
    r"(?i)no such file|not found|can(?:no|')t (?:open|find|access)|not exist|not a valid|ENOENT"
)
_UNKNOWN_WORD = lazy_pattern(
    r"(?i)not found|unknown|unrecogni[sz]ed|not a |no such|no rule|missing|invalid|did you mean"
)
_NOT_UNDERSTOOD = lazy_pattern(r"(?i)syntax|unexpected|unsupported|unknown|cannot use|bad |illegal")
_FILE_OPTION = lazy_pattern(r"-f \S*(?:\.[a-z]+|file)$")
"""Before a file that the failed command did not name, `-f` does not mean force."""
_FINDING = lazy_pattern(r"\S+[:(]\d+[:,)]")
"""A line about a place in a file. The program that prints it has done its job."""
_JOB = lazy_pattern(r"test|spec|lint|build|bench")
_NAME = lazy_pattern(r"[A-Za-z][A-Za-z0-9]+")


def find_remedy(failure: Failure, worked: Invocation, steps: Sequence[Invocation]) -> Remedy | None:
    """Return what made `worked` succeed where the failure did not, or None if they are not a pair.

    `steps` are the commands that have done work since the failure.
    """
    failed, error = failure.invocation, failure.error
    if outputs.is_passing_trouble(error) or any(map(commands.only_handles_files, (failed, worked))):
        return None
    remedy = _compare_settings(failure, worked, steps) if failed.words[0] == worked.words[0] else None
    if remedy is None and find_stem(failed) != find_stem(worked):
        remedy = _compare_programs(failure, worked, is_next=not steps)
    if remedy is None or (remedy.kind != "folder" and names_wrong_path(failure)):
        return None
    new_words = [word for word in (*worked.words, *worked.variables) if word not in (*failed.words, *failed.variables)]
    if any(map(_FILE_OPTION.match, remedy.added)):
        new_words = [word for word in new_words if word != "-f"]
    if safeguards.names_override(word for word in new_words if is_option(word) or commands.is_assignment(word)):
        return None
    if failure.has_edit and not _is_explained(remedy, error):
        return None
    return remedy


def names_wrong_path(failure: Failure) -> bool:
    """Whether the error is that a file which the command names is not there."""
    names = [name for name in commands.list_operands(failure.invocation) if len(name) >= _MIN_NAME_CHARS]
    lines = [line for line in failure.error if _NO_SUCH_FILE.search(line) and not _FINDING.match(line)]
    return any(name in line for name in names for line in lines)


def select_steps(failure: Failure, steps: Sequence[Invocation]) -> list[Invocation]:
    """Return the steps that may have set up what the failure lacked: by their verbs, or by the names in its error."""
    failed, error = failure.invocation, "\n".join(failure.error)
    lacks_something = bool(_SOMETHING_ABSENT.search(error))
    if outputs.is_test_verdict(failure.error) and not lacks_something:
        return []
    error_names = _list_names(error) - _list_names(" ".join(failed.words))

    def sets_up(step: Invocation) -> bool:
        if find_stem(step) in (("git", "add"), ("git", "commit")):  # They only record work.
            return False
        head = " ".join(list_positionals(step)[:4])
        if step.words[0] == failed.words[0] and len(find_stem(step)) == 1:
            return bool(_SETUP_VERB.search(head)) and lacks_something  # Most likely another script or test.
        operands = list_positionals(step)[1:]
        is_named = name_of(failed.words[0]) in operands or bool(error_names & _list_names(" ".join(operands)))
        is_setup = step.words[0] == "." or bool(_SETUP_VERB.search(head))
        return is_setup or is_named or (lacks_something and len(steps) == 1)

    return [step for step in steps if step.words != failed.words and sets_up(step)]


def _compare_programs(failure: Failure, worked: Invocation, *, is_next: bool) -> Remedy | None:
    """Find the other program, wrapper or subcommand that does the same job."""
    failed, error = failure.invocation, failure.error
    old, new = list_positionals(failed), list_positionals(worked)
    if safeguards.names_override(worked.words[:1]):
        return None
    if prefix := _find_wrapper(failed, worked):
        is_red_test = outputs.is_test_verdict(error) and not any(map(_SOMETHING_ABSENT.search, error))
        return None if is_red_test else Remedy("program", failed.words[:1], prefix)
    if is_next and (runner := _find_other_runner(failure, worked)):
        return Remedy("program", find_stem(failed), runner)
    if failed.words[0] == worked.words[0]:
        return _compare_subcommands(failure, worked) if is_next else None
    is_missing = any(_UNKNOWN_WORD.search(line) and old[0] in line for line in error)
    if is_missing and _is_typo(failed.words[0], worked.words[0]):
        return None
    if old[0].rstrip("0123456789.") == new[0].rstrip("0123456789."):  # Another version or copy of one program.
        return Remedy("program", failed.words[:1], worked.words[:1]) if old[1:] == new[1:] else None
    if outputs.is_test_verdict(error):
        return None
    if _split_names(old) == _split_names(new):  # As `docker-compose` and `docker compose`.
        return Remedy("program", failed.words[:1], worked.words[: len(new) - len(old) + 1])
    is_related = _are_related(old[0], new[0])
    if old[1:] == new[1:]:
        cannot_run = any(_NOT_UNDERSTOOD.search(line) or _SOMETHING_ABSENT.search(line) for line in error)
        has_same_job = len(find_stem(failed)) > 1 or (
            len(old) > 1 and cannot_run and not any(map(_FINDING.match, error))
        )
        is_pair = is_related or (is_next and (is_missing or has_same_job))
    else:
        has_same_target = len(old) > 1 and old[-1] == new[-1]
        both_set_up = all(len(words) > 2 and _SETUP_VERB.fullmatch(words[1]) for words in (old, new))
        is_pair = is_next and has_same_target and (is_related or both_set_up or old[1:] == new)
    return Remedy("program", find_stem(failed), find_stem(worked)) if is_pair else None


def _find_wrapper(failed: Invocation, worked: Invocation) -> tuple[str, ...]:
    """Return the first words of `worked`, up to the failing program, if they only run that in another way."""
    old, names = list_positionals(failed), [name_of(word) for word in worked.words]
    if old[0] not in names[1:_MAX_WRAPPER_WORDS] or list_positionals(worked)[-len(old) :] != old:
        return ()
    prefix = worked.words[: names.index(old[0], 1)]
    runs = bool({"run", "exec", "x", "-m", "-c", "--"}.intersection(prefix)) or len(prefix) == 1
    if not runs and (len(old) == 1 or any(map(_SETUP_VERB.fullmatch, prefix))):
        return ()
    return () if prefix[0] in ("time", "timeout", "chmod", "touch") else worked.words[: len(prefix) + 1]


def _find_other_runner(failure: Failure, worked: Invocation) -> tuple[str, ...]:
    """Return the first words of `worked`, if they do the same kind of job on the same target, spelled their own way."""
    failed = failure.invocation
    stem = find_stem(failed)
    jobs = set(_JOB.findall(" ".join(map(name_of, stem))))
    targets = [_list_names(word) for word in failed.words[len(stem) :] if not is_option(word)]
    if not (jobs and targets) or outputs.is_test_verdict(failure.error):
        return ()
    for position, word in enumerate(worked.words[1:_MAX_WRAPPER_WORDS], 1):
        runner, names = worked.words[:position], _list_names(word)
        if len(names) > 1 and names <= targets[0] and name_of(word) not in commands.list_operands(failed):
            is_other = name_of(stem[-1]) not in map(name_of, runner)
            return runner if is_other and jobs.intersection(_JOB.findall(" ".join(map(name_of, runner)))) else ()
    return ()


def _compare_subcommands(failure: Failure, worked: Invocation) -> Remedy | None:
    """Find the subcommand or script that stands in for one which the error calls unknown."""
    old, new = find_stem(failure.invocation), find_stem(worked)
    if len(old) < 2 or len(new) < 2 or _is_typo(old[-1], new[-1]):
        return None
    is_unknown = any(_UNKNOWN_WORD.search(line) and old[-1] in line for line in failure.error)
    is_suggested = any(" ".join(new[1:]) in line for line in failure.error)
    return Remedy("program", old, new) if is_unknown and (is_suggested or _are_related(old[-1], new[-1])) else None


def _compare_settings(failure: Failure, worked: Invocation, steps: Sequence[Invocation]) -> Remedy | None:
    """Find the variable, option, folder or step that sets two runs of one command apart."""
    failed, error, stem = failure.invocation, failure.error, find_stem(failure.invocation)
    added, removed = _find_own_options(worked, failed), _find_own_options(failed, worked)
    if added is None or removed is None:
        return None
    old_variables = commands.list_variables(failed)
    variables = [name for name, value in commands.list_variables(worked).items() if old_variables.get(name) != value]
    if variables or added or removed:
        if safeguards.overrides_safeguard([*added, *variables], error):
            return None
        if variables:
            return Remedy("variable", stem, tuple(sorted(variables)))
        remedy = Remedy("option", stem, added, removed)
        if any(_is_typo(old, new) for old in removed for new in added if old.startswith("--") and "=" not in old):
            return None
        # Dropping an option, or adding one to a red test, most often only asks for less.
        dropped = {_name_option(option) for option in removed} - {_name_option(option) for option in added}
        needs_reason = bool(dropped) or outputs.is_test_verdict(error)
        return remedy if not needs_reason or _is_explained(remedy, error) else None
    if failed.folder != worked.folder:
        is_same = failed.words == worked.words and not any(" " in word for word in failed.words)
        is_pair = is_same and any(map(_SOMETHING_ABSENT.search, error))
        return Remedy("folder", stem, (worked.folder,), (failed.folder,)) if is_pair else None
    chosen = select_steps(failure, steps)
    if not 0 < len(chosen) <= MAX_STEPS or any(safeguards.is_drastic_step(step.words) for step in steps):
        return None
    return Remedy("step", stem, tuple(" ".join(list_positionals(step)) for step in chosen))


def _find_own_options(one: Invocation, other: Invocation) -> tuple[str, ...] | None:
    """Return the options, with their values, that only `one` has. Return None if it has an operand of its own."""
    arguments = commands.list_arguments(one)
    unmatched = Counter(commands.list_arguments(other))
    options: list[str] = []
    for position, word in enumerate(arguments):
        before = arguments[position - 1] if position else ""
        if unmatched[word]:
            unmatched[word] -= 1
        elif any(map(str.isspace, word)):  # A script or a message, and so another command.
            return None
        elif is_option(word):
            options.append(word)
        elif is_option(before) and "=" not in before and options[-1:] == [before]:
            options[-1] += f" {word}"
        elif before.startswith("--") and "=" not in before:
            options.append(f"{before} {word}")
        elif commands.is_assignment(word):
            options.append(word)
        else:
            return None
    return tuple(options)


def _is_explained(remedy: Remedy, error: Sequence[str]) -> bool:
    """Whether the error itself names what was changed."""
    if remedy.kind == "program":
        return any(_UNKNOWN_WORD.search(line) and name_of(remedy.command[0]) in line for line in error)
    if remedy.kind in ("option", "variable"):
        names = [_name_option(change) for change in (*remedy.added, *remedy.removed)]
        return any(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", line) for name in names for line in error)
    return False


def _name_option(option: str) -> str:
    return re.split("[= ]", option)[0]


def _is_typo(wrong: str, right: str) -> bool:
    """Whether two words are one slip apart. A version's digits, or a letter in front, name another program."""
    if wrong.rstrip("0123456789.") == right.rstrip("0123456789.") or right[1:] == wrong:
        return False
    start = next((n for n, (a, b) in enumerate(zip(wrong, right, strict=False)) if a != b), min(len(wrong), len(right)))
    a, b = wrong[start:], right[start:]
    return a[1:] == b[1:] or a[1:] == b or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


def _are_related(one: str, other: str) -> bool:
    """Whether one name holds the other, as `pnpm` holds `npm`."""
    shorter, longer = sorted((one, other), key=len)
    return len(shorter) >= _MIN_NAME_CHARS and shorter in longer


def _split_names(words: Sequence[str]) -> list[str]:
    return [part for word in words for part in word.split("-")]


def _list_names(text: str) -> set[str]:
    return {name.lower() for name in _NAME.findall(text) if len(name) > _MIN_NAME_CHARS}
