"""Running a language's references query. These captures are the whole contract with the query files.

Expressions and types. A pattern describes one node by its children, which other patterns describe in turn. A node that
no pattern describes is unknown. Where two describe one node, the earlier wins, so `@reference` comes last.

    @reference          a name that is looked up, and is a use unless it means a local
    @path               the same for one token with qualifiers, as in `a.B`, `a::B` or a quoted annotation
    @member             `@member.name` of `@member.object`. Without `@member`, these two only record a use. Without an
                        object, the receiver is unknown
    @call               a call of `@call.function`, which is a member of `@call.object` if there is one. The named
                        children of `@call.arguments` are its arguments. Without them, any overload may be meant
    @call.argument      with a `@call`: an argument that is written outside the list, such as a trailing block
    @module             the module that `@module.name` spells
    @new                a value that `@new.type` constructs from `@new.arguments`. The type may be a `@self` or `@super`
    @self, @self.type   the instance, or the type, that the code is in
    @super              the same instance, as one of its bases
    @same               whatever `@same.value` is: parentheses, `await`, a pointer, an optional
    @cast               a value of the type `@cast.type`
    @generic            the type `@generic.base`, with the other named children of `@generic.arguments`
    @array              a built-in container of `@array.element`, which is a type or a value
    @element, @item     what indexing `@element.of` gives, and what a loop over `@item.of` gives
    @tuple              its named children, in order. A tuple of one is that child
    @either             any of its named children, or of its `@either.option` captures
    @function           a function, or its type, which returns the type `@function.returns`. The named children of
                        `@function.parameters` are the types of its parameters
    @record             a nameless type, or an object. Each match adds the member `@record.name`, with the type
                        `@record.type` or the value `@record.value`. With neither, the member is the symbol of that name
    @builtin            a built-in type that is named by its text
    @literal.<type>     a value of that built-in type. `@literal.null` fits any
    @spread             an argument that stands for any number of them
    @ignore             a name that is no use, such as a label

Scopes and locals. A local at the name of a symbol binds nothing, and gives that variable or field its type.

    @scope              a block that has its own locals. With `@scope.base`, the body of a nameless subtype of that
    @scope.end          with a `@scope`: its last node, where that is its sibling
    @branch             a block that may not run, so that what it assigns does not replace the earlier value
    @local              a name that is declared. Where two patterns capture one, the earlier wins. With it:
      @local.type       its type; or
      @local.value      its value; or
      @local.item       what it loops over; or
      @local.callback   the function among a call's arguments whose parameter it is, at `@local.position`
      @local.position   a node whose place among its named siblings is the part of that tuple which the name takes
      @local.member     the name of the member of that value which it takes
      @local.after      the node after which it can be seen. By default that is its value, its type or its name
      @hoisted          on any node: it can be seen in all of its scope
    @assigned           in place of `@local`: a new value for a local that has no declared type
    @attribute          in place of `@local`: a member of the type around it, which need not be a symbol
    @type_parameter     a name that is declared as one. It belongs to the `@symbol` in its pattern, if there is one

Symbols. `@symbol` is the name of a definition that the symbols query finds, or else repeats the name of a type.

    @symbol.returns     the type that it returns
    @symbol.result      an expression that it returns, which counts if it declares no type
    @symbol.base        a type that it inherits from, embeds or is another name for
    @symbol.private     on any node: the linker keeps it from other files
    @symbol.class       on any node: it is a method of the class, and not of its instances
    @symbol.labelled    on any node: its parameters are known by their labels, and each match adds one `@symbol.label`
    @symbol.static      on any node: it belongs to its type, whose instances may have another member of its name
    @symbol.parameters  the node whose named children are its parameters. Each has the type of the `@local` in it, and
                        may be captured, in any pattern, as `@optional` or `@rest`

Imports. They hold for the whole file.

    @package            the namespace that the file declares
    @import             a statement in which no name is a use
    @import.module      a module's name or path. Quotes are dropped. Alone, it binds its last part. With it:
      @import.name      a name that is taken from it
      @import.alias     the name that is bound
      @import.default   the name that its default export is bound to
      @import.all       on any node: every name in it is imported
      @export           on any node: the name is bound only for other files
    @import.path        in place of a module and a name: a path, after each `@import.prefix` that stands before it
    @export.value       an expression that other files see as `@export.name`, or else as the default export
"""

from functools import cache
from pathlib import Path

from tree_sitter import Node, Query, QueryCursor

from postil.extractors.code.grammars import load_grammar
from postil.extractors.code.languages import Language
from postil.extractors.references.rules import Rules

Captures = dict[str, list[Node]]

QUERY_FOLDER = Path(__file__).with_name("queries")
_EXPRESSIONS = frozenset(
    """reference path member call new self self.type super same cast generic array element item tuple either function
    record builtin spread ignore module""".split()  # noqa: SIM905
)
_STATEMENTS = frozenset(
    """member.name scope branch local assigned attribute type_parameter symbol optional rest package import
    import.module import.path import.prefix export.value record.name""".split()  # noqa: SIM905
)


class QueryMatches:
    """What a language's query finds in one syntax tree."""

    def __init__(self, language: Language, rules: Rules, root: Node) -> None:
        self.expressions: dict[int, tuple[str, Node, Captures]] = {}
        """By a node's id: the capture that describes it, the node, and the rest of that match."""
        self._statements: dict[str, list[Captures]] = {name: [] for name in _STATEMENTS}
        matches = QueryCursor(load_query(language, rules)).matches(root)
        for _, captures in sorted(matches, key=lambda match: match[0]):
            for name, nodes in captures.items():
                if name in _STATEMENTS:
                    self._statements[name].append(captures)
                elif name in _EXPRESSIONS or name.startswith("literal."):
                    for node in nodes:
                        self.expressions.setdefault(node.id, (name, node, captures))

    def having(self, capture: str) -> list[Captures]:
        """Return the matches that have this capture, with those of earlier patterns first."""
        return self._statements[capture]

    def nodes(self, capture: str) -> list[Node]:
        """Return every node that has this capture."""
        return [node for captures in self._statements[capture] for node in captures[capture]]


@cache
def load_query(language: Language, rules: Rules) -> Query:
    """Compile a language's references query, once in each process."""
    text = "\n".join((QUERY_FOLDER / f"{name}.scm").read_text(encoding="utf-8") for name in rules.queries)
    return Query(load_grammar(language).language, text)


def first(captures: Captures, *names: str) -> Node | None:
    """Return the node of the first of these captures that a match has."""
    for name in names:
        if nodes := captures.get(name):
            return nodes[0]
    return None


def children_of(node: Node | None) -> list[Node]:
    """List a node's named children, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []
