"""Expanding an argument, as it was typed, into the words that the program receives."""

import re

from tree_sitter import Node

from postil.extractors.shell.state import UNKNOWN, ShellState

MAX_WORDS = 64
_MAX_BRACED_LENGTH = 1024
_BRACES = re.compile(r"\{([^{},]*,[^{}]*|\d{1,6}\.\.\d{1,6})\}")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_QUOTED_ESCAPE = re.compile(r'\\([$`"\\])|\\\n')
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}")
_EXPANSIONS = {"simple_expansion", "expansion", "command_substitution", "arithmetic_expansion"}
# Quoted braces and commas are set aside while the others are expanded.
_HIDE, _SHOW = str.maketrans("{},", "\1\2\3"), str.maketrans("\1\2\3", "{},")


def expand_words(node: Node, shell: ShellState) -> list[str]:
    """Expand an argument's quotes, escapes, variables and braces. Globs stay as they are."""
    if node.type == "command_name" and node.named_child_count:
        node = node.named_children[0]
    if node.type == "word" and "\\" not in (text := text_of(node)):
        return [text]
    words = [""]
    parts = node.children if node.type == "concatenation" else [node]
    for part in parts:
        words = _product(words, _expand_part(part, shell))
    return [expanded.translate(_SHOW) for word in words for expanded in _expand_braces(word)][:MAX_WORDS]


def text_of(node: Node) -> str:
    """Return a node's source text."""
    return (node.text or b"").decode(errors="replace")


def _expand_part(node: Node, shell: ShellState) -> list[str]:
    kind, text = node.type, text_of(node)
    if kind in ("word", "number", "brace_expression") or not node.is_named:
        return [_ESCAPE.sub(lambda match: match[1].strip("\n").translate(_HIDE), text)]
    if kind == "raw_string":
        return [text[1:-1].translate(_HIDE)]
    if kind == "ansi_c_string":
        escapes = {"n": "\n", "t": "\t"}
        return [_ESCAPE.sub(lambda match: escapes.get(match[1], match[1]), text[2:-1]).translate(_HIDE)]
    if kind == "string":
        return [value.translate(_HIDE) for value in _expand_string(node, shell)]
    return _expand_variable(text, shell)


def _expand_string(node: Node, shell: ShellState) -> list[str]:
    # The grammar leaves line breaks out of a string's parts, so the text between expansions is cut by position.
    data, values, start = node.text or b"", [""], 1
    for child in node.named_children:
        if child.type in _EXPANSIONS:
            text = text_of(child)
            lead = text[: len(text) - len(text.lstrip())]
            values = _product(values, [_unescape(data[start : child.start_byte - node.start_byte]) + lead])
            values = _product(values, _expand_variable(text.lstrip(), shell))
            start = child.end_byte - node.start_byte
    return _product(values, [UNKNOWN if node.has_error else _unescape(data[start:-1])])


def _unescape(data: bytes) -> str:
    return _QUOTED_ESCAPE.sub(lambda match: match[1] or "", data.decode(errors="replace"))


def _expand_variable(text: str, shell: ShellState) -> list[str]:
    match = _VARIABLE.fullmatch(text)
    return shell.variables.get(match[1] or match[2], [UNKNOWN]) if match else [UNKNOWN]


def _product(heads: list[str], tails: list[str]) -> list[str]:
    return [head + tail for head in heads for tail in tails[:MAX_WORDS]][:MAX_WORDS]


def _expand_braces(word: str) -> list[str]:
    done: list[str] = []
    pending = [word]
    while pending and len(done) < MAX_WORDS:
        word = pending.pop()
        if len(word) > _MAX_BRACED_LENGTH or not (match := _BRACES.search(word)):
            done.append(word)
            continue
        options = match[1].split(",")
        if len(options) == 1:
            first, last = match[1].split("..")
            width = len(first) if first.startswith("0") else 0
            low, high = sorted((int(first), int(last)))
            options = [str(number).zfill(width) for number in range(low, high + 1)[:MAX_WORDS]]
        pending += [word[: match.start()] + option + word[match.end() :] for option in reversed(options)]
    return done
