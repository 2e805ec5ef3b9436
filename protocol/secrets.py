"""Recognising credentials in text: by the format that their issuer gives them, or by the name they are assigned to.

Every repeat below is bounded, or possessive and unable to start again inside itself, which keeps the time linear.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

REMOVED = "[secret removed]"
MASK = "REDACTED"
"""Stands for a credential in a file's text. It is one word, so the file still parses."""
_LOOKAHEAD_CHARS = 1000


def secret_kind(text: str) -> str | None:
    """Return the kind of a credential in the text, such as "a GitHub token", or None. It never quotes the value."""
    return next((secret.kind for secret in _find_secrets(_normalize(text))), None)


def redact(text: str) -> str:
    """Replace each credential in the text with `REMOVED`."""
    return _replace_secrets(text, lambda secret: REMOVED)


def mask_lines(text: str, *, by_name: bool = True) -> str:
    """Replace each credential in a file's text with `MASK`. Every line keeps its number and its indentation.

    Without `by_name`, a value is not taken for a credential just because it follows a word such as `password`.
    """
    return _replace_secrets(text, lambda secret: _pattern(r"\S.*").sub(MASK, secret), by_name=by_name)


def _replace_secrets(text: str, replace: Callable[[str], str], *, by_name: bool = True) -> str:
    normalized = _normalize(text)
    secrets = sorted(_find_secrets(normalized, by_name=by_name))
    if not secrets:
        return text
    original_offsets: Sequence[int] = range(len(text))
    if len(normalized) < len(text):
        original_offsets = [index for index in original_offsets if _NORMALIZATION.get(ord(text[index]), 0) is not None]
    pieces: list[str] = []
    replaced_from = copied_to = 0
    for start, end, _ in secrets:
        first, stop = original_offsets[start], original_offsets[end - 1] + 1
        if first < copied_to:  # It overlaps the one before, and they go as one.
            pieces[-1] = replace(text[replaced_from : max(copied_to, stop)])
        else:
            pieces += [text[copied_to:first], replace(text[first:stop])]
            replaced_from = first
        copied_to = max(copied_to, stop)
    return "".join([*pieces, text[copied_to:]])


def mask_command(text: str) -> str:
    """Mask the credentials in a shell command, and leave it one that parses.

    It is stricter than `redact`, since nobody has chosen to save it: any value under a credential's name goes.
    """
    return _pattern(_SECRET_ARGUMENT).sub(r"\g<name>***", redact(text).replace(REMOVED, "***"))


def redact_start(text: str, limit: int) -> str:
    """Return at most `limit` characters from the start of a text, redacted. A credential on the cut is masked too."""
    redacted = redact(text[: limit + _LOOKAHEAD_CHARS])
    if len(text) > limit + _LOOKAHEAD_CHARS:
        redacted = redacted[:-_MAX_JUDGED_CHARS]  # One that is cut in two may not have been recognised.
    return redacted[:limit]


def compile_patterns() -> None:
    """Compile the patterns that ordinary code calls for, so that a server's first answers do not wait for them."""
    mask_lines("basic bearer curl https://host.com/long-enough-path\npassword = 'of a sample'\ntoken = getToken1(key)")


class _SecretSpan(NamedTuple):
    """Where a credential is in the normalized text, and its kind."""

    start: int
    end: int
    kind: str


_INVISIBLE = (0xAD, 0x34F, 0x180E, 0xFEFF, *range(0x200B, 0x2010), *range(0x202A, 0x202F), *range(0x2060, 0x206A))
# What a character is replaced with before the search. One that maps to None is dropped.
_NORMALIZATION: dict[int, int | None] = {
    **dict.fromkeys(_INVISIBLE),
    # Full-width letters and signs, but not the punctuation that ends a value in a Chinese sentence.
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，；！？（）"},
    **str.maketrans("“”「」‘’\u3000\xa0", '""""\'\'  '),
}

