"""Reading the messages, enums and services of Protocol Buffers, from their tokens."""

from postil.extractors.code.syntax import JAVASCRIPT, Syntax
from postil.extractors.declarative.lexer import end_of, hashed_tokens, lex, match_brackets
from postil.extractors.declarative.outline import MAX_NAME, MAX_OWNER, DeclarativeOutline, DeclaredSymbol, clip_source
from postil.protocol.extracted.entries import SymbolKind

_SYNTAX = Syntax((b"//",), JAVASCRIPT.comment, rb""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?""")
_TYPES: dict[bytes, SymbolKind] = {b"message": "struct", b"enum": "enum", b"service": "interface"}
_NOT_FIELDS = frozenset({b"option", b"syntax", b"edition", b"reserved", b"extensions"})


def read_proto(path: str, source: bytes) -> DeclarativeOutline:
    """Read a `.proto` file. Names are qualified by the messages around them, and not by the package."""
    tokens = lex(_SYNTAX, source, 0, len(source))
    closers = match_brackets(tokens)
    declarations = []
    # For each open brace: the qualifier inside it, and the declaration that it ends, if any.
    enclosing: list[tuple[str, DeclaredSymbol | None]] = []
    first = at = 0
    while at < len(tokens):
        text = tokens[at][1]
        if text == b"[" or (text == b"{" and tokens[first][1] == b"option"):
            at = closers.get(at, at)
        elif text in (b";", b"{"):
            owner = enclosing[-1][0] if enclosing else ""
            found = None
            if len(owner) < MAX_OWNER and (named := _identify([word for _, word in tokens[first : at + 1]])):
                kind, (offset, name), start = named[0], tokens[first + named[1]], tokens[first][0]
                signature = clip_source(source, start, tokens[at][0], syntax=_SYNTAX)
                found = DeclaredSymbol(
                    kind, name.decode(), offset, start, end_of(tokens[at]), signature, owner, len(enclosing)
                )
                declarations.append(found)
                owner = f"{owner}.{found.name}" if owner else found.name
            if text == b"{":
                enclosing.append((owner, found))
            first = at + 1
        elif text == b"}":
            if enclosing and (closed := enclosing.pop()[1]):
                closed.end = end_of(tokens[at])
            first = at + 1
        at += 1
    return DeclarativeOutline(declarations, lambda found: hashed_tokens(tokens, found), _SYNTAX)


def _identify(words: list[bytes]) -> tuple[SymbolKind, int] | None:
    """Return the kind that a statement declares, and the index of its name. Its last word is `;` or `{`."""
    kind: SymbolKind
    if words[0] in _TYPES and words[2:] == [b"{"]:
        kind, index = _TYPES[words[0]], 1
    elif words[0] == b"rpc" and words[2:3] == [b"("]:
        kind, index = "method", 1
    elif words[0] not in _NOT_FIELDS and b"=" in words[1:]:
        kind, index = "field", words.index(b"=", 1) - 1
    else:
        return None
    return (kind, index) if len(words[index]) <= MAX_NAME and words[index].decode().isidentifier() else None
