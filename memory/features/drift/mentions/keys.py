"""Finding a document's mentions of settings that were removed, where they are written with their dots.

A framework reads keys that no file of the project sets, so a key does not go stale by leaving a settings file. It must
have been renamed there, or have left the code in the same change.
"""

import re
from collections.abc import Iterator
from functools import partial

from postil.extractors.code.languages import language_of
from postil.memory.features.drift.mentions.exemptions import Document
from postil.memory.features.drift.mentions.findings import build_finding
from postil.memory.features.drift.mentions.other_meanings import is_in_scope, was_written_later
from postil.memory.features.drift.renames import (
    RemovedDefinition,
    Successor,
    find_rename,
    parse_if_possible,
    read_losing_files,
)
from postil.memory.features.drift.repo_facts import RepoFacts
from postil.memory.features.drift.words import word_pattern
from postil.protocol.drift import Drift
from postil.ranking.mentions import last_part
from postil.ranking.words import split_identifier

_DOTTED_NAME = re.compile(r"(?<![\w./@-])[A-Za-z][\w-]*+(?:\.[A-Za-z][\w-]*+)++(?![/(])", re.ASCII)


def find_stale_keys(facts: RepoFacts, document: Document) -> Iterator[Drift]:
    """Yield a finding for each key that is gone."""
    for number, line in document.checked_lines():
        for match in _DOTTED_NAME.finditer(line):
            key, name = match[0], last_part(match[0])
            if not (stale := facts.cached(("key", key), partial(_find_stale_key, facts, key))):
                continue
            (diff, source, _), successor = stale
            if not is_in_scope(source.path, document) or document.is_exempt(number, match.start()):
                continue
            if successor:
                successor = successor._replace(name=key.removesuffix(name) + successor.name)
                if successor.name in _DOTTED_NAME.findall(document.sentence_at(number, match.start())):
                    continue
            if not was_written_later(facts, document, diff, key):
                yield build_finding("symbol", document.path, number, match.start(), key, diff, successor, source.path)


def _find_stale_key(facts: RepoFacts, key: str) -> tuple[RemovedDefinition, Successor | None] | None:
    """Find the removal of a key whose last part the project no longer has in any spelling, and its new last part."""
    name = last_part(key)
    removed_words = [word for word in name.split("-") if any(word.encode() in each.words for each in facts.removals)]
    if not removed_words:
        return None
    words = split_identifier(name)
    spellings = {name, "_".join(words), "".join([*words[:1], *map(str.capitalize, words[1:])])}
    if any(map(facts.occurs_in_code, spellings)) or not (removed := _find_removal(facts, key, removed_words)):
        return None
    if len(words) > 1 and facts.sources_with_word("-".join(words)):
        return None
    successor = find_rename(facts.snapshot, removed)
    if successor and not facts.sources_with_word(successor.name):
        successor = None
    if successor and successor.is_certain:
        return removed, successor
    code = [path for path in removed.diff.removed_words if language_of(path)]
    old_code = facts.snapshot.history.sources_at(removed.diff.before, code).values()
    was_read = any(word_pattern(spelling).search(source.text) for source in old_code for spelling in spellings)
    return (removed, successor) if was_read else None


def _find_removal(facts: RepoFacts, key: str, removed_words: list[str]) -> RemovedDefinition | None:
    for word in removed_words:
        for diff, sources in read_losing_files(facts, word, facts.removals, lambda path: not language_of(path)):
            for source in sources:
                for parsed in parse_if_possible(facts.snapshot, source):
                    if parsed.symbol.kind == "key" and parsed.symbol.qualified_name == key:
                        return RemovedDefinition(diff, source, parsed)
    return None