_ISSUER_FORMATS = {
    "an Anthropic key": r"sk-ant-[\w-]{20,}+",
    "an API key": r"sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{20,}+"
    r"|(?:[A-Za-z0-9]{1,19}[_-]){0,3}[A-Za-z0-9]{20}[\w-]*+)"
    r"|(?:gsk_|xai-|pplx-|r8_)[A-Za-z0-9]{32,}+",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{22,}+",
    "a GitLab token": r"gl(?:pat|dt|rt|ptt|cbt|oas|soat)-[\w-]{20,}+(?:\.\w++)*+",
    "an AWS access key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    "a Google key": r"AIza[\w-]{30,}+|GOCSPX-[\w-]{24,}+|ya29\.[\w.-]{30,}+",
    "a Slack token": r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}+",
    "a Slack webhook": r"hooks\.slack\.com/(?:services|workflows|triggers)/[\w/]{24,}+",
    "a Discord webhook": r"discord(?:app)?\.com/api/webhooks/\d{15,22}/[\w-]{30,}+",
    "an npm token": r"npm_[A-Za-z0-9]{30,}+",
    "a PyPI token": r"pypi-AgE[\w-]{20,}+",
    "a Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}+|whsec_[A-Za-z0-9+/]{24,}+",
    "a Hugging Face token": r"hf_[A-Za-z0-9]{30,}+",
    "a SendGrid key": r"SG\.[\w-]{16,32}\.[\w-]{30,}+",
    "a Docker token": r"dckr_pat_[\w-]{20,}+",
    "a DigitalOcean token": r"do[opr]_v1_[a-f0-9]{40,}+",
    "a Shopify token": r"shp(?:at|ca|pa|ss)_[a-f0-9]{32,}+",
    "a Vault token": r"hv[sb]\.[\w-]{24,}+",
    "an Alibaba Cloud key": r"LTAI[A-Za-z0-9]{12,}+",
    "a Tencent Cloud key": r"AKID[A-Za-z0-9]{32,}+",
    "an age key": r"AGE-SECRET-KEY-1[A-Z0-9]{50,}+",
    "a JSON web token": r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w.-]{8,}+",
}
_ISSUER_CLUES = (
    "sk-", "k_", "xai-", "pplx-", "r8_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "pat_", "t-", "oas-", "AKI", "ASIA",
    "ABIA", "ACCA", "AIza", "GOCSPX-", "ya29.", "xox", "xapp-", ".com/", "npm_", "pypi-", "whsec_", "hf_", "SG.",
    "_v1_", "shp", "hvs.", "hvb.", "LTAI", "AGE-", "eyJ",
)  # fmt: skip
"""Each match of a format above holds one of these."""
_MIN_ISSUED_CHARS = 15
"""No format above holds a space or is shorter."""
_LONG_WORD = rf"\S{{{_MIN_ISSUED_CHARS},}}+"
_NAME_CLUES = ("pass", "pwd", "token", "key", "secret", "密", "秘", "令")
"""Each match of `_SECRET_NAME` holds one of these, in lower case."""
_PRIVATE_KEY = (
    r"-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
    r"(?P<body>(?:[^-]|-(?!---))*+-{4,5} ?END [A-Z0-9 ]{1,50}-{4,5}"
    r"|(?:(?:\s|\\[nr])*+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info|Version|Comment):.*+)"
    r"|(?:[^-]|-(?!---)){1,100}?[A-Za-z0-9+/=]{40,}+)*+)"  # Lines of a key may be quoted, numbered or commented out.
)
_BEARER = r"(?i)(?<![a-z])bearer[ \t]++(?P<value>[\w.~+/-]{20,}+=*+)"
_BASIC = r"(?i)(?<![a-z])basic[ \t]++(?P<value>[a-z0-9+/]{8,}+=*+)"
_AUTHORIZATION = r"(?i)authorization[\"']?: ?[\"']?(?:token|bearer|apikey) (?P<value>[\w.~+/-]{12,}+=*+)"
_PASSWORD_IN_URL = r"://(?P<user>[^\s:/@]{0,100}+):(?P<value>[^\s/]{1,200})@(?=[\w\[$<{])"
_TOKEN_AS_URL_USER = r"https?://(?P<value>\w{32,200}+)@"
_PASSWORD_IN_TAG_OR_NEXT_LINE = r"(?im)(?:<password>|password:\r?\n[ \t]++)(?P<value>[^\s<:\"']{6,200}+)(?=</|\r?$)"
_PASSWORD_IN_COMMAND = (
    r"(?:\bcurl\b.{0,200}? (?:-u ?|--user[ =])[\"']?[\w.@-]{1,64}:|\bmysql\w{0,8} .{0,200}?(?<= )-p[\"']?"
    r"|\bsshpass -p ?[\"']?)(?P<value>[^\s\"'`]{4,200}+)"
)
_SECRET_NAME = (
    r"(?i)(?=[aempst密口令秘])(?:(?P<password>pass(?:word|wd|phrase)|(?<![a-z])(?:pass|pwd)|密码|密碼|口令)"
    r"|(?P<token>token|令牌)|(?P<key>(?:api|access|account|private|secret|signing|encryption|master|auth|app)[ _-]?key)"
    r"|secret|密钥|秘钥|密鑰)(?:[_-](?:base|value|prod|production|staging|dev|\d{1,2}))?[\"'`*\]\\]{0,3}"
    r"(?:(?:: ?(?:str|string))?[ \t]{0,40}(?P<sign>:=|=>|=(?!=)|:(?!:))(?:\*\*(?= ))?"
    r"|(?: (?:for|of|to|on)(?: [\w.@-]{1,30}){1,3}?)? (?:is|was)(?: now| still| set to)?:?(?= )"
    r"| ?(?:就?是|为|為|(?:设置?|[修更]?改|重置|换)[为成了]):?"
    r"|(?P<space>[ \t]|(?<=[码碼令钥])))[ \t]{0,40}+"
)
_QUOTED_VALUE = r"""\\?(["'`])(?P<value>(?:(?!\\?\1)[^\n]){1,4096}+)\\?\1"""
_BARE_VALUE = r"""["'`]?(?P<value>[!#-&(-+\--:<-\[\]-_a-~]{1,%s}+)"""
_SECRET_ARGUMENT = (
    r"(?i)(?P<name>(?:pass(?:word|wd|phrase)?|pwd|token|secret|credentials?|(?:api|access|private|secret)[_-]?key)="
    r"|(?<![\w-])--[\w-]{0,30}(?:password|passwd|token|secret|api-?key) "
    # These forms are also those of prose, so their value must hold a digit.
    r"""|(?:(?:password|token|secret|api[_-]?key)["']?: ?["']?|_(?:authtoken|token|access_key|password|secret) """
    r"|\bbearer |\blogin .{0,100}?(?<= )-p |\bredis-cli .{0,100}?(?<= )-a )(?=[^\s\"']{6})(?=[^\s\"']{0,100}\d))"
    r"""(?![$-])(?:"[^"\n]{0,4096}+"|'[^'\n]{0,4096}+'|[^\s;&|"']++)"""
)
_MAX_JUDGED_CHARS = 200

