"""Masking the credentials in a file, before it is parsed, indexed or shown.

`protocol.secrets` finds what looks like a credential anywhere. A settings file needs more: there `password: 123` is one
too, so any value under a credential's name goes. Lines stay where they are, and the syntax stays valid.
"""

import re
from functools import partial

from postil.extractors.code.languages import language_of
from postil.protocol.patterns import lazy_pattern
from postil.protocol.secrets import MASK, mask_lines

_SETTINGS_FILE = lazy_pattern(
    r"(?i)(\.(ya?ml|json[5c]?|toml|properties|ini|cfg|cnf|conf|config|xml|plist|env|service|mk|rc|hocon|neon)"
    r"|(^|/)(\.?[\w-]+|\.env\.\w+|(docker|container)file\.[\w.-]+))(\.(example|sample|template|dist|tpl|j2|erb|in|bak|local))*$"
)
_SETTINGS_CODE = lazy_pattern(r"(?i)(settings|config|(?<![a-z])(conf|env)(?![a-z])|environment|secret|credential)")
_MAKEFILE = lazy_pattern(r"(?i)(makefile|justfile|\.mk)$")
_STRICT_SYNTAX = lazy_pattern(r"(?i)\.(json[5c]?|toml)$")
_TRANSLATIONS = lazy_pattern(r"(?i)(^|/)(i18n|l10n|locales?|langs?|translations?|messages|strings)([/._-])")

_CREDENTIAL_NAME = lazy_pattern(
    r"(?i)(pass(word|wd|phrase)s?|(?<!by)(?<!com)pass|pwd|(?<![a-z])pw|secrets?|tokens?|credentials?|salt|pepper|dsn"
    r"|(?<![a-z])auth|masterauth|authorization|cookie|密码|密钥|口令"
    r"|(api|access|account|app|auth|client|encrypt(ion)?|jwt|licen[cs]e|master|private|secret|shared|sign(ing)?)[_.-]?keys?)"
    r"([_.-]?(base|base64|b64|data|hash|value|prod|production|staging|dev|test|\d+))?$"
)
_RELATED_NAME = lazy_pattern(r"(?i)key|secret|token|pass|auth|cred|sign|webhook")
_CLUES = ("pass", "pw", "secret", "token", "cred", "salt", "pepper", "dsn", "auth", "cookie", "key", "sign", "webhook",
          "identified", "://", "密", "令")  # fmt: skip
_LONG_RUN = lazy_pattern(r"[A-Za-z0-9]{12,}+")
_FILE_ENDINGS = (".json", ".pem", ".key", ".txt", ".yml", ".yaml")
_REFERENCE = lazy_pattern(
    r"(?i)(true|false|null|none|nil|yes|no|on|off|~|read|write|inherit|\$\w+|[%@]\w+[%@]|\{\}|\[\]|[|>][+-]?\d?)$"
    r"|\$?\{\{|[\^~<>=]*+\d++\.\d++\.[\dx]++(,|$)|\{%|<%|\$\(|[$#]\{[^:}]*(:[-?]?)?\}$|!(ref|sub|getatt|vault|secret)\b|\*[\w-]+$"
)
"""A value that only says where the credential comes from, or that is a switch or a version."""

