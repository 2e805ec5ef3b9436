"""Finding a document's mentions of symbols that were removed.

A name is stale if a diff removed its definition and no code uses it any more. While code still uses it, it is stale
in two cases: a rename has missed its callers, or it is written with a class that has lost that member.
"""

import re
from collections.abc import Iterator
from functools import partial

from postil.extractors.documents.mentions import find_mentions
from postil.extractors.documents.names import is_compound
from postil.extractors.documents.outline import LineRole, Passage
from postil.memory.features.drift.mentions.exemptions import Document
from postil.memory.features.drift.mentions.findings import build_finding
from postil.memory.features.drift.mentions.members import may_have_member
from postil.memory.features.drift.mentions.other_meanings import (
    had_text_at,
    is_in_scope,
    is_readers_setting,
    was_written_later,
)
from postil.memory.features.drift.renames import (
    RemovedDefinition,
    Successor,
    find_removed_definitions,
    find_reportable_definitions,
    find_symbol_successor,
)
from postil.memory.features.drift.repo_facts import RepoFacts
from postil.memory.features.drift.words import split_words, strip_prose, word_pattern
from postil.memory.workspace.source import Source
from postil.protocol.drift import Drift
from postil.protocol.extracted.entries import SECONDARY_KINDS, Mention, Symbol
from postil.ranking.mentions import (
    MEMBER_KINDS,
    TYPE_KINDS,
    VALUE_KINDS,
    last_part,
    may_be_brand,
    module_parts,
    owner_name,
    qualifier_matches,
)

_LINK_TARGET = re.compile(r"\]\([^()\s]*+|://[!#-&*-;=?-_a-~]*+|^\s*+\[[^\]]++\]:\s*+\S++")
_REST_OF_PATH = re.compile(r"/\w|\.(?:py|[jt]sx?|rs|go|md|h|c)\b")
_QUALIFIER = re.compile(r"(\w+)(?:\(\))?(?:\??\.|::|->|#)$", re.ASCII)
_MEMBER = re.compile(r"\b[A-Z]\w*+(?:\.|::|#)(?=(\w++))", re.ASCII)
_DEFINING = r"\b(?:def|class|function|func|fn|fun|const|let|var|val|struct|enum|trait|interface|type|as)\s+(?:mut\s+)?"


def find_stale_symbols(facts: RepoFacts, document: Document) -> Iterator[Drift]:
    """Yield a finding for each mention of a removed symbol. Only words that some diff removed are looked into."""
    words = split_words(document.text.encode(errors="replace"))
    member_names = set(_MEMBER.findall(document.text))
    for name in sorted({word.decode() for removals in facts.removals for word in words & removals.words.keys()}):
        is_used = facts.occurs_in_code(name)
        if not is_used or facts.cached(("unfinished rename", name), partial(_is_unfinished_rename, facts, name)):
            if _may_be_code(name, document.text):
                yield from _check_unused_name(facts, document, name)
        elif name in member_names:
            yield from _check_member_name(facts, document, name)


def _is_unfinished_rename(facts: RepoFacts, name: str) -> bool:
    """Tell whether a function or class was renamed since the last commit or `since`, but its callers were not."""
    if not is_compound(name):
        return False
    definitions = find_removed_definitions(facts, name, facts.removals[:1])
    if len(definitions) != 1:
        return False
    definition = definitions[0]
    if owner_name(definition.symbol) or definition.symbol.kind in VALUE_KINDS | SECONDARY_KINDS:
        return False
    if facts.defines(definition.source.path, name):
        return False
    successor = _find_successor(facts, definitions)
    if not successor or not successor.is_certain or facts.files_defining(name):
        return False
    # A new line with the old name may be an alias.
    sources = facts.sources_with_word(name)
    old_sources = facts.snapshot.history.sources_at(definition.diff.before, [source.path for source in sources])
    old_lines = {line.strip() for source in old_sources.values() for line in _code_lines_with(source, name)}
    return all(line.strip() in old_lines for source in sources for line in _code_lines_with(source, name))


def _code_lines_with(source: Source, name: str) -> list[bytes]:
    return [line for line in strip_prose(source.path, source.data).splitlines() if name.encode() in line]


def _may_be_code(name: str, text: str) -> bool:
    """Tell quickly whether the text may write a name as code. The plain words of removed comments come here too."""
    marked = (*(f"{sign}{name}" for sign in "`.:#>~@"), *(f"{name}{sign}" for sign in "`(<"))
    return is_compound(name) or any(form in text for form in marked)


