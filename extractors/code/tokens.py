"""Reducing each symbol to the tokens that carry its meaning, so that a formatter or a comment changes nothing.

Anchors store hashes of these tokens. Any change to the output makes users' anchors read as changed.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from tree_sitter import Node

from postil.extractors.code.attributes import is_doc_attribute
from postil.extractors.code.definitions import build_symbols
from postil.extractors.code.languages import Language
from postil.extractors.code.spans import TYPE_KINDS, VALUE_KINDS, DefinitionSpan
from postil.extractors.code.symbols import parse_definitions
from postil.extractors.code.syntax import Syntax
from postil.protocol.extracted.entries import Symbol

OWN_NAME = "\0"
"""The token that stands for a symbol's own name, so that renaming the symbol changes no token."""

_Token = tuple[int, str]

_DATA_KINDS = VALUE_KINDS | {"field"}
_WORD = re.compile(rb"""[\w$\x80-\xff]+|"(?:[^"\\\n]|\\.)*+"|[^\s\\]""")
_QUOTED = re.compile(r"""([A-Za-z]{0,3})("{3}|'{3}|["'`])(.*)\2""", re.DOTALL)
_ESCAPE = re.compile(r"""\\(["'`])|(\\.)""", re.DOTALL)
_QUOTES = re.compile(r"""["']+""")

# Node types, from all the grammars.
_STRINGS = frozenset({"string", "template_string", "encapsed_string", "raw_string"})
_TEXT = re.compile(r"(?:string|str|heredoc)_(?:literal_)?(?:content|fragment|text)|escape_sequence")
_NUMBERS = frozenset({"integer", "float", "number"})
_PROSE = frozenset({"jsx_text", "preproc_arg"})
_GROUPS = frozenset({"parenthesized_expression", "parenthesized_type", "parenthesized_statements"})
_OPTIONAL_PARENTHESES = _GROUPS | {"tuple", "tuple_pattern", "import_from_statement", "with_clause"}
_OPTIONAL_COMMAS = frozenset({"object_type", "interface_body", "match_arm", "import_from_statement"})
_LOOP_HEADS = frozenset({"for_statement", "for_clause", "c_style_for_statement"})
# Optional parentheses are dropped, and every operation gets a pair, so that only the order of evaluation counts.
_OPERATION = re.compile(
    r"(?:binary|boolean|comparison|not|unary|ternary|conditional|assignment|await|yield|cast|type_cast|as|is|in|satisfies"
    r"|sequence|comma|named|range|pointer|reference|prefix|prefix_unary|infix|update|additive|multiplicative|equality"
    r"|conjunction|disjunction|nil_coalescing|lambda|closure|new)_(?:expression|operator)"
    r"|command|binary|unary|conditional|await|lambda|arrow_function|tuple|tuple_pattern|expression_list|pattern_list"
    r"|(?:union|intersection|function|conditional)_type"
)


def tokenize_symbols(language: Language, source: bytes) -> list[tuple[Symbol, list[str]]]:
    """List the symbols that `extract_symbols` gives, each with its tokens."""
    root, definitions = parse_definitions(language, source)
    symbols = build_symbols(language, source, definitions)
    docstrings = {definition.docstring[0] for definition in definitions if definition.docstring}
    tokens = _without_trailing_commas(list(_tokenize(language, source, root, docstrings)))
    if language.overlong_blocks:
        _close_blocks_at_their_code(source, tokens)
    offsets = [offset for offset, _ in tokens]

    def tokens_between(start: int, end: int, own: DefinitionSpan) -> list[str]:
        words = []
        name_end = own.name_end or own.name_start + len(own.name.encode())
        for offset, text in tokens[bisect_left(offsets, start) : bisect_left(offsets, end)]:
            if not own.name_start <= offset < name_end or (text in "()" and text not in own.name):
                words.append(text)
            elif OWN_NAME not in words[-2:]:
                words.append(OWN_NAME)
        return words

    tokenized = []
    for index, (symbol, definition) in enumerate(symbols):
        words, offset = [], definition.start
        if symbol.kind in TYPE_KINDS or symbol.kind == "module":
            for member in _find_members(symbols, index):
                words += tokens_between(offset, member.start, definition)
                words.append(OWN_NAME if member.name.lstrip("~") == definition.name else member.name)
                offset = member.end
        words += tokens_between(offset, definition.end, definition)
        is_indented = language.overlong_blocks or not language.syntax.braces
        tokenized.append((symbol, _balance_braces(words) if is_indented else words))
    return tokenized


def _close_blocks_at_their_code(source: bytes, tokens: list[_Token]) -> None:
    """Move each added closing bracket back to the token before it, past any comments that its block took in."""
    for index, (offset, text) in enumerate(tokens):
        if index and text in (")", "}") and not source.startswith(text.encode(), offset):
            tokens[index] = tokens[index - 1][0], text


def _balance_braces(words: list[str]) -> list[str]:
    """Give a symbol in an indented language exactly the closing braces of its own blocks.

    Nested blocks all end at one token, but a method must not change by becoming the last in its class.
    """
    unclosed = words.count("{") - words.count("}")
    while unclosed < 0 and words[-1] == "}":
        words.pop()
        unclosed += 1
    return words + ["}"] * unclosed


def _find_members(symbols: list[tuple[Symbol, DefinitionSpan]], index: int) -> Iterator[DefinitionSpan]:
    """Yield the members of a type that count by their names alone: all but the fields."""
    container = symbols[index][1]
    offset = container.body
    for following in range(index + 1, len(symbols)):
        symbol, member = symbols[following]
        if member.start >= container.end:
            return
        if member.start >= offset and symbol.kind not in _DATA_KINDS and not member.is_stored:
            offset = member.end
            yield member


