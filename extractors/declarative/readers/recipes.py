"""Reading the targets and variables of makefiles and justfiles, by line patterns."""

import re
from collections.abc import Iterator

from postil.extractors.code.docs import MAX_DOC, read_comment_above
from postil.extractors.code.signatures import MAX_VALUE
from postil.extractors.code.syntax import Syntax
from postil.extractors.declarative.lexer import hashed_tokens, lex
from postil.extractors.declarative.outline import MAX_NAME, DeclarativeOutline, DeclaredSymbol, clip, clip_source

_SYNTAX = Syntax((b"#",), rb"#(?<!\S#).*", rb""""(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?""", block_comments=False)

_REST = rb"(?:[^\\\n]|\\(?s:.)?)*+"
"""The rest of a line, and of the lines that a backslash joins to it."""
_REFERENCE = rb"\$[({](?:[^(){}\n]|[({][^(){}\n]*+[)}])*+[)}]"
_CONDITIONAL = rb" *+(?:ifn?eq|ifn?def|else|endif)\b.*"
_MODIFIERS = rb"(?:(?:export|override|private)[ \t]++)*+"
_MAKE_STATEMENT = re.compile(
    rb"^ *+%bdefine[ \t]++(?P<macro>[^\s=:+?]++)(?s:.)*?(?:^[ \t]*+endef\b|\Z)" % _MODIFIERS
    + rb"|^[ \t]*+%b(?P<variable>[\w.\x80-\xff-]++)[ \t]*+(?P<operator>:{1,3}|[?+!])?=%b" % (_MODIFIERS, _REST)
    + rb"|^(?!\t| *+vpath[ \t]|%b)(?P<targets>(?:%b|[^:=#\\\n$]|\$(?![({])|\\(?s:.))++)::?(?!=)(?P<rest>%b)"
    % (_CONDITIONAL, _REFERENCE, _REST)
    + rb"(?:(?:\n(?: *+#.*|%b| *+$))*+\n\t%b)*+" % (_CONDITIONAL, _REST)
    + rb"|^%b" % _REST,
    re.MULTILINE,
)
_TARGET = re.compile(rb"(?:%b|[^\s\\])++" % _REFERENCE)
_NOT_A_NAME = re.compile(rb"[%$(){}@]|\A\.\w++(?:\.\w++)?\Z(?<!\.env)(?<!\.venv)|\A&\Z")
_TARGET_VARIABLE = re.compile(rb"[ \t]*+%b[\w.-]++[ \t]*+[:?+!]{0,3}=" % _MODIFIERS)
_HELP = re.compile(rb"##+(.*)")
_MAX_TARGETS = 20

_JUST_STATEMENT = re.compile(
    rb"^(?:\[.*\n){0,20}+(?:(?:(?P<alias>alias )|export )?(?P<variable>[A-Za-z_][\w-]*+)[ \t]*+:=[ \t]*+"
    rb"""(?:(?P<fence>'''|\"\"\"|```)(?s:.)*?(?:(?P=fence)|\Z)|.*(?:\n[ \t})].*)*+)"""
    rb"""|(?P<head>@?(?P<recipe>[A-Za-z_][\w-]*+)(?:"[^"\n]*+"|'[^'\n]*+'|[^:\n"'])*+:(?!=)%b)"""
    rb"(?:(?:\n[ \t]*+$)*+\n[ \t].*)*+)" % _REST,
    re.MULTILINE,
)


def read_make(path: str, source: bytes) -> DeclarativeOutline:
    """Read a makefile. Special targets such as `.PHONY`, pattern rules and computed names are left out."""
    declarations: list[DeclaredSymbol] = []
    variables = set()
    for found in _MAKE_STATEMENT.finditer(source):
        if found["targets"]:
            declarations += _read_rule(source, found)
        elif found["macro"]:
            declarations.append(_declare(found, "macro", f"define {found['macro'].decode()}"))
        elif found["variable"] and not found["variable"].startswith(b"."):
            if found["operator"] != b"+" or found["variable"] not in variables:
                declarations.append(_declare_variable(source, found))
            variables.add(found["variable"])
    return _outline(source, declarations)


def read_just(path: str, source: bytes) -> DeclarativeOutline:
    """Read a justfile."""
    declarations = []
    for found in _JUST_STATEMENT.finditer(source):
        if found["recipe"]:
            signature = clip_source(source, *found.span("head"), syntax=_SYNTAX).removesuffix(":")
            declarations.append(_declare(found, "recipe", signature))
        else:
            declarations.append(_declare_variable(source, found))
        if found["recipe"] or found["alias"]:
            declarations[-1].kind = "target"
    return _outline(source, declarations)


def _read_rule(source: bytes, rule: re.Match[bytes]) -> Iterator[DeclaredSymbol]:
    """Yield the targets of a rule. A `## text` after the prerequisites is their documentation, by convention."""
    if _TARGET_VARIABLE.match(rule["rest"]):
        return
    start = rule.start()
    signature = clip_source(source, start, rule.end("rest"), syntax=_SYNTAX)
    doc, doc_lines = read_comment_above(_SYNTAX, source, start)
    above = source.rfind(b"\n", 0, max(start - 1, 0)) + 1
    if above < start and source.startswith(b".PHONY", above):
        doc, doc_lines = read_comment_above(_SYNTAX, source, above)
        doc_lines += 1
    if help_text := _HELP.search(rule["rest"]):
        doc = clip(help_text[1].decode(), MAX_DOC)
    for target in list(_TARGET.finditer(source, *rule.span("targets")))[:_MAX_TARGETS]:
        if not _NOT_A_NAME.search(target[0]):
            name = target[0].decode()
            yield DeclaredSymbol(
                "target", name, target.start(), start, rule.end(), signature, doc=doc, doc_lines=doc_lines
            )


def _declare_variable(source: bytes, found: re.Match[bytes]) -> DeclaredSymbol:
    max_chars = found.end("variable") - found.start() + MAX_VALUE
    return _declare(found, "variable", clip_source(source, *found.span(), max_chars, _SYNTAX))


def _declare(found: re.Match[bytes], group: str, signature: str) -> DeclaredSymbol:
    return DeclaredSymbol(
        "macro" if group == "macro" else "constant", found[group].decode(), found.start(group), *found.span(), signature
    )


def _outline(source: bytes, declarations: list[DeclaredSymbol]) -> DeclarativeOutline:

    return DeclarativeOutline(
        [found for found in declarations if len(found.name) <= MAX_NAME],
        lambda found: hashed_tokens(lex(_SYNTAX, source, found.start, found.end), found),
        _SYNTAX,
    )