_PLACEHOLDER = (
    r"^(?:\$(?:[{(]|[A-Z_][A-Z0-9_]*+(?![a-z])|[a-z_]++(?![\w@#!]))|[<{\[(]|%[(\w]++[%)]|%s$|#\{|[/~]\w*+/|\.\.?/"
    r"|[A-Z]:\\|[a-z][a-z0-9]*+://|[a-z]++:[a-z_A-Z]++(?:[:/]|$))|\$\{|\{\{|\*\*\*|\.\.\.|…|xxxx|XXXX"
    r"|(?i:(?<![a-z0-9])(?:xxx|your(?![a-z]*+\d))|example|placeholder|redacted|change[_-]?(?:me|it|this)|replace[_-]?me)"
)
_TECHNICAL_TERM = (
    r"(?i)(?:argon2|pbkdf2|sha-?\d|md5|base\d\d|utf-?\d|oauth|aes-?\d|[hre]s\d{3}|rsa-?\d|ed25519|x\.?509|pkcs|1password"
    r"|u?int\d|ipv\d|k8s|uuid|rfc-?\d|varchar|bytes\d)|[\d.+-]{1,7}(?:[a-z]{1,2}|-?(?:bit|byte|char|digit|min|hour|day).*+)$"
    r"|v?\d++(?:\.\d++)++$|\d{4}-\d\d-\d\d"
)
_CODE = (
    r"[\w/.-]+\.(?:py|[jt]s|go|rs|md|env|key|pem|json|ya?ml|toml|txt)(?::\d++)?$|"
    r"[&*!@:]?[A-Za-z_][\w.:?>-]*+(?:[(\[<{]|!\()|[&*!@:]?[A-Za-z_]\w*+(?:(?:\??\.|::|->)[A-Za-z_]\w*+)++$"
    r"|[&*!@:]?_*+[a-z]++(?:(?:[_/-][a-z]++\d?)++|(?:[A-Z][a-z]{2,}+)++(?:V?\d)?)$"
)
_VARIABLE = r"[A-Z][A-Z0-9]*+(?:_[A-Z][A-Z0-9]*+)++"
# A value made only of these describes a credential, or is a default that everybody knows.
_PLACEHOLDER_WORDS = frozenset(
    """a access admin an api app auth bar baz bearer boolean client current database db default demo dev development
    disabled dummy empty enabled env expired fake false foo foobar guest here hidden id identifier invalid jwt key local
    masked missing mock my mypass mypassword mysecret mysql mytoken name new nil none null number old optional pass
    passphrase passwd password postgres private pw pwd redis refresh removed required root sample secret secrets session
    some str string test testing the todo token true undefined unknown unset user username value wrong
    """.split()  # noqa: SIM905
)
_SENTENCE = r"(?i)\b(?:the|a|is|are|be|must|not|in|to|of|from|for|see|enter|password|token|secret|key)\b"
_ADJECTIVE = r"(?:ed|ing|ly|ble|ory|al|ive|ion|less|ent)$"


