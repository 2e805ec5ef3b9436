"""Checking whether a class still has a member, when other code uses the member's name too."""

import re
from functools import partial

from postil.extractors.code.languages import language_of
from postil.memory.features.drift.repo_facts import RepoFacts
from postil.memory.features.drift.words import strip_prose, word_pattern
from postil.memory.workspace.source import Source
from postil.protocol.extracted.entries import Symbol
from postil.ranking.mentions import MEMBER_KINDS, TYPE_KINDS

_MAX_FILES = 40
_MAX_DEPTH = 5
_UNIVERSAL_MEMBER = re.compile(r"__\w+__|(?i:to_?s(tring)?|equals|(get)?hash_?(code)?|clone|copy|inspect)")
_GENERATES_MEMBERS = re.compile(
    r"\b(__getattr(ibute)?__|setattr|method_missing|define_method|__call|__get|derive|Getter|Setter)\b|@(Data|Value)\b"
)
_MIXIN = re.compile(r"^\s*+(?:(?:include|extend|prepend|use)\s++|\*)?((?:\w++[.:]++)*+[A-Z]\w*+);?\s*$", re.MULTILINE)
_NOT_BASE = re.compile(r"[A-Z]|extends|implements|public|private|protected|final|struct|interface|object|ABC|Generic")


def may_have_member(facts: RepoFacts, owner: str, name: str, *, was_renamed: bool, depth: int = 0) -> bool:
    """Tell whether the class `owner` may have the member, of its own or from a base. When in doubt, it may.

    A base from another package, or code that generates members, could supply any name. `was_renamed` rules both out,
    since a member that overrides another is seldom renamed.
    """
    defining, others = facts.cached(("class files", owner), partial(_find_class_files, facts, owner))
    parsed_symbols = (parsed for source in defining[:_MAX_FILES] for parsed in facts.snapshot.symbols_in(source.path))
    if any(f".{parsed.symbol.qualified_name}".endswith(f".{owner}.{name}") for parsed in parsed_symbols):
        return True
    answer_if_unknown = depth == 0 or not was_renamed
    if not defining:
        return answer_if_unknown
    sources = defining + [source for source in others if name in source.text and word_pattern(name).search(source.text)]
    if len(sources) > _MAX_FILES or depth > _MAX_DEPTH or _UNIVERSAL_MEMBER.fullmatch(name):
        return True
    is_defined, bases = False, set()
    for source in sources:
        symbols = [parsed.symbol for parsed in facts.snapshot.symbols_in(source.path)]
        if _supplies_member(source, symbols, owner, name):
            return True
        bases.update(re.findall(rf"\bimpl\b[^{{;]*?(\w+)(?:<[^{{;]*>)? for {owner}\b", source.text))
        for symbol in symbols:
            if symbol.name == owner and symbol.kind in TYPE_KINDS:
                if not was_renamed and _GENERATES_MEMBERS.search(source.text_of(symbol)):
                    return True
                is_defined = True
                bases.update(_find_bases(source, symbol))
    if not is_defined:
        return answer_if_unknown
    return any(may_have_member(facts, base, name, was_renamed=was_renamed, depth=depth + 1) for base in bases - {owner})


def _find_class_files(facts: RepoFacts, owner: str) -> tuple[list[Source], list[Source]]:
    """Find the source files that seem to define a class, and those that only name it."""
    definition = re.compile(rf"(?:class|struct|interface|trait|enum|type|record|object|module|for) {owner}\b")
    sources = [source for source in facts.sources_with_word(owner) if language_of(source.path)]
    defining = [source for source in sources if definition.search(source.text)]
    return defining, [source for source in sources if source not in defining]


def _supplies_member(source: Source, symbols: list[Symbol], owner: str, name: str) -> bool:
    """Tell whether a file gives the class this member, by a definition, a field, an assignment or a macro.

    Any use of the name counts, once functions and other classes are blanked for their locals and their own members.
    """
    lines = strip_prose(source.path, source.text.encode()).decode(errors="replace").split("\n")
    as_field = re.compile(rf"""(?:\b(?:self|this|cls)(?:\.|->)|[@"':]){name}\b""")
    for symbol in symbols:
        is_own = owner in symbol.qualified_name.split(".")
        span = slice(symbol.start_line - 1, symbol.end_line)
        if is_own and (symbol.name == name or (_has_locals(symbol) and any(map(as_field.search, lines[span])))):
            return True
        encloses_owner = any(
            other.name == owner and symbol.start_line <= other.line <= symbol.end_line for other in symbols
        )
        if not encloses_owner and (_has_locals(symbol) or (symbol.kind in TYPE_KINDS and not is_own)):
            lines[span] = [""] * len(lines[span])
    return any(map(word_pattern(name).search, lines))


def _has_locals(symbol: Symbol) -> bool:
    """Tell whether the bare names in a symbol are local. A constructor's parameters may be fields, except in Python."""
    return symbol.kind == "function" or symbol.kind in MEMBER_KINDS or symbol.name == "__init__"


def _find_bases(source: Source, symbol: Symbol) -> set[str]:
    """Find the names of a class's bases and mixins, in its signature and its body."""
    clauses = [symbol.signature.partition(symbol.name)[2], *_MIXIN.findall(source.text_of(symbol))]
    return {base for base in re.findall(r"\w+", " ".join(clauses), re.ASCII) if not _NOT_BASE.fullmatch(base)}
