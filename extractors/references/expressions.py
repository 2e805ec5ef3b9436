"""Turning syntax nodes into a file's table of expressions, with each local replaced by its value."""

import re

from tree_sitter import Node

from postil.extractors.references.captures import Captures, QueryMatches, children_of, first
from postil.extractors.references.rules import Rules
from postil.extractors.references.scopes import OUTSIDE, Binding, Nesting, Scopes
from postil.protocol.extracted.references import ANY_ARGUMENTS, NO_SYMBOL, UNKNOWN, Declaration, Expression, Op

PATH_PART = re.compile(r"[\w$]+")
_MAX_DEPTH = 100
_MAX_OPTIONS = 8


class ExpressionTable:
    """Numbers the expressions of one file. Equal ones share a number, so each is resolved once."""

    def __init__(
        self,
        source: bytes,
        rules: Rules,
        matches: QueryMatches,
        scopes: Scopes,
        declarations: list[Declaration],
        symbols: Nesting,
    ) -> None:
        self._source, self._rules, self._matches, self._scopes = source, rules, matches, scopes
        self._declarations, self._symbols = declarations, symbols
        self._records: dict[int, list[Captures]] = {}
        for captures in matches.having("record.name"):
            self._records.setdefault(captures["record"][0].id, []).append(captures)
        self._numbers = {Expression(Op.UNKNOWN): UNKNOWN}
        self._by_node: dict[int, int] = {}
        self._by_binding: dict[Binding, int] = {}
        self._depth = 0
        self._has_nested_names = rules.implicit_self or rules.nested_namespaces
        self._has_nested_names |= any(found.kind == "module" for found in declarations)
        self._scope_bases = {
            captures["scope"][0].byte_range: captures["scope.base"][0]
            for captures in matches.having("scope")
            if "scope.base" in captures
        }

    def to_list(self) -> list[Expression]:
        """List the expressions in the order of their numbers."""
        return list(self._numbers)

    def add(
        self, op: Op, operand: int = UNKNOWN, name: str = "", arguments: tuple[int, ...] = (), is_called: bool = False
    ) -> int:
        """Return the number of this expression."""
        return self._numbers.setdefault(Expression(op, operand, name, arguments, is_called), len(self._numbers))

    def last_name(self, number: int) -> str:
        """Return the last name in a type's expression."""
        expressions = self.to_list()
        while expressions[number].op == Op.INSTANCE:
            number = expressions[number].operand
        return expressions[number].name

    def text(self, node: Node) -> str:
        """Return a node's source."""
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")

    def of(self, node: Node | None) -> int:
        """Return the number of a node's expression."""
        if node is None:
            return UNKNOWN
        number = self._by_node.get(node.id)
        if number is None:
            described = self._matches.expressions.get(node.id)
            if described is None or self._depth > _MAX_DEPTH:
                return UNKNOWN
            self._by_node[node.id] = UNKNOWN  # A value may be given in terms of itself.
            self._depth += 1
            number = self._by_node[node.id] = self._build(*described)
            self._depth -= 1
        return number

    def instance_of(self, type_node: Node | None) -> int:
        """Return the expression for a value of this type."""
        number = self.of(type_node)
        return number and self.add(Op.INSTANCE, number)

    def either(self, options: list[int]) -> int:
        """Return the expression that is any of these."""
        distinct = tuple(dict.fromkeys(options))
        if len(distinct) == 1:
            return distinct[0]
        return self.add(Op.EITHER, arguments=distinct) if 0 < len(distinct) <= _MAX_OPTIONS else UNKNOWN

    def name(self, name: str, offset: int, *, is_called: bool = False) -> tuple[int, bool]:
        """Return the expression for a bare name at this offset, and whether it is a local that is no symbol."""
        bindings = self._scopes.find(name, offset)
        if is_called and self._rules.is_approximate and bindings and all(one.symbol is None for one in bindings):
            # The local may hold a function, or else may not hide one of its name.
            return self.either([*map(self.value_of, bindings), UNKNOWN]), False
        if is_called and self._rules.separate_methods:
            bindings = [binding for binding in bindings if binding.symbol is not None]
        if symbols := tuple(binding.symbol for binding in bindings if binding.symbol is not None):
            return self.add(Op.SYMBOL, arguments=symbols), False
        if bindings:
            return self.either([self.value_of(binding) for binding in bindings]), True
        if name in self._rules.self_types:
            return self._self_type(offset), True
        context = self._symbols.at(offset) if self._has_nested_names else NO_SYMBOL
        number = self.add(Op.NAME, context, name, is_called=is_called)
        if is_called and (base := self._nameless_base(offset)):
            number = self.add(Op.INHERITED, self.instance_of(base), name, (number,), is_called)
        return number, False

    def path(self, node: Node, *, is_called: bool = False) -> list[tuple[str, int]]:
        """Return each part of a qualified name, with the expression that ends in it."""
        parts: list[tuple[str, int]] = []
        names = PATH_PART.findall(self.text(node))
        for position, name in enumerate(names, 1):
            is_last_called = is_called and position == len(names)
            if parts:
                parts.append((name, self.add(Op.MEMBER, parts[-1][1], name, is_called=is_last_called)))
            elif self.text(node).startswith(("\\", "::")):  # The path starts outside every namespace.
                parts.append((name, self.add(Op.MEMBER, self.add(Op.MODULE), name, is_called=is_last_called)))
            else:
                parts.append((name, self.name(name, node.start_byte, is_called=is_last_called)[0]))
        return parts

    def member(self, receiver: Node | None, name: Node, *, is_called: bool = False) -> int:
        """Return the expression for a member of a node."""
        operand, text = self.of(receiver), self.text(name).strip(self._rules.name_marks)
        return operand and self.add(Op.MEMBER, operand, text, is_called=is_called)

    def call(self, captures: Captures) -> int:
        """Return the `CALL` expression of a `@call` or a `@new`."""
        listed = first(captures, "call.arguments", "new.arguments")
        arguments = [*children_of(listed), *captures.get("call.argument", ())]
        is_counted = listed and not any(self._kind_of(argument) == "spread" for argument in arguments)
        numbers = tuple(self.of(argument) if self._rules.overloads else UNKNOWN for argument in arguments if is_counted)
        return self.add(Op.CALL, self._callee(captures), "" if is_counted else ANY_ARGUMENTS, numbers)

    def called_name(self, captures: Captures) -> Node | None:
        """Return the node that holds the name which a `@call` or a `@new` calls."""
        node = first(captures, "call.function", "new.type")
        while node and (described := self._matches.expressions.get(node.id)):
            inner = first(described[2], f"{described[0]}.name", f"{described[0]}.base", f"{described[0]}.value")
            if inner is None or inner == node:
                break
            node = inner
        return node

    def value_of(self, binding: Binding) -> int:
        """Return the expression for what a binding holds."""
        if binding not in self._by_binding:
            self._by_binding[binding] = UNKNOWN
            self._by_binding[binding] = self._build_value(binding)
        return self._by_binding[binding]

    def _build_value(self, binding: Binding) -> int:
        captures = binding.captures
        position = first(captures, "local.position")
        siblings = children_of(position.parent) if position else []
        place = siblings.index(position) if position in siblings else 0
        if "type_parameter" in captures and binding.name:
            return self.add(Op.TYPE_PARAMETER, name=self.text(binding.name))
        if callback := first(captures, "local.callback"):
            return self._callback_parameter(callback, place)
        if "local.type" in captures:
            number = self.instance_of(captures["local.type"][0])
        elif "local.item" in captures:
            number = self.add(Op.ITEM, self.of(captures["local.item"][0]))
        elif "local.value" in captures:
            number = self.of(captures["local.value"][0])
        else:
            return UNKNOWN
        if number and len(siblings) > 1:
            number = self.add(Op.PART, number, arguments=(place,))
        if number and (member := first(captures, "local.member")):
            number = self.add(Op.MEMBER, number, self.text(member))
        return number

    def _callback_parameter(self, callback: Node, place: int) -> int:
        arguments = callback.parent
        described = self._matches.expressions.get(arguments.parent.id) if arguments and arguments.parent else None
        if not described or described[0] not in ("call", "new"):
            return UNKNOWN
        places = (children_of(arguments).index(callback), place)
        return self.add(Op.CALLBACK_PARAMETER, self._callee(described[2]), arguments=places)

    def _build(self, kind: str, node: Node, captures: Captures) -> int:
        match kind:
            case "reference":
                return self.name(self.text(node), node.start_byte)[0]
            case "path":
                parts = self.path(node)
                return parts[-1][1] if parts else UNKNOWN
            case "member":
                return self.member(first(captures, "member.object"), captures["member.name"][0])
            case "call":
                return self.call(captures)
            case "new":
                return self.instance_of(first(captures, "new.type"))
            case "self" | "super" if base := self._nameless_base(node.start_byte):
                return self.instance_of(base) if kind == "super" else UNKNOWN
            case "self" if self._rules.merges_objects and self._is_in_object(node.start_byte):
                return self._merged_object()
            case "self" if self._is_in_static_member(node.start_byte):
                return self._self_type(node.start_byte)
            case "self":
                return self.add(Op.INSTANCE, self._self_type(node.start_byte))
            case "self.type":
                return self._self_type(node.start_byte)
            case "super":
                return self.add(Op.SUPER, self._symbols.at(node.start_byte))
            case "same":
                return self.of(first(captures, "same.value"))
            case "element" | "item":
                container = self.of(first(captures, f"{kind}.of"))
                return container and self.add(Op.ELEMENT if kind == "element" else Op.ITEM, container)
            case "either":
                return self.either([self.of(option) for option in captures.get("either.option") or children_of(node)])
            case "tuple":
                parts_of_tuple = tuple(map(self.of, children_of(node)))
                return parts_of_tuple[0] if len(parts_of_tuple) == 1 else self.add(Op.TUPLE, arguments=parts_of_tuple)
        return self._build_typed(kind, node, captures)

    def _build_typed(self, kind: str, node: Node, captures: Captures) -> int:
        match kind:
            case "cast":
                return self.instance_of(first(captures, "cast.type"))
            case "generic":
                base, listed = first(captures, "generic.base"), children_of(first(captures, "generic.arguments"))
                arguments = tuple(self.of(argument) for argument in listed if argument != base)
                return self.add(Op.INSTANCE, self.of(base), arguments=arguments)
            case "record":
                members = dict(map(self._record_member, self._records[node.id]))
                return self.add(Op.RECORD, name=" ".join(members), arguments=tuple(members.values()))
            case "array":
                return self.add(Op.BUILTIN, name="array", arguments=(self.of(first(captures, "array.element")),))
            case "function":
                parameters = tuple(map(self.instance_of, children_of(first(captures, "function.parameters"))))
                return self.add(Op.FUNCTION, self.instance_of(first(captures, "function.returns")), "", parameters)
            case "module":
                return self.add(Op.MODULE, name=self.text(captures["module.name"][0]))
            case "builtin":
                return self.add(Op.BUILTIN, name=self.text(node))
        return self.add(Op.BUILTIN, name=kind.removeprefix("literal.")) if kind.startswith("literal.") else UNKNOWN

    def _record_member(self, captures: Captures) -> tuple[str, int]:
        name = captures["record.name"][0]
        if "record.type" in captures:
            return self.text(name), self.instance_of(captures["record.type"][0])
        if "record.value" in captures:
            return self.text(name), self.of(captures["record.value"][0])
        symbol = self._symbols.at(name.start_byte)
        is_symbol = symbol != NO_SYMBOL and self._declarations[symbol].name == self.text(name)
        return self.text(name), self.add(Op.SYMBOL, arguments=(symbol,)) if is_symbol else UNKNOWN

    def _callee(self, captures: Captures) -> int:
        function = first(captures, "call.function")
        if function is None:
            return self.of(first(captures, "new.type"))
        if "call.object" in captures:
            return self.member(captures["call.object"][0], function, is_called=True)
        kind, _, inner = self._matches.expressions.get(function.id) or ("", function, captures)
        if kind == "reference":
            return self.name(self.text(function), function.start_byte, is_called=True)[0]
        if kind == "member":
            return self.member(first(inner, "member.object"), inner["member.name"][0], is_called=True)
        if kind == "path" and (parts := self.path(function, is_called=True)):
            return parts[-1][1]
        return self.of(first(inner, "generic.base") if kind == "generic" else function)

    def _kind_of(self, node: Node) -> str:
        described = self._matches.expressions.get(node.id)
        return described[0] if described else ""

    def _is_in_static_member(self, offset: int) -> bool:
        symbol = self._symbols.at(offset)
        return symbol != NO_SYMBOL and self._declarations[symbol].is_static

    def _is_in_object(self, offset: int) -> bool:
        """Tell whether an offset is in a method of an object that has no name."""
        symbol = self._symbols.at(offset)
        while symbol != NO_SYMBOL and self._declarations[symbol].parent != NO_SYMBOL:
            symbol = self._declarations[symbol].parent
        return symbol != NO_SYMBOL and self._declarations[symbol].kind in ("method", "property")

    def _merged_object(self) -> int:
        """Return a record of the methods of all nameless objects. Of two with one name, the first counts."""
        members: dict[str, int] = {}
        for number, found in enumerate(self._declarations):
            if found.kind in ("method", "property") and found.parent == NO_SYMBOL and " " not in found.name:
                members.setdefault(found.name, self.add(Op.SYMBOL, arguments=(number,)))
        return self.add(Op.RECORD, name=" ".join(members), arguments=tuple(members.values()))

    def _self_type(self, offset: int) -> int:
        return self.add(Op.SELF, self._symbols.at(offset))

    def _nameless_base(self, offset: int) -> Node | None:
        """Return the base of the innermost nameless type around an offset."""
        nesting = self._scopes.nesting
        scope = nesting.at(offset) if self._scope_bases else OUTSIDE
        while scope != OUTSIDE:
            if base := self._scope_bases.get(nesting.ranges[scope]):
                return base
            scope = nesting.parents[scope]
        return None
