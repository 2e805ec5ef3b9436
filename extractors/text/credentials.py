"""Masking the credentials in a file, before it is parsed, indexed or shown.

`protocol.secrets` finds what looks like a credential anywhere. A settings file needs more: there `password: 123` is one
too, so any value under a credential's name goes. Lines stay where they are, and the syntax stays valid.

A form is a pattern for one way to write a setting. It captures the `value`, and the `name` if there is one.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial

from postil.extractors.code.languages import Language, language_of
from postil.extractors.text.credential_blocks import mask_long_values, mask_yaml_blocks
from postil.extractors.text.credential_names import CLUES, is_credential, looks_like_key
from postil.protocol.patterns import lazy_pattern
from postil.protocol.secrets import MASK, mask_lines

_COPY_ENDINGS = (
    r"(\.(example|sample|template|dist|tpl|tmpl|j2|erb|in|bak|old|orig|default|local|dev|test|staging|prod\w*))*$"
)
_STRUCTURED_FILE = lazy_pattern(
    r"(?i)\.(ya?ml|json[5c]?|toml|neon|xml|plist|config|\w+proj|props|pubxml|cscfg)" + _COPY_ENDINGS
)
_COMMAND_FILE = lazy_pattern(r"(?i)((^|/)(docker|container)file(\.[\w.-]+)?|\.(dockerfile|bat|cmd))" + _COPY_ENDINGS)
_PLAIN_SETTINGS_FILE = lazy_pattern(
    r"(?i)(\.(properties|ini|cfg|cnf|conf|env|service|rc|hocon|xcconfig|http)|(^|/)(\.?[\w-]+|\.?env\.[\w.-]+))"
    + _COPY_ENDINGS
)
_TEST_NAME = lazy_pattern(r"(_test\.go|_spec\.rb|\.(test|spec)\.\w+|Tests?\.\w+)$")
_SETTINGS_CODE = lazy_pattern(
    r"(?i)settings|config(?!/routes)|(?<![a-z])(conf|env)(?![a-z])|environment|secret|credential|\.gradle\.kts$"
)
_MAKEFILE = lazy_pattern(r"(?i)(makefile|justfile|\.mk)$")
_TRANSLATIONS = lazy_pattern(
    r"(?i)(^|/)((i18n|l10n|locales?|langs?|translations?)/|(messages|strings)([._-][a-z]{2}([_-]\w+)?)?\.\w+$)"
)


def _forms(*sources: str) -> tuple[re.Pattern[str], ...]:
    return tuple(map(lazy_pattern, sources))


_NAME = r"(?<![\w.-])(?<! :)(?P<name>[\w.-]{2,120}+)"
_NOT_A_ROUTE = r"""(?<![\w"']/)"""
_SIGN = r"""["']?\]?[ \t]*+(?:(?:: ?|(?<= ))\w++ =|=>|[:?]?=|:)"""
_QUOTED = r"""(?P<quote>["'`])(?P<value>(?:(?!(?P=quote))[^\\\n]|\\.|(?P=quote){2}(?=\w))++)(?P=quote)"""
_WORD = r"""(?!["'\[{])(?P<value>\$\{[^}\n]*+\}++|[^\s;&,}"'<]++)"""
_REST_OF_LINE = r"""(?:&\w+ )?+(?!["'\[]|\{(?![a-z]+\}))(?P<value>[^\n]*[^\s,"'])"""
_LINE_START = r"""(?m)^[ \t#;!@:-]*+(?:(?:export|set) |Environment=)?["']?(?P<name>[\w.-]{2,120}+)["']?[ \t]*+"""

_QUOTED_FORMS = _forms(
    _NOT_A_ROUTE + _NAME + _SIGN + r"[ \t]*+(?:\n[ \t]++(?=[^\n:]*+\n|[^\n:]*+\Z))?[bru@]?" + _QUOTED,
    # A default: `process.env.KEY || "…"`, `getenv("KEY", "…")`, `ENV.fetch("KEY") { "…" }` and `default "…"`.
    _NAME + _SIGN + r"""[^\n,;]{1,120}?(?:\|\| |\?[?:] | or |\| ?default[ (]|"\) \{ """
    r"""|(?:[eE]nv|environ\.get|ENV\.fetch)\(["']\w++["'], ?(?:default=)?)""" + _QUOTED,
    # `<add key="password" value="…">`, `{"name": "PASSWORD", "value": "…"}` and `define("PASSWORD", "…")`.
    r"""["']""" + _NAME + r"""["'](?:,?(?:\s{1,80}+"?\w++"? ?[:=] ?"\w++",?){0,2}?"""
    r"""\s{1,80}+"?(?:value|default)"? ?[:=] ?|: ?\{\s*+"value": ?|, ?(?=["'][^\n]{1,200}?["']\)))""" + _QUOTED,
    r"value=" + _QUOTED + r"""\s++(?:name|key)=["']""" + _NAME,
    # `storePassword "…"` in Gradle, `PASSWORD '…'` in SQL, and `requirepass "…"`.
    r"(?i)(?<![\w.-])(?P<name>[\w-]{0,30}password|requirepass|authorization) " + _QUOTED,
    # In a string of JSON, as a notebook's code is.
    _NAME + r'(?:\\")?\]? ?[:=] ?\\"(?P<value>[^\\\n]++)\\"',
    r"""["']--(?P<name>[\w.-]{2,120}+)["'],\s*+(?!["']-)""" + _QUOTED,
    r"://[^\s:/@]{0,100}+:(?!\d++/)(?P<value>[^\s\"']{1,200})@",
    r":(?<=\w:)(?P<value>[^\s:/\"']{1,200}?)@(?:tcp|unix)\(",
    # A hash that bcrypt made, as in the rows that seed a table of users.
    r"(?P<value>\$2[aby]\$\d\d\$[\w./]{53})",
    r":thin:\w++/(?P<value>[^\s@]++)@",
    r"(?i)identified (?:with \w+ )?by '(?P<value>[^'\n]++)'",
)  # fmt: skip
# In a connection string, a URL, a command or a flow mapping.
_INLINE = _forms(r"(?<![^\s;&?,{\"'])" + _NAME + r"""(?:=|"?: )(?:(?:Bearer|Basic|[Tt]oken) )?+""" + _WORD)
_OPTION = _forms(
    r"(?<![\w-])--(?P<name>[\w-]{0,30}(?:password|requirepass|token|secret|api-?key))"
    r"(?: |\n[ \t]*+- )(?![-\\|>])" + _WORD,
)  # fmt: skip
_ASSIGNMENT = _forms(_NAME + r"""(?:[ \t]*+[:?]=[ \t]*+| ?= ?)(?!["'])(?P<value>\S++)""")
_COLON_LINE = _forms(_LINE_START + r":(?!=)[ \t]*+" + _REST_OF_LINE)
_EQUALS_LINE = _forms(_LINE_START + r"[:?]?=[ \t]*+" + _REST_OF_LINE)
_SPACE_LINE = _forms(r"(?m)^[ \t]*+(?:ENV )?" + _NAME + r"""[ \t]++(?![=:"'{])(?P<value>\S++)[ \t]*+(?:#.*)?$""")
_NOTEBOOK_MAGIC = _forms(r"(?:%env|%set_env|!export) " + _NAME + r"""[= ](?!["'])(?P<value>[^\s"\\]++)""")
_STRUCTURED_FORMS = _forms(
    r"<(?:\w++:)?" + _NAME + r"(?: [^<>]{0,200})?(?<!/)>\s*+(?:<!\[CDATA\[)?(?P<value>[^<\]\n]++)",
    r"""(?:name|key)=["']""" + _NAME + r"""["'](?: [^<>]{0,200})?(?<!/)>\s*+(?:<value>)?(?P<value>[^<\n]++)""",
    r"<(?:key|name)>" + _NAME + r"</(?:key|name)>\s*+<(?:string|value)>(?P<value>[^<\n]++)",
    r"""name: ["']?""" + _NAME + r"""["']?[ \t]*+\n[ \t]++value: ["']?(?P<value>[^\n]*[^\s"'])""",
    r"""name: ["']?""" + _NAME + r"""["']?, value: ["']?(?P<value>[^\n,}"']*[^\s,}"'])""",
    r"""- value: ["']?(?P<value>[^\n]*[^\s"'])["']?\n[ \t]++name: ["']?""" + _NAME,
    _NAME + r""":\n[ \t]++value: ["']?(?P<value>[^\n]*[^\s"'])""",
    _NAME + r""": \[(?!\s*+["'{\[])(?P<value>[^\]\n]{1,1000}+)\]""",
)  # fmt: skip
_TERRAFORM_VARIABLE = lazy_pattern(r'variable "' + _NAME + r'" \{[^{}]{0,500}?default\s*+=\s*+' + _QUOTED)
# A command's words may stand on one line, in an array or in a YAML list, as in a container's health check.
_WORD_GAP = r"""["']?(?:,\s*+|\n[ \t]*+- | ++)["']?"""
_OTHER_WORDS = rf"""(?:{_WORD_GAP}[^\s,"';&|]++){{0,12}}?{_WORD_GAP}"""
_CLIENT_PASSWORD = lazy_pattern(
    rf"(?:(?:mysql|mariadb)[\w-]{{0,8}}+{_OTHER_WORDS}-p|redis-cli{_OTHER_WORDS}-a{_WORD_GAP})"
    r"""(?!\$|\{\{|\d++:\d)(?P<value>[^\s,"'\]]++)"""
)
_JSON_NUMBER = lazy_pattern(rf'(?m)((?<!\\)"[ \t]*+:[ \t]*+){MASK}(?=[ \t]*+(?:[,}}]|$))')
_TOML_NUMBER = lazy_pattern(rf"(?m)^([\w.-]++[ \t]*+=[ \t]*+){MASK}$")

_LINE_CLUES = (*CLUES, "://", "identified", "@tcp", "@unix", ":thin:", "$2a", "$2b", "$2y")
_LINES_BEFORE = 1
_LINES_AFTER = 2


def mask_credentials(path: str, text: str) -> str:
    """Return the text with its credentials masked. Source code is left as it is, unless it may hold settings."""
    language = language_of(path, text[:256].encode(errors="replace"))
    if language and not (language.container or language.name == "shell" or _may_hold_settings(path)):
        return text
    forms = (*_QUOTED_FORMS, *_list_unquoted_forms(path, language))
    if _TRANSLATIONS.search(path):  # There `password: Passwort` is a label.
        return _mask_forms(mask_lines(text, by_name=False), forms, looks_like_key)
    # A private key is known by its first line, so it must be found before that line is masked for its name.
    text = mask_lines(text)
    text = mask_long_values(text, has_continuations=".properties" in path)
    if _COLON_LINE[0] in forms:
        text = mask_yaml_blocks(text)
    for long_form in (_TERRAFORM_VARIABLE, _CLIENT_PASSWORD):  # These may reach further than the lines near a clue.
        text = long_form.sub(partial(_mask_value, is_credential), text)
    text = _mask_forms(text, forms, is_credential)
    if path.endswith((".json", ".jsonc", ".json5", ".toml")) and MASK in text:  # A number has become a bare word.
        text = (_TOML_NUMBER if path.endswith(".toml") else _JSON_NUMBER).sub(rf'\1"{MASK}"', text)
    return text


def _may_hold_settings(path: str) -> bool:
    """Tell whether a source file is named like settings, and is not merely a test of them."""
    return bool(_SETTINGS_CODE.search(path)) and not _TEST_NAME.search(path)


def _list_unquoted_forms(path: str, language: Language | None) -> tuple[re.Pattern[str], ...]:
    """List the forms of this file's values that have no quotes. Outside a settings file, such a value is code."""
    if language and language.container == "notebook":
        return _NOTEBOOK_MAGIC
    if language.name == "shell" if language else _COMMAND_FILE.search(path):  # A command may follow the value.
        return (*_COLON_LINE, *_INLINE, *_OPTION, *(() if language else _SPACE_LINE))
    if language:
        return ()
    if _MAKEFILE.search(path):  # There `rotate-token: build` is a rule.
        return (*_ASSIGNMENT, *_OPTION)
    if _STRUCTURED_FILE.search(path):
        return (*_COLON_LINE, *_EQUALS_LINE, *_INLINE, *_OPTION, *_STRUCTURED_FORMS)
    if _PLAIN_SETTINGS_FILE.search(path):
        return (*_COLON_LINE, *_EQUALS_LINE, *_INLINE, *_OPTION, *_SPACE_LINE, *_STRUCTURED_FORMS)
    return ()


def _mask_forms(text: str, forms: tuple[re.Pattern[str], ...], judge: Callable[[str, str], bool]) -> str:
    """Mask the values that `judge` takes for credentials. The forms are slow, so they see only lines near a clue."""
    lines = text.split("\n")
    near_clues = sorted(set(_find_lines_near_clues(text)))
    if not near_clues:
        return text
    excerpt = "\n".join(lines[number] for number in near_clues)
    for form in forms:
        excerpt = form.sub(partial(_mask_value, judge), excerpt)
    for number, line in zip(near_clues, excerpt.split("\n"), strict=True):
        lines[number] = line
    return "\n".join(lines)


def _find_lines_near_clues(text: str) -> Iterator[int]:
    lowered = text.lower()
    lines = lowered.split("\n")
    for clue in filter(lowered.__contains__, _LINE_CLUES):
        for number in [number for number, line in enumerate(lines) if clue in line]:
            yield from range(max(number - _LINES_BEFORE, 0), min(number + _LINES_AFTER + 1, len(lines)))


def _mask_value(judge: Callable[[str, str], bool], match: re.Match[str]) -> str:
    """Mask a match's `value` if its `name` calls for that. A form with no name is a password's."""
    if not judge(match.groupdict().get("name", "password"), match["value"]):
        return match[0]
    start, end = (offset - match.start() for offset in match.span("value"))
    return match[0][:start] + MASK + match[0][end:]
