"""Mentions of symbols that the project has lost."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from postil.extractors.documents.mentions import find_mentions
from postil.extractors.documents.names import is_compound
from postil.extractors.documents.outline import Passage, Role
from postil.memory.features.drift.mentions.exemptions import Document
from postil.memory.features.drift.mentions.members import TYPES, may_have
from postil.memory.features.drift.mentions.wording import finding
from postil.memory.features.drift.renames import (
    RemovedDefinition,
    Successor,
    former_definitions,
    lost_definitions,
    owner_of,
    symbol_heir,
)
from postil.memory.features.drift.repo_facts import RepoFacts
from postil.memory.features.drift.words import code_of, word, words_in
from postil.memory.workspace.source import Source
from postil.protocol.drift import Drift
from postil.protocol.extracted.entries import Mention
from postil.protocol.extracted.records import Role as FileRole
from postil.ranking.index.roles import role_of
from postil.ranking.words import split_identifier

_MEMBERS = {"method", "property"}
_VALUES = {"constant", "variable"}
_ADDRESS = re.compile(r"\]\([^()\s]*+|://[!#-&*-;=?-_a-~]*+|^\s*+\[[^\]]++\]:\s*+\S++")
_QUALIFIER = re.compile(r"(\w+)(?:\(\))?(?:\??\.|::|->|#)$", re.ASCII)
_MEMBER = re.compile(r"\b[A-Z]\w*+(?:\.|::|#)(?=(\w++))", re.ASCII)
_DEFINING = r"\b(?:def|class|function|func|fn|fun|const|let|var|val|struct|enum|trait|interface|type|as)\s+(?:mut\s+)?"


def stale_symbols(facts: RepoFacts, document: Document) -> Iterator[Drift]:
    words = words_in(document.text.encode(errors="replace"))
    members = set(_MEMBER.findall(document.text))
    for name in sorted({each.decode() for lost in facts.removals for each in words & lost.words.keys()}):
        if not facts.is_used(name) or facts.remembered(("left", name), partial(_is_left_over, facts, name)):
            if _may_be_code(name, document.text):
                yield from _stale_mentions(facts, document, name)
        elif name in members:
            yield from _stale_members(facts, document, name)


def _is_left_over(facts: RepoFacts, name: str) -> bool:
    """Whether a function or class was renamed since the last commit or `since`, and only its callers were not."""
    if not is_compound(name) or len(formers := former_definitions(facts, name, facts.removals[:1])) != 1:
        return False
    former = formers[0]
    if owner_of(former) or former.parsed.symbol.kind in _VALUES:
        return False
    if any(parsed.symbol.name == name for parsed in facts.snapshot.symbols_in(former.source.path)):
        return False
    if not (heir := _heir(facts, formers)) or not heir.is_certain or facts.definers(name):
        return False
    # A new line with the old name may be an alias.
    holders = facts.holders(name)
    before = facts.snapshot.history.sources_at(former.step.before, [s.path for s in holders])
    old = {line.strip() for source in before.values() for line in _lines_with(source, name)}
    return all(line.strip() in old for source in holders for line in _lines_with(source, name))


def _lines_with(source: Source, name: str) -> list[bytes]:
    return [line for line in code_of(source.path, source.data).splitlines() if name.encode() in line]


def _stale_members(facts: RepoFacts, document: Document, name: str) -> Iterator[Drift]:
    """Other code uses the name, so only a mention with its class can be judged."""
    for line, column, mention in _mentions(document, name):
        owner = mention.qualifier.rpartition(".")[2]
        if not (owner[:1].isupper() and owner.isascii()):
            continue
        lost = facts.remembered(("member", owner, name), partial(_lost_member, facts, owner, name))
        if lost and not _is_anothers(document, owner, lost):
            yield from _reported(facts, document, line, column, lost)


def _lost_member(facts: RepoFacts, owner: str, name: str) -> list[RemovedDefinition]:
    # The present first: it is far cheaper to read than history.
    if may_have(facts, owner, name, was_renamed=True):
        return []
    if not (formers := former_definitions(facts, name, facts.removals, owner)):
        return []
    was_renamed = bool((heir := _heir(facts, formers)) and heir.is_certain)
    return formers if was_renamed or not may_have(facts, owner, name, was_renamed=False) else []


def _stale_mentions(facts: RepoFacts, document: Document, name: str) -> Iterator[Drift]:
    for line, column, mention in _mentions(document, name):
        formers = lost_definitions(facts, name)
        if not (meant := _meant(mention, formers, document)) or _is_coincidence(facts, mention, meant, document):
            continue
        if _is_anothers(document, name, meant):
            return
        # A plain word that comments and messages still use may be a command or a setting.
        if is_compound(name) or mention.called or mention.qualifier or not facts.occurs(name) or _is_type(meant):
            yield from _reported(facts, document, line, column, meant)


def _is_type(meant: list[RemovedDefinition]) -> bool:
    return all(former.parsed.symbol.kind in TYPES for former in meant)


def _reported(
    facts: RepoFacts, document: Document, line: int, column: int, meant: list[RemovedDefinition]
) -> Iterator[Drift]:
    heir, (step, source, parsed) = _heir(facts, meant), meant[0]
    # A sentence with both names is about the change.
    if not (heir and word(heir.name).search(document.sentence(line, column))):
        yield finding("symbol", document.path, line, column, parsed.symbol.name, step, heir, was_in=source.path)


def _heir(facts: RepoFacts, meant: list[RemovedDefinition]) -> Successor | None:
    key = "heir", *(former.parsed.fingerprint for former in meant)
    return facts.remembered(key, partial(symbol_heir, facts, meant))


def _may_be_code(name: str, text: str) -> bool:
    """A quick test, since every plain word of a removed comment is a lost word too."""
    marked = (*(f"{sign}{name}" for sign in "`.:#>~@"), *(f"{name}{sign}" for sign in "`(<"))
    return is_compound(name) or any(form in text for form in marked)


def _mentions(document: Document, name: str) -> Iterator[tuple[int, int, Mention]]:
    pattern = word(name)
    for number, line in document.checked_lines():
        if name not in line:
            continue
        found = find_mentions([Passage(document.role(number), line, number)], rst=document.is_rst)
        mentions = [mention for mention in found if mention.name == name]
        visible = _ADDRESS.sub(lambda address: " " * len(address[0]), line)
        for match in pattern.finditer(visible) if mentions else ():
            before, after = visible[: match.start()], visible[match.end() :]
            if before.endswith(("/", "--")) or re.match(r"/\w|\.(?:py|[jt]sx?|rs|go|md|h|c)\b", after):
                continue
            qualifier = owner[1] if (owner := _QUALIFIER.search(before[-100:])) else ""
            is_code = len(re.findall("`+", before)) % 2 == 1 or before.endswith("<code>")
            fitting = [m for m in mentions if m.qualifier.rpartition(".")[2] == qualifier]
            fitting = [m for m in fitting if m.form == "block" or (m.form == "span") == is_code] or (
                fitting if is_compound(name) else []
            )
            if fitting and not document.is_exempt(number, match.start()):
                yield number, match.start(), fitting[0]


def _meant(mention: Mention, formers: list[RemovedDefinition], document: Document) -> list[RemovedDefinition]:
    """Those of the former definitions that the mention can only have meant."""
    formers = [former for former in formers if _is_in_reach(former, document)]
    if mention.qualifier:
        if owned := [former for former in formers if _is_owner(mention.qualifier, former)]:
            return owned
        # `json.loads` is not our `loads`, but `basket.add_item` may be `Cart.add_item`.
        is_instance = is_compound(mention.name) and not mention.qualifier.rpartition(".")[2][0].isupper()
        return [former for former in formers if is_instance and former.parsed.symbol.kind in _MEMBERS]
    return [former for former in formers if _bare_name_means(mention, former, document)]


def _bare_name_means(mention: Mention, former: RemovedDefinition, document: Document) -> bool:
    name, symbol = mention.name, former.parsed.symbol
    if symbol.kind == "module":
        return False
    if is_compound(name):
        if symbol.kind in _VALUES and not name.isupper():
            return mention.form == "span"
        could_be_a_brand = mention.form == "prose" and not mention.called and name[0].isupper() and "_" not in name
        return symbol.kind in TYPES or not could_be_a_brand
    if mention.form != "span" and not mention.called:
        return False
    if owner := owner_of(former):
        return symbol.kind not in _VALUES and document.once(_holds, owner)
    return symbol.kind not in _VALUES or name.isupper()


def _is_coincidence(facts: RepoFacts, mention: Mention, meant: list[RemovedDefinition], document: Document) -> bool:
    """Whether a lost member's name came into the document later, with nothing to tie it to its class."""
    step = meant[0].step
    if not step.after or (mention.form == "span" and not mention.qualifier):
        return False
    if not all(owner_of(former) for former in meant) or any(_is_owner(mention.qualifier, former) for former in meant):
        return False
    return not document.once(_held_at, facts, step.before, mention.name)