def _check_unused_name(facts: RepoFacts, document: Document, name: str) -> Iterator[Drift]:
    """Report the mentions of a name that no code uses, where they meant a removed definition."""
    for line, column, mention in _locate_mentions(document, name):
        targets = _select_targets(mention, find_reportable_definitions(facts, name), document)
        if not targets or _is_coincidence(facts, mention, targets, document):
            continue
        if _is_defined_elsewhere(document, name, targets):
            return
        is_owned = bool(mention.qualifier and _owned_by_qualifier(mention, targets))
        if not is_owned and _means_something_else(facts, document, line, column, targets):
            continue
        # A plain word that comments and messages still use may be a command or a setting.
        is_plain_word = not (is_compound(name) or mention.called or mention.qualifier)
        if is_plain_word and facts.occurs(name) and any(target.symbol.kind not in TYPE_KINDS for target in targets):
            continue
        yield from _report(facts, document, line, column, targets)


def _means_something_else(
    facts: RepoFacts, document: Document, line: int, column: int, targets: list[RemovedDefinition]
) -> bool:
    """Tell whether a name that stands without its module or class is only a namesake of a removed value."""
    if any(target.symbol.kind not in VALUE_KINDS | SECONDARY_KINDS for target in targets):
        return False
    if all(is_readers_setting(document, target, line, column) for target in targets):
        return True
    return was_written_later(facts, document, targets[0].diff, targets[0].symbol.name)


def _check_member_name(facts: RepoFacts, document: Document, name: str) -> Iterator[Drift]:
    """Report the mentions of a removed member. Other code uses the name, so only one with its class can be judged."""
    for line, column, mention in _locate_mentions(document, name):
        owner = last_part(mention.qualifier)
        if not (owner[:1].isupper() and owner.isascii()):
            continue
        targets = facts.cached(("member", owner, name), partial(_find_removed_member, facts, owner, name))
        targets = [target for target in targets if target.symbol.kind != "key"]
        if targets and not _is_defined_elsewhere(document, owner, targets):
            yield from _report(facts, document, line, column, targets)


def _find_removed_member(facts: RepoFacts, owner: str, name: str) -> list[RemovedDefinition]:
    """Find the removed definitions of a class's member, unless the class may still have it."""
    # The present comes first, since it is far cheaper to read than history.
    if may_have_member(facts, owner, name, was_renamed=True):
        return []
    if not (definitions := find_removed_definitions(facts, name, facts.removals, owner)):
        return []
    successor = _find_successor(facts, definitions)
    if successor and successor.is_certain:
        return definitions
    return [] if may_have_member(facts, owner, name, was_renamed=False) else definitions


def _report(
    facts: RepoFacts, document: Document, line: int, column: int, targets: list[RemovedDefinition]
) -> Iterator[Drift]:
    """Yield the finding for a mention, unless its sentence has the new name too, and so is about the change."""
    successor = _find_successor(facts, targets)
    if successor and word_pattern(successor.name).search(document.sentence_at(line, column)):
        return
    diff, source, parsed = targets[0]
    yield build_finding("symbol", document.path, line, column, parsed.symbol.name, diff, successor, was_in=source.path)


def _find_successor(facts: RepoFacts, definitions: list[RemovedDefinition]) -> Successor | None:
    key = "successor", *(definition.parsed.fingerprint for definition in definitions)
    return facts.cached(key, partial(find_symbol_successor, facts, definitions))


def _locate_mentions(document: Document, name: str) -> Iterator[tuple[int, int, Mention]]:
    """Yield each mention of a name with its line and column. Links, paths, flags and exempt passages have none."""
    pattern = word_pattern(name)
    for number, line in document.checked_lines():
        if name not in line:
            continue
        found = find_mentions([Passage(document.role_at(number), line, number)], document.outline.inline)
        mentions = [mention for mention in found if mention.name == name]
        if not mentions:
            continue
        visible = _LINK_TARGET.sub(lambda target: " " * len(target[0]), line)
        for match in pattern.finditer(visible):
            before = visible[: match.start()]
            if before.endswith(("/", "--")) or _REST_OF_PATH.match(visible, match.end()):
                continue
            mention = _pick_mention(mentions, before)
            if mention and not document.is_exempt(number, match.start()):
                yield number, match.start(), mention


def _pick_mention(mentions: list[Mention], before: str) -> Mention | None:
    """Pick, among a line's mentions of one name, the one that follows the text `before`. A mention has no column."""
    qualified = _QUALIFIER.search(before[-100:])
    qualifier = qualified[1] if qualified else ""
    in_span = len(re.findall("`+", before)) % 2 == 1 or before.endswith("<code>")
    candidates = [mention for mention in mentions if last_part(mention.qualifier) == qualifier]
    for mention in candidates:
        if mention.form == "block" or (mention.form == "span") == in_span:
            return mention
    return candidates[0] if candidates and is_compound(candidates[0].name) else None


