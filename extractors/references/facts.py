"""Building the facts about one file's references. This runs in a parser process."""

import re
from bisect import bisect_left

from tree_sitter import Node

from postil.extractors.code.definitions import build_symbols
from postil.extractors.code.languages import Language
from postil.extractors.code.spans import TYPE_KINDS
from postil.extractors.code.symbols import parse_definitions
from postil.extractors.references.captures import Captures, QueryMatches, children_of, first
from postil.extractors.references.expressions import PATH_PART, ExpressionTable
from postil.extractors.references.hidden import find_hidden_words
from postil.extractors.references.imports import read_imports
from postil.extractors.references.rules import Rules, rules_of
from postil.extractors.references.scopes import OUTSIDE, Binding, Nesting, Scopes
from postil.extractors.text.preparing import Prepared
from postil.protocol.extracted.references import ANY_ARGUMENTS, NO_SYMBOL, UNKNOWN, Declaration, Facts, Occurrence, Op

_MEMBER_KINDS = frozenset({"method", "constructor", "property", "field"})
_FUNCTION_KINDS = frozenset({"function", "method", "constructor", "property"})
_TEMPLATE_WORD = re.compile(rb"[\w$]+(?:-\w+)*")


def build_facts(file: Prepared) -> Facts:
    """Read a file's references. The facts are empty if its language has no rules."""
    rules = rules_of(file.language)
    if not (file.language and rules):
        return Facts()
    facts = _FactReader(file, file.language, rules).read()
    if lines := file.file_lines:
        for declaration in facts.declarations:
            declaration.line = lines[declaration.line - 1]
        for occurrences in facts.occurrences.values():
            for occurrence in occurrences:
                occurrence.line = lines[occurrence.line - 1]
    return facts


