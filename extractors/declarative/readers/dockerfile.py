"""Reading the stages and variables of a Dockerfile, by line patterns."""

import re
from collections.abc import Iterator

from postil.extractors.code.docs import read_comment_above
from postil.extractors.code.signatures import MAX_VALUE
from postil.extractors.code.syntax import Syntax
from postil.extractors.declarative.lexer import hashed_tokens, lex
from postil.extractors.declarative.outline import MAX_NAME, DeclarativeOutline, DeclaredSymbol, clip_source

_STRING = rb""""(?:[^"\\\n]|\\(?s:.))*+"?|'[^'\n]*+'?"""
_SYNTAX = Syntax((b"#",), rb"#(?<!\S#).*", _STRING, block_comments=False)

# Comments and blank lines may stand between the lines of one instruction.
_CONTINUATION = rb"\\[ \t]*+\n(?:[ \t]*+(?:#.*)?\n)*+"
# A tag in lower case needs a space before its `<<`, or the shell's `$((1<<bits))` would open a heredoc.
_HEREDOC = rb"""<<-?["']?[A-Z]|(?<=\s)<<-?["']?[a-z]"""
_INSTRUCTION = re.compile(
    rb"^[ \t]*+(?P<keyword>[A-Za-z]++)(?P<arguments>(?:%b|(?!%b)<|[^<\n])*+)" % (_CONTINUATION, _HEREDOC)
    + rb"""(?:<<-?["']?(?P<tag>\w++)(?s:.)*?(?:^[ \t]*+(?P=tag)[ \t]*+$|\Z))?""",
    re.MULTILINE,
)
_STAGE = re.compile(rb"\sAS[ \t]++([\w.-]{1,%d})" % MAX_NAME, re.IGNORECASE)
_ARGUMENT = re.compile(rb"%b|(?P<word>(?:%b|\\\S|\\ (?![ \t]*+\n)|[^\s\\])++)" % (_CONTINUATION, _STRING))
_VARIABLE = re.compile(rb"([A-Za-z_][\w.-]{0,%d}+)(=|\Z)" % MAX_NAME)


def read_dockerfile(path: str, source: bytes) -> DeclarativeOutline:
    """Read the named stages, and what `ENV` and `ARG` set. A variable is not qualified, as programs see it."""
    declarations: list[DeclaredSymbol] = []
    stage = None
    for found in _INSTRUCTION.finditer(source):
        keyword = found["keyword"].upper()
        if keyword == b"FROM":
            stage = None
            if name := _STAGE.search(source, *found.span("arguments")):
                start = found.start("keyword")
                stage = DeclaredSymbol(
                    "target", name[1].decode(), name.start(1), start, 0, clip_source(source, start, name.end())
                )
                declarations.append(stage)
        elif keyword in (b"ENV", b"ARG"):
            declarations += _read_variables(source, found)
        if stage:
            stage.end = found.end()
    return DeclarativeOutline(
        declarations, lambda found: hashed_tokens(lex(_SYNTAX, source, found.start, found.end), found), _SYNTAX
    )


def _read_variables(source: bytes, instruction: re.Match[bytes]) -> Iterator[DeclaredSymbol]:
    """Yield the variables of `ENV A=1 B=2`, of `ARG A`, or of the older `ENV A some value`."""
    keyword = instruction["keyword"].upper().decode()
    words = [found for found in _ARGUMENT.finditer(source, *instruction.span("arguments")) if found["word"]]
    for word in words:
        start, end = word.span()
        if word[0].startswith(b"#") or not (variable := _VARIABLE.match(source, start, end)):
            return
        takes_the_rest = keyword == "ENV" and not variable[2]
        if takes_the_rest:
            end = words[-1].end()
        name = variable[1].decode()
        signature = f"{keyword} {clip_source(source, start, end, len(name) + MAX_VALUE)}"
        found = DeclaredSymbol("key", name, start, start, end, signature, depth=1)
        if word is words[0]:
            found.doc, found.doc_lines = read_comment_above(_SYNTAX, source, instruction.start("keyword"))
            if found.doc:
                found.doc_lines += source.count(b"\n", instruction.start(), start)
        yield found
        if takes_the_rest:
            return
