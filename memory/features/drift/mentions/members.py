"""Whether a class has lost a member whose name other code still uses."""

import re
from functools import partial

from postil.extractors.code.languages import language_of
from postil.memory.features.drift.repo_facts import RepoFacts
from postil.memory.features.drift.words import code_of, word
from postil.memory.workspace.source import Source
from postil.protocol.extracted.entries import Symbol

TYPES = {"class", "struct", "interface", "trait", "enum", "type"}

_CALLABLES = {"function", "method", "property"}
_MAX_FILES = 40
_MAX_DEPTH = 5
_UNIVERSAL = re.compile(r"__\w+__|(?i:to_?s(tring)?|equals|(get)?hash_?(code)?|clone|copy|inspect)")
_MAKES_MEMBERS = re.compile(
    r"\b(__getattr(ibute)?__|setattr|method_missing|define_method|__call|__get|derive|Getter|Setter)\b|@(Data|Value)\b"
)
_MIXIN = re.compile(r"^\s*+(?:(?:include|extend|prepend|use)\s++|\*)?((?:\w++[.:]++)*+[A-Z]\w*+);?\s*$", re.MULTILINE)
_NO_BASE = re.compile(r"[A-Z]|extends|implements|public|private|protected|final|struct|interface|object|ABC|Generic")


def may_have(facts: RepoFacts, owner: str, name: str, *, was_renamed: bool, depth: int = 0) -> bool:
    """When unsure, it may. What another package's base gives is unknown, but an override is seldom renamed."""
    homes, others = facts.remembered(("homes", owner), partial(_homes, facts, owner))
    parsed_symbols = (parsed for source in homes[:_MAX_FILES] for parsed in facts.snapshot.symbols_in(source.path))
    if any(f".{parsed.symbol.qualified_name}".endswith(f".{owner}.{name}") for parsed in parsed_symbols):
        return True
    if not homes:
        return not (depth and was_renamed)
    sources = homes + [source for source in others if name in source.text and word(name).search(source.text)]
    if len(sources) > _MAX_FILES or depth > _MAX_DEPTH or _UNIVERSAL.fullmatch(name):
        return True
    is_defined, bases = False, set()
    for source in sources:
        symbols = [parsed.symbol for parsed in facts.snapshot.symbols_in(source.path)]
        if _gives(source, symbols, owner, name):
            return True
        bases.update(re.findall(rf"\bimpl\b[^{{;]*?(\w+)(?:<[^{{;]*>)? for {owner}\b", source.text))
        for symbol in symbols:
            if symbol.name == owner and symbol.kind in TYPES:
                if not was_renamed and _MAKES_MEMBERS.search(source.text_of(symbol)):
                    return True
                is_defined = True
                bases.update(_bases(source, symbol))
    if not is_defined:
        return not (depth and was_renamed)
    return any(may_have(facts, base, name, was_renamed=was_renamed, depth=depth + 1) for base in bases - {owner})


def _homes(facts: RepoFacts, owner: str) -> tuple[list[Source], list[Source]]:
    """The source files that seem to define the class, and those that only name it."""
    defining = re.compile(rf"(?:class|struct|interface|trait|enum|type|record|object|module|for) {owner}\b")
    sources = [source for source in facts.holders(owner) if language_of(source.path)]
    homes = [source for source in sources if defining.search(source.text)]
    return homes, [source for source in sources if source not in homes]


def _gives(source: Source, symbols: list[Symbol], owner: str, name: str) -> bool:
    """By a definition, a field, an assignment or a macro. A local variable or another class's member gives nothing."""
    lines = code_of(source.path, source.text.encode()).decode(errors="replace").split("\n")
    as_field = re.compile(rf"""(?:\b(?:self|this|cls)(?:\.|->)|[@"':]){name}\b""")
    for symbol in symbols:
        is_own = owner in symbol.qualified_name.split(".")
        span = slice(symbol.start_line - 1, symbol.end_line)
        if is_own and (symbol.name == name or any(map(as_field.search, lines[span] if _is_callable(symbol) else ()))):
            return True
        is_around = any(other.name == owner and other.line in range(span.start + 1, span.stop + 1) for other in symbols)
        if not is_around and (_is_callable(symbol) or (symbol.kind in TYPES and not is_own)):
            lines[span] = [""] * len(lines[span])
    return any(map(word(name).search, lines))


def _is_callable(symbol: Symbol) -> bool:
    """The parameters of a constructor may be fields, but not Python's."""
    return symbol.kind in _CALLABLES or symbol.name == "__init__"


def _bases(source: Source, symbol: Symbol) -> set[str]:
    named = [symbol.signature.partition(symbol.name)[2], *_MIXIN.findall(source.text_of(symbol))]
    return {base for base in re.findall(r"\w+", " ".join(named), re.ASCII) if not _NO_BASE.fullmatch(base)}