def _tokenize(language: Language, source: bytes, root: Node, docstrings: set[int]) -> Iterator[_Token]:
    """Yield every token in the file, in order of offset."""
    syntax, offset = language.syntax, 0
    pending: list[tuple[Node, str, str] | str] = [(root, "", "")]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            yield max(offset - 1, 0), item
            continue
        node, parent, grandparent = item
        kind, (start, end) = node.type, node.byte_range
        if start > offset:
            # Hidden tokens and preprocessor lines have no node.
            yield from _split_words(syntax, source, offset, start)
            offset = start
        if start == end:
            continue
        is_doc = is_doc_attribute(source, node) if language.doc_attributes else kind == "string" and start in docstrings
        if is_doc or "comment" in kind or kind == "line_continuation":
            offset = end
        elif kind in language.lexed_nodes:
            yield from _split_literals(syntax, source, start, end)
            offset = end
        elif kind in ("(", ")") and parent in language.argument_lists:
            offset = end
        elif kind in _PROSE:
            yield from _split_words(None, source, start, end)
            offset = end
        elif text := _leaf_token(node, source):
            if not _is_optional(syntax, text, parent, grandparent, node):
                yield start, text
            offset = end
        else:
            if pair := "()" if kind in language.argument_lists else _brackets_for(syntax, node):
                # A block opens before its first member.
                yield (start - 1 if pair == "{}" else start), pair[0]
                pending.append(pair[1])
            pending += [(child, kind, parent) for child in reversed(node.children)]
    yield from _split_words(syntax, source, offset, len(source))


def _split_words(syntax: Syntax | None, source: bytes, start: int, end: int) -> Iterator[_Token]:
    """Tokenize a range that the syntax tree does not take apart. Without a `syntax`, it is prose."""
    text = source[start:end]
    if text.isspace():
        return
    if syntax:
        text = syntax.without_comments(text)
    for found in _WORD.finditer(text):
        if not (syntax and syntax.optional_semicolons and found[0] == b";"):
            yield start + found.start(), found[0].decode(errors="replace")


def _split_literals(syntax: Syntax, source: bytes, start: int, end: int) -> Iterator[_Token]:
    """Tokenize a range by the language's lexical rules: each string is one token, whichever quotes it has."""
    for literal in syntax.literals.finditer(source, start, end):
        yield from _split_words(None, source, start, literal.start())
        if not syntax.is_comment(literal[0]):
            yield literal.start(), _normalize_string(literal[0].decode(errors="replace"))
        start = literal.end()
    yield from _split_words(None, source, start, end)


def _normalize_string(text: str) -> str:
    quoted = _QUOTED.fullmatch(text)
    return f'{quoted[1].lower().replace("u", "")}"{_unescape(quoted[3])}"' if quoted else text


def _leaf_token(node: Node, source: bytes) -> str:
    """Return the normalised token for a node that is not taken apart, or an empty string for any other node."""
    kind = node.type
    is_string = kind in _STRINGS and all(_is_plain(child) for child in node.named_children)
    if node.child_count and not is_string and not _TEXT.search(kind):
        return ""
    text = source[node.start_byte : node.end_byte].decode(errors="replace")
    if is_string:
        return _normalize_string(text)
    if kind in _NUMBERS and node.is_named:
        return text.lower().replace("e+", "e")
    if kind in ("string_start", "string_end", "'"):
        return _QUOTES.sub('"', text.lower())
    return _unescape(text) if _TEXT.search(kind) else text


def _is_plain(part: Node) -> bool:
    return part.type in ("string_start", "string_end") or bool(_TEXT.search(part.type))


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda found: found[1] or found[2], text)


def _is_optional(syntax: Syntax, text: str, parent: str, grandparent: str, node: Node) -> bool:
    """Tell whether a token is punctuation that a formatter may add or drop."""
    if node.is_named:
        return False
    if text == ";":
        return (
            syntax.optional_semicolons and (grandparent if parent == "empty_statement" else parent) not in _LOOP_HEADS
        )
    if text == ",":
        return parent in _OPTIONAL_COMMAS
    if text in ("(", ")") and syntax.optional_parentheses:
        return parent in _OPTIONAL_PARENTHESES or (parent == "formal_parameters" and grandparent == "arrow_function")
    if text == "|":
        return parent == "union_type" and node.prev_sibling is None
    return text.isspace()


def _brackets_for(syntax: Syntax, node: Node) -> str:
    """Return the pair of brackets to put around a node's tokens, or an empty string for none."""
    if node.type == "block" and not syntax.braces:
        return "{}"
    if node.type == "indented_block":  # In Scala, a line break alone makes a block of one expression.
        return "{}" if sum(not child.is_extra for child in node.named_children) > 1 else ""
    if node.type == "subscript" and node.child_count == 5:
        return "()"  # In `x[a,]` the comma makes a tuple.
    if (node.type, node.child_count) in (("union_type", 2), ("tuple_pattern", 3)):
        return ""  # A leading `|`, or parentheses round one name.
    return "()" if _OPERATION.fullmatch(node.type) and node.is_named else ""


def _without_trailing_commas(tokens: list[_Token]) -> list[_Token]:
    following = [text for _, text in tokens[1:]] + [""]
    return [
        token
        for token, after in zip(tokens, following, strict=False)
        if token[1] != "," or after not in (")", "]", "}", ">", "{", ":", ";")
    ]
