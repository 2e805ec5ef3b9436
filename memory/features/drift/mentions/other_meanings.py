"""Telling when a removed name means something else in a document.

An application's documents also describe the reader's machine: the folders that it looks in, the files that a recipe
makes, the variables to set. The project may once have had a file or a constant of the same name.
"""

import posixpath
import re

from postil.memory.features.drift.commit_diffs import CommitDiff
from postil.memory.features.drift.mentions.exemptions import Document
from postil.memory.features.drift.renames import RemovedDefinition
from postil.memory.features.drift.repo_facts import RepoFacts
from postil.memory.features.drift.words import word_pattern
from postil.protocol.extracted.records import Role
from postil.ranking.index.roles import role_of

_FOR_CONTRIBUTORS = re.compile(r"(?i)(^|/)(agents|claude|gemini|contributing|hacking|develop\w*|architecture)[^/]*$")
_TOOL_SETTINGS = re.compile(r"\.(?!git(?:hub|lab)/|(?:circle)?ci/)[\w-]+/(?:.*/|.*\.(?:jsonc?|toml|ya?ml))?")
_BARE_FOLDER = re.compile(r"(?<![\w./~$}>*-])([\w-]+)/(?![\w.*<{$/-])")
_OF_ANY_FOLDER = re.compile(
    r"(?i)\b(your|optional(ly)?|such as|(may|can|might) (also )?(have|hold|contain|include)"
    r"|(each|every|any|an?) [\w-]+('s|’s| (folder|directory|has|holds|contains|keeps)))\b|可选|每个|你的"
)
_MAKES = (
    r"(?:\b(?:[Cc]reates?|[Gg]enerates?|[Ss]ave (?:it |this )?(?:as|to))"
    r"(?: (?:a|the|new|file|folder|named|called|at))*:?"
    r"|\b(?:touch|mkdir(?: -p)?|tee|cp(?: -\w+)? \S+)|\S >|创建|新建)"
)
_SETTING_WORD = re.compile(
    r"API|APP|AUTH|ACCESS|BASE|CLIENT|DATABASE|DB|DEBUG|ENDPOINT|ENV|HOME|HOST|ID|KEY|MODEL|NAME|PASSWORD|PATH|PORT"
    r"|PROXY|SECRET|TOKEN|UR[IL]|USER(NAME)?"
)
_ABOUT_VARIABLES = re.compile(r"(?i)\benv(ironment)?[ -]var|\.env\b|\bplaceholder|环境变量")


def is_for_contributors(document: Document) -> bool:
    """Tell whether a document is for those who work on the project, so that its paths and names are the project's."""
    return bool(_FOR_CONTRIBUTORS.search(document.path))


def is_in_scope(path: str, document: Document) -> bool:
    """Tell whether a document could mean a file's names. An example's names count only in the documents beside it.

    Code in a hidden folder, such as a skill's, is a tool for contributors, and an example to everyone else.
    """
    is_tooling = path.startswith(".") and "/" in path and not is_for_contributors(document)
    if role_of(path, document=False) is not Role.EXAMPLE and not is_tooling:
        return True
    folder = posixpath.dirname(document.path)
    return "/" in folder and path.startswith(f"{folder}/")


def is_readers_path(facts: RepoFacts, document: Document, written: str, line: int, column: int) -> bool:
    """Tell whether a written path is one that the reader makes or has, rather than one in this project."""
    if document.cached(_is_made_or_optional, written):
        return True
    if is_for_contributors(document):
        return False
    if _TOOL_SETTINGS.fullmatch(written):
        return True
    if not _BARE_FOLDER.fullmatch(written):
        return False
    return bool(_OF_ANY_FOLDER.search(document.sentence_at(line, column))) or document.cached(_has_other_layout, facts)


def is_readers_setting(document: Document, definition: RemovedDefinition, line: int, column: int) -> bool:
    """Tell whether a name in capitals is a variable or a placeholder, which only shares its name with a constant."""
    name, source = definition.symbol.name, definition.source
    sentence = document.sentence_at(line, column)
    if not name.isupper() or posixpath.basename(source.path) in document.text or "constant" in sentence:
        return False
    if re.search(rf"""(?:["']|\benv\.){name}\b""", source.text_of(definition.symbol)):
        return False  # The constant was read from that variable, which nothing reads now.
    if all(map(_SETTING_WORD.fullmatch, name.split("_"))):
        return not is_for_contributors(document) or _is_shown_as_variable(document, name, sentence)
    return _is_shown_as_variable(document, name, sentence)


def was_written_later(facts: RepoFacts, document: Document, diff: CommitDiff, text: str) -> bool:
    """Tell whether a mention was committed when its target had already gone, and so never meant it."""
    if not (diff.after and facts.head) or is_for_contributors(document):
        return False
    return not had_text_at(document, facts, diff.before, text) and had_text_at(document, facts, facts.head, text)


def had_text_at(document: Document, facts: RepoFacts, commit: str, text: str) -> bool:
    """Tell whether the document held this name or path in a commit."""

    def search() -> bool:
        old_paths = (removals.old_paths.get(document.path, document.path) for removals in facts.removals)
        old_sources = facts.snapshot.history.sources_at(commit, {document.path, *old_paths})
        pattern = word_pattern(text) if text.isidentifier() else re.compile(re.escape(text))
        return any(pattern.search(source.text) for source in old_sources.values())

    return facts.cached(("had text", document.path, commit, text), search)


def _is_made_or_optional(document: Document, written: str) -> bool:
    """Tell whether the document has the reader make this very path, or ask whether it is there."""
    path = rf"[ `*]*+(?:\./)?{re.escape(written)}(?![\w/-]|\.\w)"
    pattern = re.compile(rf"{_MAKES}{path}|\b(?:[Ii]f|whether) {path}[`*]* (?:already )?(?:exists|is present)")
    return any(written in line and pattern.search(line) for _, line in document.checked_lines())


def _has_other_layout(document: Document, facts: RepoFacts) -> bool:
    """Tell whether at least half of the folders that a document names were never at the root, nor beside it."""
    names = {name for _, line in document.checked_lines() for name in _BARE_FOLDER.findall(line)}
    folder = posixpath.dirname(document.path)

    def is_known(name: str) -> bool:
        paths = (name, posixpath.join(folder, name))
        was_removed = any(path in removals.paths for removals in facts.removals for path in paths)
        return was_removed or any(map(facts.has_path, paths)) or is_in_named_folder(name)

    def is_in_named_folder(name: str) -> bool:
        parents = (posixpath.basename(posixpath.dirname(path)) for path in facts.paths_by_name.get(name, ()))
        return not names.isdisjoint(parents)

    unknown = [name for name in names if not is_known(name)]
    return len(unknown) > 1 and 2 * len(unknown) >= len(names)


def _is_shown_as_variable(document: Document, name: str, sentence: str) -> bool:
    return bool(_ABOUT_VARIABLES.search(sentence)) or document.cached(_has_variable_syntax, name)


def _has_variable_syntax(document: Document, name: str) -> bool:
    return bool(re.search(rf"(?:\$\{{?|<|\benv[.:]|\bsecrets\.|\bexport ){name}\b|\b{name}=[^=\s]", document.text))