_NAME = r"(?<![\w.-])(?<! :)(?P<name>[\w.-]{2,120}+)"
_QUOTED = r"""(?P<quote>["'])(?P<value>(?:(?!(?P=quote))[^\\\n]|\\.|(?P=quote){2}(?=\w))++)(?P=quote)"""
_QUOTED_FORMS = tuple(
    map(
        lazy_pattern,
        (
            _NAME + r"""["']?\]?[ \t]*+(?:: ?\w+ =|=>|[:?]?=|:)[ \t]*+""" + _QUOTED,
            # `<add key="password" value="…">`, `{"name": "PASSWORD", "value": "…"}` and `define("PASSWORD", "…")`.
            r"""["']"""
            + _NAME
            + r"""["'](?:,?\s{1,80}+"?(?:value|default)"? ?[:=] ?|, ?(?=["'][^\n]{1,200}?["']\)))"""
            + _QUOTED,
            r'variable "' + _NAME + r'" \{[^{}]{0,500}?default\s*+=\s*+' + _QUOTED,
            r"(?i)\b(?P<name>password) " + _QUOTED,
        ),
    )
)
_BARE_FORMS = tuple(
    map(
        lazy_pattern,
        (
            r"""(?m)^[ \t#;!-]*+(?:(?:export|ENV|ARG|set) |Environment=)?["']?""" + _NAME
            + r"""["']?[ \t]*+(?:[:?]?=|:)[ \t]*+(?:&\w+ )?+(?!["'\[]|\{(?![a-z]+\}))(?P<value>[^\n]*[^\s,"'])""",
            # In a connection string, a URL, a command or a flow mapping.
            r"(?<=[\s;&?,{\"'])" + _NAME + r"""(?:=|"?: )(?!["'\[{])(?P<value>\$\{[^}\n]*+\}++|[^\s;&,}"'<]++)""",
            r"(?m)^[ \t]*+(?:ENV )?" + _NAME + r"""[ \t]++(?![=:"'{])(?P<value>\S++)[ \t]*+$""",
            r"<" + _NAME + r"(?: [^<>]{0,200})?(?<!/)>\s*+(?:<!\[CDATA\[)?(?P<value>[^<\]\n]++)",
            r"""(?:name|key)=["']""" + _NAME + r"""["']>\s*+(?:<value>)?(?P<value>[^<\n]++)""",
            r"<key>" + _NAME + r"</key>\s*+<string>(?P<value>[^<\n]++)",
            r"""name: ["']?""" + _NAME + r"""["']?[ \t]*+\n[ \t]++value: ["']?(?P<value>[^\n]*[^\s"'])""",
        ),
    )
)  # fmt: skip
_ASSIGNMENT = lazy_pattern(_NAME + r"""(?:[ \t]*+[:?]=[ \t]*+| ?= ?)(?!["'])(?P<value>\S++)""")
_NAMELESS_FORMS = tuple(
    map(
        lazy_pattern,
        (
            r"://[^\s:/@]{0,100}+:(?P<value>[^\s/\"']{1,200})@",
            r"(?i)identified (?:with \w+ )?by '(?P<value>[^'\n]++)'",
        ),
    )
)
_BLOCK = lazy_pattern(
    r"(?m)^(?P<indent>[ \t]*+)(?:- )?" + _NAME + r":[ \t]*+(?P<scalar>[|>][+-]?\d?)?[ \t]*+\n"
    r"(?P<body>(?:(?P=indent)(?:[ \t]|- )[^\n]*+(?:\n|\Z))++)"
)
_BLOCK_LINE = lazy_pattern(r"(?m)^(?P<lead>[ \t]*+(?:- )?)(?P<key>[^\s:]++:(?: |$))?(?P<value>[^\n]*+)")
_SPANNING_VALUE = lazy_pattern(
    _NAME + r'''["']?[ \t]*+[:=][ \t]*+(?:(?P<fence>"""|\'\'\')(?P<text>(?s:.){1,10000}?)(?P=fence)'''
    r"""|\[(?P<items>(?:\s*+(?:"[^"\n]*+"|'[^'\n]*+'),?)++)\s*+\])"""
)
_SECRET_MANIFEST = lazy_pattern(r"(?m)^kind: ['\"]?Secret\b")


def mask_credentials(path: str, text: str) -> str:
    """Return the text with its credentials masked. Source code is left as it is, unless it may hold settings."""
    language = language_of(path, text[:256].encode(errors="replace"))
    if language and not (language.container or language.name == "shell" or _SETTINGS_CODE.search(path)):
        return text
    lowered = text.lower()
    if any(clue in lowered for clue in _CLUES) and not _TRANSLATIONS.search(path):
        is_settings = language.name == "shell" if language else bool(_SETTINGS_FILE.search(path))
        text = _mask_named_values(path, text, is_settings=is_settings)
    return mask_lines(text)


