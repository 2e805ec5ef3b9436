"""Masking the credentials that run over several lines: YAML blocks, long strings, lists and heredocs."""

import re

from postil.extractors.text.credential_names import is_credential_name, is_reference
from postil.protocol.patterns import lazy_pattern
from postil.protocol.secrets import MASK

_LONG_VALUE = lazy_pattern(
    r'''[:=][ \t]*+(?:(?P<fence>"""|\'\'\')(?P<text>(?s:.){1,10000}?)(?P=fence)'''
    r"|<<[-~]?(?P<tag>[A-Z]{1,20}+)\n(?P<heredoc>(?s:.){1,10000}?)\n[ \t]*+(?P=tag)\b"
    r"""|[\[(](?P<items>(?:\s*+(?:"[^"\n]*+"|'[^'\n]*+'),?)++)\s*+[\])]"""
    r"""|(?P<continued>[^\s"'](?:[^\n]{0,500}\\\n){1,100}+[^\n]*+))"""
)
_LAST_NAME = lazy_pattern(r"""([\w.-]++)["']?[ \t]*+\Z""")
_MAX_NAME_CHARS = 60
_STRING = lazy_pattern(r""""[^"]*+"|'[^']*+'""")
_LINE_TEXT = lazy_pattern(r"\S.*")

# A blank line does not end a block, and neither does a template's `{{ if }}` at the margin.
_BLOCK = lazy_pattern(
    r"""(?m)^(?P<indent>[ \t]*+)(?P<dash>- )?["']?(?P<name>[\w.-]++)["']?:"""
    r"(?:[ \t]++(?P<value>[^\s#][^\n]*+)?|(?=\n))[^\n]*+\n"
    r"(?=(?P<body>(?:\n*+(?:(?P=indent)(?(dash)  )(?:[ \t]|(?(value)(?!)|- ))|[ \t]*+\{\{)[^\n]*+(?:\n|\Z))++))"
)
_BLOCK_LINE = lazy_pattern(r"(?m)^(?P<lead>[ \t]*+(?:- )?)(?P<key>[^\s:]++:(?: |$))?(?P<value>[^\n]*+)")
_SCALAR_HEADER = lazy_pattern(r"(?:[&!]\S++ )?[|>][+-]?\d?[ \t]*+(?:#.*)?$")
_TABLE_OF_CREDENTIALS = lazy_pattern(r"(?i)(passwords|api[_-]?keys)$")
_DOCUMENT_START = lazy_pattern(r"(?m)^(?=---)")
_SECRET_MANIFEST = lazy_pattern(r"""kind['"]? ?: ?['"]?Secret['"]?[ \t]*+(?:[\n,}]|\Z)""")
_QUOTED = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_DATA_IN_BRACES = lazy_pattern(rf"""\b((?:data|stringData)['"]? ?:\s*+\{{)((?:{_QUOTED}|[^{{}}"'])*+)(?=\}})""")
_PAIR_IN_BRACES = lazy_pattern(rf"""((?:{_QUOTED}|(?<![\w.-])[\w.-]++) ?:\s*+)(?:{_QUOTED}|[^\n,]++)""")


def mask_long_values(text: str, *, has_continuations: bool) -> str:
    """Mask a string in triple quotes, a heredoc or a list of strings that has a credential's name.

    `has_continuations` says that a backslash at a line's end continues a value, and not a command.
    """
    pieces, copied_to, position = [], 0, 0
    while match := _LONG_VALUE.search(text, position):
        position = match.start() + 1
        name = _LAST_NAME.search(text, max(match.start() - _MAX_NAME_CHARS, 0), match.start())
        if not (name and is_credential_name(name[1])) or (match["continued"] and not has_continuations):
            continue
        group = next(group for group in ("text", "heredoc", "items", "continued") if match[group])
        masked = _STRING.sub(f'"{MASK}"', match[group]) if group == "items" else _LINE_TEXT.sub(MASK, match[group])
        pieces += [text[copied_to : match.start(group)], masked]
        copied_to = position = match.end(group)
    return "".join([*pieces, text[copied_to:]])


def mask_yaml_blocks(text: str) -> str:
    """Mask the YAML values that stand or go on below their key, and all the data of a Kubernetes Secret."""
    return "".join(map(_mask_document, _DOCUMENT_START.split(text)))


def _mask_document(text: str) -> str:
    is_secret = bool(_SECRET_MANIFEST.search(text))
    if is_secret:  # JSON, and YAML's flow style, put the data in braces.
        text = _DATA_IN_BRACES.sub(lambda data: data[1] + _PAIR_IN_BRACES.sub(rf'\1"{MASK}"', data[2]), text)
    pieces, copied_to = [], 0
    for line in re.finditer(r"""(?m)^[ \t]*+(?:- )?["']?([\w.-]++)["']?:""", text):
        is_data = is_secret and line[1] in ("data", "stringData")
        if line.start() < copied_to or not (is_data or is_credential_name(line[1])):
            continue
        if not (block := _BLOCK.match(text, line.start())):
            continue
        value, body = block["value"], block["body"]
        if value and not _SCALAR_HEADER.match(value):
            if is_reference(value.strip("\"'")) or value.startswith(("{", "[", "&")) or _has_keys(body):
                continue
            pieces += [text[copied_to : block.start("value")], MASK, "\n", _mask_block(body, keeps_keys=False)]
        elif value or is_data or _TABLE_OF_CREDENTIALS.search(line[1]) or not _has_keys(body):
            pieces += [text[copied_to : block.start("body")], _mask_block(body, keeps_keys=not value)]
        else:
            continue  # Under `auth:` or `token:` there are further settings, which are judged by their own names.
        copied_to = block.end("body")
    return "".join([*pieces, text[copied_to:]])


def _has_keys(body: str) -> bool:
    return any(line["key"] for line in _BLOCK_LINE.finditer(body))


def _mask_block(body: str, *, keeps_keys: bool) -> str:
    def replace(line: re.Match[str]) -> str:
        if not keeps_keys and line["key"]:
            return line["lead"] + MASK
        value = line["value"].strip("\"'")
        is_comment = keeps_keys and not line["key"] and value.startswith("# ")
        if not value or is_comment or is_reference(value):
            return line[0]
        return line["lead"] + (line["key"] or "") + MASK

    return _BLOCK_LINE.sub(replace, body)