@cache
def _pattern(source: str) -> re.Pattern[str]:
    """Compile a pattern on first use. ASCII word boundaries let a token be found with no space before Chinese."""
    return re.compile(source, re.ASCII)


def _normalize(text: str) -> str:
    """Drop invisible characters and narrow full-width ones. Each character left stands for one of the original's."""
    return text if text.isascii() else text.translate(_NORMALIZATION)


def _find_secrets(text: str, *, by_name: bool = True) -> Iterator[_SecretSpan]:
    """Yield each credential in a normalized text. They are not in order, and may overlap."""
    lowered = text.lower()

    def find(source: str, *clues: str) -> Iterable[re.Match[str]]:
        """Match a pattern only if the text holds one of its clues, since compiling it takes a hook too long."""
        return _pattern(source).finditer(text) if _holds_any(lowered, clues) else ()

    for match in find(_PRIVATE_KEY, "private key"):
        if _holds_key_material(match["body"]):
            yield _SecretSpan(*match.span(), "a private key")
    yield from _find_issued_secrets(text)
    for source in (_BEARER, _AUTHORIZATION):
        for match in find(source, "bearer", "authorization"):
            value = match["value"].rstrip(".")
            if not _is_placeholder(value) and not _pattern(r"[A-Za-z][a-z]*+(?:[_/-][A-Za-z][a-z]*+)++").fullmatch(
                value
            ):
                yield _SecretSpan(match.start("value"), match.start("value") + len(value), "a bearer token")
    for match in find(_BASIC, "basic"):
        if _is_encoded_login(match["value"]):
            yield _SecretSpan(*match.span("value"), "a Basic auth header")
    for match in find(_PASSWORD_IN_URL, "://"):
        if match["value"] != match["user"] and not _is_placeholder(match["value"]):
            yield _SecretSpan(*match.span("value"), "a password in a URL")
    for match in find(_PASSWORD_IN_COMMAND, "curl", "mysql", "sshpass"):
        if not _is_placeholder(match["value"]):
            yield _SecretSpan(*match.span("value"), "a password")
    for source, kind in ((_TOKEN_AS_URL_USER, "a token in a URL"), (_PASSWORD_IN_TAG_OR_NEXT_LINE, "a password")):
        for match in find(source, "://", "password"):
            if not _is_placeholder(match["value"]) and _looks_random(match["value"]):
                yield _SecretSpan(*match.span("value"), kind)
    if by_name and _holds_any(lowered, _NAME_CLUES):
        yield from _find_named_secrets(text)