def _mask_named_values(path: str, text: str, *, is_settings: bool) -> str:
    """Mask the values that have a credential's name. Outside a settings file, one without quotes is code."""
    for form in (*_QUOTED_FORMS, *_NAMELESS_FORMS):
        text = form.sub(_mask_value, text)
    text = _SPANNING_VALUE.sub(_mask_spanning_value, text)
    if not is_settings:
        return text
    text = _mask_blocks(text, is_secret_manifest=bool(_SECRET_MANIFEST.search(text)))
    if _MAKEFILE.search(path):  # There `rotate-token: build` is a rule.
        return _ASSIGNMENT.sub(_mask_value, text)
    mask_bare_value = partial(_mask_value, quotes_numbers=bool(_STRICT_SYNTAX.search(path)))
    for form in _BARE_FORMS:
        text = form.sub(mask_bare_value, text)
    return text


def _mask_value(match: re.Match[str], *, quotes_numbers: bool = False) -> str:
    """Mask a match's `value` if its `name` calls for that, or if it has none."""
    value = match["value"]
    if not _is_credential(match.groupdict().get("name", "password"), value):
        return match[0]
    start, end = (offset - match.start() for offset in match.span("value"))
    return match[0][:start] + (f'"{MASK}"' if quotes_numbers and value.isdigit() else MASK) + match[0][end:]


def _is_credential(name: str, value: str) -> bool:
    if _CREDENTIAL_NAME.search(name):
        return not (_REFERENCE.match(value.partition(" #")[0].strip()) or value.endswith(_FILE_ENDINGS))
    if " " in value or value.endswith(_FILE_ENDINGS) or not _RELATED_NAME.search(name):
        return False
    return any(not (run.isalpha() or run.isdigit()) for run in _LONG_RUN.findall(value))


def _mask_spanning_value(match: re.Match[str]) -> str:
    """Mask a string in triple quotes, or a list of strings."""
    if not _CREDENTIAL_NAME.search(match["name"]):
        return match[0]
    if match["text"]:
        return match[0].replace(match["text"], re.sub(r"\S.*", MASK, match["text"]))
    return match[0].replace(match["items"], re.sub(r""""[^"]*"|'[^']*'""", f'"{MASK}"', match["items"]))


def _mask_blocks(text: str, *, is_secret_manifest: bool) -> str:
    """Mask the YAML values that stand below their key, and all the data of a Kubernetes Secret."""
    position = 0
    pieces = []
    for start in (line.start() for line in re.finditer(r"(?m)^.*:[ \t]*+(?:[|>][+-]?\d?[ \t]*+)?$", text)):
        if start < position:
            continue
        name = text[start : text.index(":", start)].strip(" \t-")
        is_data = is_secret_manifest and name in ("data", "stringData")
        if (is_data or _CREDENTIAL_NAME.search(name)) and (block := _BLOCK.match(text, start)):
            # Under `auth:` or `token:` there are often further settings, which are judged by their own names.
            has_keys = not block["scalar"] and any(line["key"] for line in _BLOCK_LINE.finditer(block["body"]))
            if is_data or not has_keys:
                pieces += [text[position : block.start("body")], _mask_block(block["body"], keeps_keys=is_data)]
                position = block.end()
    return "".join([*pieces, text[position:]])


def _mask_block(body: str, *, keeps_keys: bool) -> str:
    def replace(line: re.Match[str]) -> str:
        if not keeps_keys and line["key"]:
            return line["lead"] + MASK
        if not line["value"] or _REFERENCE.match(line["value"].strip("\"'")):
            return line[0]
        return line["lead"] + (line["key"] or "") + MASK

    return _BLOCK_LINE.sub(replace, body)
