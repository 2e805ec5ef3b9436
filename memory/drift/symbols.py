"""Mentions of symbols that the project has lost."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from postil.extractors.documents.mentions import find_mentions
from postil.extractors.documents.names import is_compound
from postil.extractors.documents.outline import Passage, Role
from postil.memory.drift.evidence import Evidence
from postil.memory.drift.exemptions import Document
from postil.memory.drift.fates import Former, former_definitions, symbol_heir
from postil.memory.drift.wording import finding
from postil.memory.drift.words import words_in
from postil.protocol.drift import Drift
from postil.protocol.entries import Mention
from postil.protocol.records import Role as FileRole
from postil.ranking.roles import role_of
from postil.ranking.words import split_identifier

_TYPES = {"class", "struct", "interface", "trait", "enum", "type"}
_MEMBERS = {"method", "property"}
_VALUES = {"constant", "variable"}
_MAX_LINE_CHARS = 4000
_ADDRESS = re.compile(r"\]\([^()\s]*+|://[!#-&*-;=?-_a-~]*+|^\s*+\[[^\]]++\]:\s*+\S++")
_QUALIFIER = re.compile(r"(\w+)(?:\(\))?(?:\??\.|::|->|#)$", re.ASCII)
_DEFINING = r"\b(?:def|class|function|func|fn|fun|const|let|var|val|struct|enum|trait|interface|type|as)\s+(?:mut\s+)?"


def stale_symbols(evidence: Evidence, document: Document) -> Iterator[Drift]:
    words = words_in(document.text.encode(errors="replace"))
    for name in sorted({word.decode() for lost in evidence.losses for word in words & lost.words.keys()}):
        if not evidence.occurs(name) and _may_be_code(name, document.text):
            yield from _stale_mentions(evidence, document, name)


def _stale_mentions(evidence: Evidence, document: Document, name: str) -> Iterator[Drift]:
    for line, column, mention in _mentions(document, name):
        formers = evidence.remembered(("formers", name), partial(former_definitions, evidence, name, evidence.losses))
        if not (meant := _meant(mention, formers, document)) or _is_coincidence(evidence, mention, meant, document):
            continue
        if _is_its_own(document, name) or _is_imported_from_elsewhere(document, name, meant):
            return
        heir = evidence.remembered(
            ("heir", *(former.shape.fingerprint for former in meant)), partial(symbol_heir, evidence, meant)
        )
        # A sentence with both names is about the change.
        if not (heir and _word(heir.name).search(document.sentence(line, column))):
            where = meant[0].source.path
            yield finding("symbol", document.path, line, column, name, meant[0].step, heir, was_in=where)


def _may_be_code(name: str, text: str) -> bool:
    """A quick test, since every plain word of a removed comment is a lost word too."""
    marked = (*(f"{sign}{name}" for sign in "`.:#>~@"), *(f"{name}{sign}" for sign in "`(<"))
    return is_compound(name) or any(form in text for form in marked)


def _mentions(document: Document, name: str) -> Iterator[tuple[int, int, Mention]]:
    pattern = _word(name)
    for number, line in enumerate(document.lines):
        if name not in line or len(line) > _MAX_LINE_CHARS:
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


def _meant(mention: Mention, formers: list[Former], document: Document) -> list[Former]:
    """Those of the former definitions that the mention can only have meant."""
    formers = [former for former in formers if _is_in_reach(former, document)]
    if mention.qualifier:
        if owned := [former for former in formers if _is_owner(mention.qualifier, former)]:
            return owned
        # `json.loads` is not our `loads`, but `basket.add_item` may be `Cart.add_item`.
        is_instance = is_compound(mention.name) and not mention.qualifier.rpartition(".")[2][0].isupper()
        return [former for former in formers if is_instance and former.shape.symbol.kind in _MEMBERS]
    return [former for former in formers if _bare_name_means(mention, former, document)]


def _bare_name_means(mention: Mention, former: Former, document: Document) -> bool:
    name, symbol = mention.name, former.shape.symbol
    if symbol.kind == "module":
        return False
    if is_compound(name):
        if symbol.kind in _VALUES and not name.isupper():
            return mention.form == "span"
        could_be_a_brand = mention.form == "prose" and not mention.called and name[0].isupper() and "_" not in name
        return symbol.kind in _TYPES or not could_be_a_brand
    if mention.form != "span" and not mention.called:
        return False
    if owner := _owner(former):
        return symbol.kind not in _VALUES and bool(_word(owner).search(document.text))
    return symbol.kind not in _VALUES or name.isupper()


def _is_coincidence(evidence: Evidence, mention: Mention, meant: list[Former], document: Document) -> bool:
    """Whether a lost member's name came into the document later, with nothing to tie it to its class."""
    step = meant[0].step
    if not step.after or (mention.form == "span" and not mention.qualifier):
        return False
    if not all(_owner(former) for former in meant) or any(_is_owner(mention.qualifier, former) for former in meant):
        return False
    origins = (lost.origins.get(document.path, document.path) for lost in evidence.losses)
    earlier = evidence.tree.history.sources_at(step.before, {document.path, *origins}, lambda _: True)
    return not any(_word(mention.name).search(source.text) for source in earlier.values())


def _is_in_reach(former: Former, document: Document) -> bool:
    """An example's names mean something only in the documents beside it."""
    path = former.source.path
    if role_of(path, document=False) is not FileRole.EXAMPLE:
        return True
    folder = posixpath.dirname(document.path)
    return "/" in folder and path.startswith(f"{folder}/")


def _is_its_own(document: Document, name: str) -> bool:
    """Whether one of the document's examples defines the name."""
    defining = re.compile(rf"{_DEFINING}{name}\b(?!\s+[a-z])|^\s*{name}\s*:?=[^=]", re.MULTILINE)
    for match in defining.finditer(document.text):
        line = document.text.count("\n", 0, match.end() - 1)
        if document.role(line) is Role.CODE:
            return True
    return False


def _is_imported_from_elsewhere(document: Document, name: str, meant: list[Former]) -> bool:
    """What has gone to another package is still there for the reader."""
    homes = {part for former in meant for part in former.source.path.rpartition(".")[0].split("/")}
    modules = re.findall(rf"\bfrom (\w[\w.]*+) import [\w, ]*\b{name}\b", document.text)
    return bool(modules) and all(homes.isdisjoint(module.split(".")) for module in modules)


def _is_owner(qualifier: str, former: Former) -> bool:
    owner, container = "".join(split_identifier(qualifier.rpartition(".")[2])), _owner(former)
    modules = former.source.path.rpartition(".")[0].split("/")
    names = [container] if former.shape.symbol.kind in _MEMBERS and container else [container, *modules]
    return any(owner == "".join(split_identifier(name)) for name in names if name)


def _owner(former: Former) -> str:
    return former.shape.symbol.qualified_name.rpartition(".")[0].rpartition(".")[2]


def _word(name: str) -> re.Pattern[str]:
    return re.compile(rf"\b{re.escape(name)}\b", re.ASCII)