def _select_targets(
    mention: Mention, definitions: list[RemovedDefinition], document: Document
) -> list[RemovedDefinition]:
    """Keep the removed definitions that the mention must have meant."""
    definitions = [definition for definition in definitions if is_in_scope(definition.source.path, document)]
    if any(definition.symbol.kind in SECONDARY_KINDS for definition in definitions):
        return [definition for definition in definitions if _means_secondary(mention, definition, document)]
    if not mention.qualifier:
        return [definition for definition in definitions if _bare_name_means(mention, definition.symbol, document)]
    if owned := _owned_by_qualifier(mention, definitions):
        return owned
    # `json.loads` is not our `loads`, but `basket.add_item` may be `Cart.add_item`.
    if not is_compound(mention.name) or last_part(mention.qualifier)[0].isupper():
        return []
    return [definition for definition in definitions if definition.symbol.kind in MEMBER_KINDS]


def _means_secondary(mention: Mention, definition: RemovedDefinition, document: Document) -> bool:
    """Tell whether a mention means a removed field, table or query. Keys and targets have rules of their own.

    A field often mirrors a name in another's API, so the document must name its owner too.
    """
    symbol = definition.symbol
    if symbol.kind in ("key", "target") or (mention.called and symbol.kind != "query"):
        return False
    if mention.qualifier and qualifier_matches(mention.qualifier, definition.source.path, symbol):
        return is_compound(mention.name) or last_part(mention.qualifier)[0].isupper()
    if mention.qualifier or not is_compound(mention.name) or mention.form != "span":
        return False
    if symbol.kind == "field":
        return bool(owner_name(symbol)) and document.cached(_has_word, owner_name(symbol))
    return symbol.kind != "resource"


def _owned_by_qualifier(mention: Mention, definitions: list[RemovedDefinition]) -> list[RemovedDefinition]:
    return [each for each in definitions if qualifier_matches(mention.qualifier, each.source.path, each.symbol)]


def _bare_name_means(mention: Mention, symbol: Symbol, document: Document) -> bool:
    """Tell whether a mention without a qualifier means this symbol."""
    name = mention.name
    if symbol.kind == "module":
        return False
    if is_compound(name):
        if symbol.kind in VALUE_KINDS and not name.isupper():
            return mention.form == "span"
        return symbol.kind in TYPE_KINDS or not may_be_brand(mention)
    if mention.form != "span" and not mention.called:
        return False
    if owner := owner_name(symbol):
        return symbol.kind not in VALUE_KINDS and document.cached(_has_word, owner)
    return symbol.kind not in VALUE_KINDS or name.isupper()


def _is_coincidence(facts: RepoFacts, mention: Mention, targets: list[RemovedDefinition], document: Document) -> bool:
    """Tell whether a member's name came into the document after its removal, with nothing to tie it to its class."""
    diff = targets[0].diff
    if not diff.after or (mention.form == "span" and not mention.qualifier):
        return False
    if not all(owner_name(target.symbol) for target in targets) or _owned_by_qualifier(mention, targets):
        return False
    return not had_text_at(document, facts, diff.before, mention.name)


def _has_word(document: Document, name: str) -> bool:
    return bool(word_pattern(name).search(document.text))


def _is_defined_elsewhere(document: Document, name: str, targets: list[RemovedDefinition]) -> bool:
    """Tell whether the document gets a name from its own examples or from another package, and not from `targets`."""
    own_modules = frozenset(part for target in targets for part in module_parts(target.source.path))
    return document.cached(_is_defined_in_example, name) or document.cached(_is_foreign_import, name, own_modules)


def _is_defined_in_example(document: Document, name: str) -> bool:
    defining = re.compile(rf"{_DEFINING}{name}\b(?!\s+[a-z])|^\s*{name}\s*:?=[^=]", re.MULTILINE)
    line = counted_to = 0
    for match in defining.finditer(document.text):
        line += document.text.count("\n", counted_to, match.end() - 1)
        counted_to = match.end() - 1
        if document.role_at(line) is LineRole.CODE:
            return True
    return False


def _is_foreign_import(document: Document, name: str, own_modules: frozenset[str]) -> bool:
    """Tell whether the document imports a name only from other packages, where the reader still finds it."""
    modules = re.findall(rf"\bfrom (\w[\w.]*+) import [\w, ]*\b{name}\b", document.text)
    return bool(modules) and all(own_modules.isdisjoint(module.split(".")) for module in modules)