def _find_issued_secrets(text: str) -> Iterator[_SecretSpan]:
    """Yield the credentials that have an issuer's format. Its pattern is slow, and most texts need none of it."""
    long_words = " ".join(_pattern(_LONG_WORD).findall(text))
    if not _holds_any(long_words, _ISSUER_CLUES):
        return
    kinds = list(_ISSUER_FORMATS)
    # An escaped line end or a percent escape may come just before a token.
    issued = (
        r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%\w\w))(?:"
        + "|".join(f"({form})" for form in _ISSUER_FORMATS.values())
        + ")"
    )
    for word in _pattern(_LONG_WORD).finditer(text):
        for match in _pattern(issued).finditer(text, *word.span()):
            if match.lastindex and not _is_masked_token(match[0]):
                yield _SecretSpan(*match.span(), kinds[match.lastindex - 1])


def _holds_any(text: str, clues: tuple[str, ...]) -> bool:
    return any(map(text.__contains__, clues))


def _find_named_secrets(text: str) -> Iterator[_SecretSpan]:
    """Yield the credentials that follow a name such as `password` or `api_key`."""
    position = 0
    while name := _pattern(_SECRET_NAME).search(text, position):
        position = name.end()
        quoted = _pattern(_QUOTED_VALUE).match(text, position)
        value_match = quoted or _pattern(_BARE_VALUE % _MAX_JUDGED_CHARS).match(text, position)
        if value_match and _is_credential(name, value_match, is_quoted=quoted is not None):
            whole = quoted or _pattern(_BARE_VALUE % "").match(text, position) or value_match
            position = whole.start("value") + len(whole["value"] if quoted else _trim_punctuation(whole["value"]))
            kinds = {"password": "a password", "token": "a token", "key": "an API key"}
            kind = next((kind for group, kind in kinds.items() if name[group]), "a secret")
            yield _SecretSpan(whole.start("value"), position, kind)


def _is_credential(name: re.Match[str], value_match: re.Match[str], *, is_quoted: bool) -> bool:
    """Whether the value after a name such as `password` is a credential.

    The more plainly the syntax says "this is the value", the less random the value has to look.
    """
    value = value_match["value"] if is_quoted else _trim_punctuation(value_match["value"])
    is_password = name["password"] is not None
    if len(value) < (6 if is_password else 8) or _is_placeholder(value_match["value"]) or _is_placeholder(value):
        return False
    before = name.string[max(name.start() - 40, 0) : name.start()]
    is_flag = _pattern(r"(?<![\w-])--[a-z-]*$").search(before) is not None
    is_literal = is_quoted and "`" not in value_match[0]
    if name["space"] is not None and not is_flag:
        # "password" and then a random word gives one away, but "token abc12345" as likely names a commit or a request.
        names_a_password = is_password and name["password"].lower() not in ("pass", "pwd")
        return names_a_password and _looks_random(value) and sum(map(str.isdigit, value)) > 1
    if is_literal and (name["sign"] or is_flag or is_password):
        if " " in value or not value.isascii():
            return is_password and value.isascii() and not _pattern(_SENTENCE).search(value)
        return not _pattern(_TECHNICAL_TERM).match(value) and (is_password or not _is_header_file_or_field(value))
    is_setting = name[0].endswith("=") and " " not in name[0] and (name[0].isupper() or is_flag)
    if is_setting and not _pattern(r"[\w.]++[(\[]|[a-z]++(?:\.\w++)++$").match(value):
        return not _pattern(_TECHNICAL_TERM).match(value) and (is_password or not value.isdigit())
    if value.isdigit():
        return (is_password and name["password"] != "pass") or len(value) >= 16
    if _looks_random(value):
        return True
    # A line of YAML or of an INI file, where a password may be a plain word.
    fills_line = _pattern(r"(?:^|\n)[ \t]*+[\w.-]*+$").search(before) and _pattern(r"[ \t\r]*+(?:\n|$)").match(
        name.string, value_match.start("value") + len(value)
    )
    is_plain_word = len(value) >= 8 and value.isalpha() and value.islower() and not _pattern(_ADJECTIVE).search(value)
    return bool(is_password and name["sign"] and fills_line and is_plain_word)


