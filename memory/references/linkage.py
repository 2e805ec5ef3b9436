"""C's one global namespace: which of the symbols of one name a file can mean."""

from collections.abc import Sequence

from postil.extractors.references.rules import Rules
from postil.memory.references.codebase import Codebase
from postil.memory.references.values import FUNCTION_KINDS, Definition, Named, SourceFile
from postil.protocol.extracted.references import NO_SYMBOL

_LINKED_KINDS = ("function", "method", "variable", "constant")


def link(source: SourceFile, namesakes: Sequence[Definition]) -> Named | None:
    """Keep the symbols that a file sees. Includes are not followed, so it is taken to see every header."""
    own = [one for one in namesakes if one.source is source]
    if any(_is_private(one) for one in own):
        return Named(tuple(own))
    visible = [one for one in namesakes if one.source is source or _is_shared(one)]
    if any(not one.declaration.is_prototype for one in own) and not source.rules.overloads:
        visible = [one for one in visible if one.source is source or one.declaration.is_prototype]
    if not visible:
        return None
    bodies = [one for one in visible if not one.declaration.is_prototype]
    is_declared = bool(own) or any(_is_in_header(one) for one in visible)
    # Arguments choose among functions, and a `typedef` goes with its struct. Otherwise the build chooses.
    is_overloaded = source.rules.overloads and all(one.declaration.kind in FUNCTION_KINDS for one in bodies)
    has_rivals = len({one.source for one in bodies if one.declaration.kind != "type"}) > 1
    return Named(tuple(visible), is_ambiguous=not is_declared or (has_rivals and not is_overloaded))


def find_enumerators(codebase: Codebase, rules: Rules, name: str) -> list[Definition]:
    """Find the constants of this name in top-level enums. C uses them without their enum's name."""
    qualified_names = (one for one in codebase.places(name) if one.count(".") == 1)
    members = (one for qualified_name in qualified_names for one in codebase.definitions(qualified_name, rules))
    nested = (one for one in members if one.declaration.parent != NO_SYMBOL)
    return [one for one in nested if one.source.facts.declarations[one.declaration.parent].kind == "enum"]


def _is_in_header(definition: Definition) -> bool:
    return not definition.source.path.lower().endswith(definition.source.rules.compiled_files)


def _is_private(definition: Definition) -> bool:
    declaration = definition.declaration
    return declaration.is_private or (declaration.kind not in _LINKED_KINDS and not _is_in_header(definition))


def _is_shared(definition: Definition) -> bool:
    return _is_in_header(definition) or not _is_private(definition)
