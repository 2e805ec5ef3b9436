"""Reading the types, fields and operations of GraphQL, from their tokens."""

from collections.abc import Iterator
from itertools import pairwise

from postil.extractors.code.docs import MAX_DOC
from postil.extractors.code.syntax import Syntax
from postil.extractors.declarative.lexer import Token, end_of, hashed_tokens, lex, match_brackets, outermost
from postil.extractors.declarative.outline import MAX_HEAD, MAX_NAME, DeclarativeOutline, DeclaredSymbol, clip
from postil.protocol.extracted.entries import SymbolKind

_DESCRIPTION = rb'"""(?:\\"""|(?s:.))*?(?:"""|\Z)'
# Commas mean nothing, so they are dropped like comments.
_SYNTAX = Syntax((b"#",), rb"#.*|,", _DESCRIPTION + rb'|"(?:[^"\\\n]|\\.)*+"?', block_comments=False)
_KINDS: dict[bytes, SymbolKind] = {
    b"type": "struct", b"input": "struct", b"interface": "interface", b"enum": "enum", b"union": "type",
    b"scalar": "type", b"directive": "type",
    b"query": "query", b"mutation": "query", b"subscription": "query", b"fragment": "query",
}  # fmt: skip
_BEFORE_A_REFERENCE = frozenset({b":", b"@", b"=", b"|", b"&", b"[", b"-", b".", b"on", b"implements"})


def read_graphql(path: str, source: bytes) -> DeclarativeOutline:
    """Read a schema or a document of operations. A description is documentation, and is not hashed."""
    document = _Document(source)
    return DeclarativeOutline(list(document.read()), lambda found: hashed_tokens(document.tokens, found), _SYNTAX)


class _Document:
    """The tokens of one file, with the descriptions set apart. Positions here are indexes of tokens."""

    def __init__(self, source: bytes) -> None:
        self.tokens: list[Token] = []
        self._source = source
        self._descriptions: dict[int, Token] = {}
        """The description that stands before each position."""
        lists = 0
        for token in lex(_SYNTAX, source, 0, len(source)):
            if token[1] in (b"[", b"]"):
                lists += 1 if token[1] == b"[" else -1
            is_value = lists > 0 or (bool(self.tokens) and self.tokens[-1][1] in (b":", b"="))
            if token[1].startswith(b'"') and not is_value:
                self._descriptions[len(self.tokens)] = token
            else:
                self.tokens.append(token)
        self._words = [text for _, text in self.tokens] + [b""] * 3
        self._closers = match_brackets(self.tokens)

    def read(self) -> Iterator[DeclaredSymbol]:
        """Yield each definition, and then its fields."""
        words = self._words
        starts = [at for at in outermost(self._closers, 0, len(self.tokens)) if self._starts_definition(at)]
        for start, stop in pairwise([*starts, len(self.tokens)]):
            keyword = start + 1 if words[start] == b"extend" else start
            name = keyword + 2 if words[keyword] == b"directive" else keyword + 1
            if words[keyword] not in _KINDS or name >= stop or not _is_name(words[name]):
                continue
            kind = _KINDS[words[keyword]]
            body = next((at for at in outermost(self._closers, name, stop) if words[at] == b"{"), stop)
            close = self._closers.get(body, stop) if body < stop else stop
            definition = self._declare(kind, name, start, body, min(close + 1, stop))
            yield definition
            if kind != "query":
                yield from self._read_fields(definition, body + 1, close)

    def _starts_definition(self, at: int) -> bool:
        words = self._words
        if words[at] not in _KINDS and words[at] not in (b"extend", b"schema"):
            return False
        return words[at - 1] not in _BEFORE_A_REFERENCE and words[at - 1] != b"extend" and words[at + 1] != b":"

    def _read_fields(self, owner: DeclaredSymbol, start: int, stop: int) -> Iterator[DeclaredSymbol]:
        words = self._words
        names = [
            at
            for at in outermost(self._closers, start, stop)
            if _is_name(words[at]) and words[at - 1] not in (b":", b"@", b"=")
        ]
        if owner.kind != "enum":
            names = [at for at in names if words[at + 1] in (b":", b"(")]
        for name, following in pairwise([*names, stop]):
            field = self._declare("field", name, name, following, following)
            field.owner, field.depth = owner.name, 1
            yield field

    def _declare(self, kind: SymbolKind, name: int, start: int, head_stop: int, stop: int) -> DeclaredSymbol:
        tokens = self.tokens
        offset = tokens[start][0]
        found = DeclaredSymbol(
            kind,
            tokens[name][1].decode(),
            tokens[name][0],
            offset,
            end_of(tokens[stop - 1]),
            self._format(start, head_stop),
        )
        if description := self._descriptions.get(start):
            found.doc = clip(description[1].decode().strip('"'), MAX_DOC)
            found.doc_lines = self._source.count(b"\n", description[0], offset)
        return found

    def _format(self, start: int, stop: int) -> str:
        """Join tokens into a signature, spaced as they are written but without the descriptions of arguments."""
        parts = [self.tokens[start][1]]
        for before, token in pairwise(self.tokens[start : min(stop, start + MAX_HEAD)]):
            gap = self._source[end_of(before) : token[0]]
            if gap and before[1] != b"(" and token[1] != b")":
                parts.append(b", " if gap.startswith(b",") else b" ")
            parts.append(token[1])
        return clip(b"".join(parts).decode(), MAX_HEAD)


def _is_name(word: bytes) -> bool:
    return len(word) <= MAX_NAME and word.decode().isidentifier()