class _FactReader:
    """The state of reading one file. Names are bound first, so that expressions can then be read in any order."""

    def __init__(self, file: Prepared, language: Language, rules: Rules) -> None:
        root, definitions = parse_definitions(language, file.code)
        symbols = build_symbols(language, file.code, definitions)
        self._file, self._language, self._rules = file, language, rules
        self._matches = QueryMatches(language, rules, root)
        self._root = root
        self._spans = [span for _, span in symbols]
        self._symbols = Nesting((span.start, span.end) for span in self._spans)
        self._symbol_at = {span.name_start: number for number, span in enumerate(self._spans)}
        self._scopes = Scopes(self._matches.having("scope"), self._matches.nodes("branch"))
        self._declarations = [
            Declaration(
                symbol.name, symbol.qualified_name, symbol.kind, symbol.line, parent, False, symbol.declared_only
            )
            for (symbol, _), parent in zip(symbols, self._symbols.parents, strict=True)
        ]
        self._table = ExpressionTable(file.code, rules, self._matches, self._scopes, self._declarations, self._symbols)
        self._facts = Facts(declarations=self._declarations)
        self._imports = Nesting(node.byte_range for node in self._matches.nodes("import"))
        self._locals: dict[int, Binding] = {}
        self._taken = set(self._symbol_at)
        """The offsets of the names that are no uses, or are recorded already."""

    def read(self) -> Facts:
        """Read the whole file."""
        self._mark_static_members()
        self._bind_symbols()
        self._bind_locals()
        read_imports(self._rules, self._matches, self._table, self._facts)
        self._read_signatures()
        if self._rules.is_approximate and self._root.has_error:
            self._doubt_bases()
        self._read_values()
        self._read_occurrences()
        self._read_errors()
        if self._language.container == "component":
            self._read_template()
        if self._language.directives:
            self._read_hidden_words()
        self._facts.expressions = self._table.to_list()
        return self._facts

    def _mark_static_members(self) -> None:
        for captures in self._matches.having("symbol"):
            if "symbol.static" in captures and (offset := captures["symbol"][0].start_byte) in self._symbol_at:
                self._declarations[self._symbol_at[offset]].is_static = True

    def _bind_symbols(self) -> None:
        """Bind the symbols that are declared in a block. The resolver finds the others by their qualified names."""
        nesting = self._scopes.nesting
        for number, (declaration, span) in enumerate(zip(self._declarations, self._spans, strict=True)):
            parent = self._declarations[declaration.parent] if declaration.parent != NO_SYMBOL else None
            if span.owner or (parent and (parent.kind in TYPE_KINDS or parent.kind == "module")):
                continue
            if declaration.kind in _MEMBER_KINDS and not self._rules.implicit_self:
                declaration.is_local = declaration.name == declaration.qualified_name
                continue
            inside = f"{parent.qualified_name}.{declaration.name}" if parent else declaration.name
            if self._rules.open_types and declaration.qualified_name != inside:  # It is in an `impl` or an extension.
                continue
            scope = nesting.at(span.name_start)
            while scope != OUTSIDE and nesting.ranges[scope][0] >= span.start:
                scope = nesting.parents[scope]
            # After an error, a block can seem to run on over the file's later definitions.
            is_swallowed = self._root.has_error and self._file.code[span.start - 1 : span.start] == b"\n"
            if scope != OUTSIDE and declaration.kind != "field" and not is_swallowed:
                declaration.is_local = True
                self._scopes.declare(declaration.name, scope, Binding(None, {}, 0, symbol=number))

    def _bind_locals(self) -> None:
        top_level = {found.qualified_name for found in self._declarations if not found.is_local}
        imported = {
            node.start_byte
            for captures in self._matches.having("import.module")
            if (node := first(captures, "import.alias", "import.default", "import.name"))
        }
        for kind in ("type_parameter", "local", "assigned"):
            for captures in self._matches.having(kind):
                for node in captures[kind]:
                    offset, name = node.start_byte, self._table.text(node)
                    if offset in self._locals or offset in imported:
                        continue
                    binding = self._locals[offset] = Binding(node, captures, _visible_from(node, captures))
                    scope = self._scopes.nesting.at(offset)
                    if kind == "assigned":
                        self._scopes.assign(name, offset, binding)
                    elif offset in self._symbol_at and not self._is_own_parameter(self._symbol_at[offset]):
                        continue
                    elif scope != OUTSIDE or name not in top_level:
                        self._scopes.declare(name, scope, binding)
                        self._taken.add(offset)
        self._taken |= imported

    def _is_own_parameter(self, symbol: int) -> bool:
        """Tell whether a field is declared by a parameter whose bare name means only the parameter."""
        return self._spans[symbol].is_parameter and not self._rules.implicit_self

    def _read_signatures(self) -> None:
        types = {found.name: found for found in self._declarations if found.kind in TYPE_KINDS}
        results: dict[int, list[int]] = {}
        local_offsets = sorted(self._locals)
        marks = {node.id: mark for mark in ("optional", "rest") for node in self._matches.nodes(mark)}
        for captures in self._matches.having("symbol"):
            name = captures["symbol"][0]
            number = self._symbol_at.get(name.start_byte + self._table.text(name).startswith("`"), NO_SYMBOL)
            declaration = self._declarations[number] if number != NO_SYMBOL else types.get(self._table.text(name))
            if declaration is None:
                continue
            declaration.bases += tuple(map(self._table.instance_of, captures.get("symbol.base", ())))
            declaration.type_parameters += tuple(map(self._table.text, captures.get("type_parameter", ())))
            if not declaration.value and (returns := first(captures, "symbol.returns")):
                declaration.value = self._table.instance_of(returns)
            if number != NO_SYMBOL and (result := first(captures, "symbol.result")):
                results.setdefault(number, []).append(self._table.of(result))
            declaration.is_private |= "symbol.private" in captures
            declaration.is_class_method |= "symbol.class" in captures
            if "symbol.label" in captures or "symbol.labelled" in captures:
                labels = map(self._table.text, captures.get("symbol.label", ()))
                added = (self._table.add(Op.BUILTIN, name=label) for label in labels)
                declaration.parameters = (*(declaration.parameters or ()), *added)
            if parameters := first(captures, "symbol.parameters"):
                # One declaration may have several names, as in `a, b int`.
                listed = [one for one in children_of(parameters) for _ in one.children_by_field_name("name") or [one]]
                declaration.parameters = tuple(self._parameter_type(node, local_offsets) for node in listed)
                declaration.required = sum(node.id not in marks for node in listed)
                declaration.is_variadic = any(marks.get(node.id) == "rest" for node in listed)
        for number, options in results.items():
            self._declarations[number].value = self._declarations[number].value or self._table.either(options)

    def _doubt_bases(self) -> None:
        """Give an unknown base to each type whose bases the grammar may have lost in an error."""
        for declaration, span in zip(self._declarations, self._spans, strict=True):
            if declaration.kind in TYPE_KINDS and not declaration.bases:
                head = self._root.descendant_for_byte_range(span.name_start, span.body)
                if head is None or head.has_error:
                    declaration.bases = (UNKNOWN,)

    def _parameter_type(self, parameter: Node, local_offsets: list[int]) -> int:
        index = bisect_left(local_offsets, parameter.start_byte)
        if index < len(local_offsets) and local_offsets[index] < parameter.end_byte:
            return self._table.value_of(self._locals[local_offsets[index]])
        return UNKNOWN

    def _read_values(self) -> None:
        """Give variables, fields and attributes their values. A declared type wins over what is assigned."""
        values: dict[str, list[int]] = {}
        for offset, binding in self._locals.items():
            if offset in self._symbol_at:
                declaration = self._declarations[self._symbol_at[offset]]
                if declaration.kind not in _FUNCTION_KINDS:
                    declaration.value = self._table.value_of(binding)
        declared: dict[str, int] = {}
        for captures in self._matches.having("attribute"):
            node = captures["attribute"][0]
            if owner := self._type_around(node.start_byte):
                name = f"{owner.qualified_name}.{self._table.text(node)}"
                value = self._table.value_of(Binding(node, captures, 0))
                values.setdefault(name, []).append(value)
                if "local.type" in captures:
                    declared.setdefault(name, value)
        self._facts.attributes = {name: self._table.either(options) for name, options in values.items()} | declared

    def _type_around(self, offset: int) -> Declaration | None:
        number = self._symbols.at(offset)
        while number != NO_SYMBOL and self._declarations[number].kind not in TYPE_KINDS:
            number = self._declarations[number].parent
        return self._declarations[number] if number != NO_SYMBOL else None

    def _read_occurrences(self) -> None:
        table = self._table
        calls: dict[int, int] = {}
        called: set[int] = set()  # What `new` constructs is a type, and is looked up as one.
        for kind, _, captures in self._matches.expressions.values():
            if kind in ("call", "new") and (name := table.called_name(captures)):
                call = calls[name.start_byte] = table.call(captures)
                if kind == "call":
                    called.add(name.start_byte)
                if receiver := first(captures, "call.object"):
                    self._record(table.text(name), name, table.member(receiver, name, is_called=True), call)
                else:
                    self._record_own_constructor(kind, name, call)
        for captures in self._matches.having("member.name"):
            name = captures["member.name"][0]
            call = calls.get(name.start_byte, UNKNOWN)
            member = table.member(first(captures, "member.object"), name, is_called=name.start_byte in called)
            self._record(table.text(name), name, member, call)
        for kind, node, _ in self._matches.expressions.values():
            if kind not in ("reference", "path") or node.start_byte in self._taken:
                continue
            call, is_called = calls.get(node.start_byte, UNKNOWN), node.start_byte in called
            if kind == "reference":
                text = table.text(node)
                expression, is_local = table.name(text, node.start_byte, is_called=is_called)
                if not is_local:
                    self._record(text, node, expression, call)
            elif parts := table.path(node, is_called=is_called):
                for part in parts:
                    self._taken.discard(node.start_byte)
                    self._record(part[0], node, part[1], call if part is parts[-1] else UNKNOWN)

    def _record_own_constructor(self, kind: str, callee: Node, call: int) -> None:
        """Record `cls(...)`, `this(...)` or `super(...)` under the name of the type that it constructs."""
        described = self._matches.expressions.get(callee.id)
        form = described[0] if described else ""
        is_constructor = form == "self.type" or (kind == "new" and form in ("self", "super"))
        if not (is_constructor and (owner := self._type_around(callee.start_byte))):
            return
        name = owner.name
        if form == "super":
            name = self._table.last_name(owner.bases[0]) if owner.bases else ""
        self._record(name, callee, self._table.of(callee), call)

    def _record(self, name: str, node: Node, expression: int, call: int) -> None:
        offset = node.start_byte
        if offset not in self._taken and self._imports.at(offset) == OUTSIDE:
            self._taken.add(offset)
            occurrence = Occurrence(node.start_point[0] + 1, expression, self._symbols.at(offset), call)
            self._facts.occurrences.setdefault(name.strip(self._rules.name_marks), []).append(occurrence)

    def _read_hidden_words(self) -> None:
        """Record the words that the grammar was not shown. Nothing is known of what they mean."""
        for word in find_hidden_words(self._language, self._file.code, self._root):
            if word.offset not in self._taken:
                call = self._table.add(Op.CALL, name=ANY_ARGUMENTS) if word.is_called else UNKNOWN
                occurrence = Occurrence(word.line, UNKNOWN, self._symbols.at(word.offset), call)
                self._facts.occurrences.setdefault(word.name, []).append(occurrence)

    def _read_errors(self) -> None:
        """Record the names that a syntax error has kept from every pattern. Each may be a bare name or a member."""
        waiting = [(self._root, False)]
        while waiting:
            node, is_in_error = waiting.pop()
            is_in_error = is_in_error or node.is_error
            if node.child_count and (is_in_error or node.has_error):
                waiting += ((child, is_in_error) for child in node.named_children)
            elif is_in_error and node.type.endswith("identifier") and node.id not in self._matches.expressions:
                offset, name = node.start_byte, self._table.text(node)
                if offset not in self._taken and self._imports.at(offset) == OUTSIDE:
                    line, enclosing = node.start_point[0] + 1, self._symbols.at(offset)
                    bare = Occurrence(line, self._table.name(name, offset)[0], enclosing, is_word=True)
                    self._facts.occurrences.setdefault(name, []).extend((bare, Occurrence(line, UNKNOWN, enclosing)))

    def _read_template(self) -> None:
        """Record the words outside a component's scripts that name one of its symbols or imports."""
        meanings = {name: self._table.add(Op.NAME, NO_SYMBOL, name) for name in self._facts.imports}
        for number, declaration in enumerate(self._declarations):
            meanings[declaration.name] = self._table.add(Op.SYMBOL, arguments=(number,))
        text, line, position = self._file.text, 1, 0
        for word in _TEMPLATE_WORD.finditer(text):
            name = word[0].decode()
            if "-" in name:  # A template may spell `UserCard` as `user-card`.
                name = "".join(part.capitalize() for part in PATH_PART.findall(name))
            if name in meanings and self._file.code[word.start()] != text[word.start()]:
                line, position = line + text.count(b"\n", position, word.start()), word.start()
                occurrence = Occurrence(line, meanings[name], NO_SYMBOL, is_word=True)
                self._facts.occurrences.setdefault(name, []).append(occurrence)


def _visible_from(name: Node, captures: Captures) -> int:
    if "hoisted" in captures or "type_parameter" in captures:
        return 0
    last = first(captures, "local.after", "local.value", "local.item", "local.type") or name
    return max(last.end_byte, name.end_byte)
