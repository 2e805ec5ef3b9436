"""Reading Terraform and other HCL. Each name is qualified as an expression would refer to it."""

import re
from collections.abc import Iterator
from functools import cache

from tree_sitter import Node

from postil.extractors.code.signatures import MAX_VALUE
from postil.extractors.code.syntax import Syntax
from postil.extractors.declarative.grammars import find_matches, parse_in_pieces
from postil.extractors.declarative.lexer import Token, hashed_tokens, lex
from postil.extractors.declarative.outline import MAX_NAME, DeclarativeOutline, DeclaredSymbol, clip_source

_PLAIN = rb"""[^"\\\n$]|\\.|\$(?!\{)"""
_SYNTAX = Syntax(
    (b"#", b"//"),
    rb"#.*|//.*|/\*(?s:.)*?(?:\*/|\Z)",
    # An interpolation may hold strings of its own. A heredoc has no comments.
    rb""""(?:%b|\$\{(?:"(?:[^"\\\n]|\\.)*+"|[^"}\n])*+\}?)*+"?""" % _PLAIN
    + rb"|<<-?(?P<tag>\w++)\n(?s:.)*?(?:^[ \t]*+(?P=tag)[ \t]*+$|\Z)",
)
_PREFIXES = {"resource": [], "variable": ["var"]}
_BLOCK_HEAD = re.compile(rb"""^[\w-]++(?:[ \t]++(?:"[^"\n]*+"|[\w-]++))*+[ \t]*+\{""", re.MULTILINE)
_LABEL = re.compile(rb'"([^"\n]*+)"|([\w-]++)')


def read_hcl(path: str, source: bytes) -> DeclarativeOutline:
    """Read the top-level blocks that have labels, the locals, and the top-level attributes as in `.tfvars`."""
    pieces = parse_in_pieces("hcl", source, _SYNTAX, _BLOCK_HEAD)
    owner = "var" if path.lower().endswith(".tfvars") else ""
    declarations = [found for piece in pieces for found in _read_piece(source, *piece, owner)]

    @cache
    def tokens() -> list[Token]:
        return lex(_SYNTAX, source, 0, len(source))

    return DeclarativeOutline(declarations, lambda found: hashed_tokens(tokens(), found, _normalize), _SYNTAX)


def _read_piece(source: bytes, offset: int, piece_end: int, root: Node, owner: str) -> Iterator[DeclaredSymbol]:
    """Yield the declarations in the tree of a range of the source. `owner` qualifies its top-level attributes."""
    block_end, in_locals = offset, False
    if root.has_error and (head := _BLOCK_HEAD.match(source, offset)):
        block_end = offset + len(_SYNTAX.without_comments(source[offset:piece_end]).rstrip())
        in_locals = head[0].startswith(b"locals")
        yield from _read_block(source, offset, head.end() - 1, block_end)
    for captures in sorted(find_matches("hcl", root), key=lambda match: match["definition"][0].start_byte):
        start, end = (offset + at for at in captures["definition"][0].byte_range)
        if "body" in captures and start >= block_end:
            block_end, in_locals = end, source.startswith(b"locals", start)
            yield from _read_block(source, start, offset + captures["body"][0].start_byte, end)
        elif "name" in captures and (in_locals or start >= block_end):
            name = source[start : offset + captures["name"][0].end_byte].decode()
            signature = clip_source(source, start, end, len(name) + MAX_VALUE, _SYNTAX)
            if start < block_end:
                yield DeclaredSymbol("resource", name, start, start, end, signature, "local", depth=1)
            else:
                yield DeclaredSymbol("key", name, start, start, end, signature, owner)


def _read_block(source: bytes, start: int, body: int, end: int) -> Iterator[DeclaredSymbol]:
    """Yield a block under its last label, if it has any."""
    labels = list(_LABEL.finditer(source, start, min(body, start + MAX_NAME * 2)))
    words = [(label[1] or label[2] or b"").decode(errors="ignore") for label in labels]
    if len(words) > 1 and words[-1]:
        owner = ".".join(_PREFIXES.get(words[0], words[:1]) + words[1:-1])
        offset = labels[-1].start(1 if labels[-1][1] else 2)
        yield DeclaredSymbol("resource", words[-1], offset, start, end, clip_source(source, start, body), owner)


def _normalize(text: str) -> str:
    """Drop commas, which line ends can stand in for, and a heredoc's indentation."""
    if text.startswith("<<"):
        return "\n".join([line.strip() for line in text.split("\n")[1:-1]])
    return "" if text == "," else text