def _trim_punctuation(value: str) -> str:
    return value.rstrip(".:)]}>|")


def _holds_key_material(body: str) -> bool:
    """Whether what follows a private key's opening line is Base64, and not prose or a placeholder."""
    joined = _pattern(r"[\r\n]|\\++[nr]").sub("", body).lstrip()
    opening = _pattern(r"[A-Za-z0-9+/=]{16,}+").match(joined)
    if opening and _pattern(r"^MII|\d").search(opening[0]):  # Most keys begin with MII.
        return True
    # Two in five characters of random Base64 are capitals, unlike those of a path or a commit's hash.
    runs = _pattern(r"[A-Za-z0-9+/=]{40,}+").findall(joined)
    return any(len(set(run)) > 3 and 5 * sum(map(str.isupper, run)) >= len(run) for run in runs)


def _is_masked_token(token: str) -> bool:
    """Whether a token is only an issuer's prefix and filler, as documentation shows it."""
    filler = r"(?i)[x*]{12}|(?<![a-z0-9])your[_-]|EXAMPLE$"
    words = r"(?:[a-z]{1,14}[_-]){3,}+[a-z]{1,14}"
    return bool(_pattern(filler).search(token) or _pattern(words).fullmatch(token))


def _is_placeholder(value: str) -> bool:
    """Whether a value only stands for a credential, as `${TOKEN}`, `xxxx` and `my_password` do."""
    if len(set(value)) < 3 or _pattern(_PLACEHOLDER).search(value) or _pattern(_VARIABLE).fullmatch(value):
        return True
    words = _pattern(r"[A-Z]?[a-z]++|[A-Z]++|\d++").findall(value)
    return all(word.lower() in _PLACEHOLDER_WORDS for word in words)


def _is_header_file_or_field(value: str) -> bool:
    """Whether a value is the name of a header, a file or a field, which a `token` or `key` setting often holds."""
    return bool(_pattern(r"(?i)x-[a-z-]++$|[\w/-]++\.(?:pem|key|json|txt)$|[a-z_]++(?:\.[a-z_]++)++$").match(value))


def _looks_random(value: str) -> bool:
    """Whether a value looks like a password or key, and not like a word, a technical term or code."""
    if not value.isascii() or " " in value or _pattern(_TECHNICAL_TERM).match(value) or _pattern(_CODE).match(value):
        return False
    if not any(map(str.isalpha, value)):
        return value.isdigit()
    if _pattern(r"\d|[A-Za-z][!@#$%^&*+]++[A-Za-z]").search(value):
        return True
    # Names in camel case change case seldom, and have few capitals.
    return len(value) >= 12 and 5 * len(_pattern("[a-z][A-Z]").findall(value)) >= len(value)


def _is_encoded_login(value: str) -> bool:
    """Whether a value is `user:password` in Base64, with a password that is not a placeholder."""
    from binascii import a2b_base64

    try:
        login = a2b_base64(value + "==").decode()
    except ValueError:
        return False
    _, colon, password = login.partition(":")
    return bool(colon) and login.isprintable() and password.lower() not in _PLACEHOLDER_WORDS