def _holds(document: Document, name: str) -> bool:
    return bool(word(name).search(document.text))


def _held_at(document: Document, facts: RepoFacts, commit: str, name: str) -> bool:
    origins = (lost.origins.get(document.path, document.path) for lost in facts.removals)
    earlier = facts.snapshot.history.sources_at(commit, {document.path, *origins})
    return any(word(name).search(source.text) for source in earlier.values())


def _is_in_reach(former: RemovedDefinition, document: Document) -> bool:
    """An example's names mean something only in the documents beside it."""
    path = former.source.path
    if role_of(path, document=False) is not FileRole.EXAMPLE:
        return True
    folder = posixpath.dirname(document.path)
    return "/" in folder and path.startswith(f"{folder}/")


def _is_anothers(document: Document, name: str, meant: list[RemovedDefinition]) -> bool:
    homes = frozenset(part for former in meant for part in former.source.path.rpartition(".")[0].split("/"))
    return document.once(_is_its_own, name) or document.once(_is_imported_from_elsewhere, name, homes)


def _is_its_own(document: Document, name: str) -> bool:
    """Whether one of the document's examples defines the name."""
    defining = re.compile(rf"{_DEFINING}{name}\b(?!\s+[a-z])|^\s*{name}\s*:?=[^=]", re.MULTILINE)
    line = counted_to = 0
    for match in defining.finditer(document.text):
        line += document.text.count("\n", counted_to, counted_to := match.end() - 1)
        if document.role(line) is Role.CODE:
            return True
    return False


def _is_imported_from_elsewhere(document: Document, name: str, homes: frozenset[str]) -> bool:
    """What has gone to another package is still there for the reader."""
    modules = re.findall(rf"\bfrom (\w[\w.]*+) import [\w, ]*\b{name}\b", document.text)
    return bool(modules) and all(homes.isdisjoint(module.split(".")) for module in modules)


def _is_owner(qualifier: str, former: RemovedDefinition) -> bool:
    owner, container = "".join(split_identifier(qualifier.rpartition(".")[2])), owner_of(former)
    modules = former.source.path.rpartition(".")[0].split("/")
    names = [container] if former.parsed.symbol.kind in _MEMBERS and container else [container, *modules]
    return any(owner == "".join(split_identifier(name)) for name in names if name)
