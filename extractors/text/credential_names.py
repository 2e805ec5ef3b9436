"""Judging whether a setting's value is a credential, by the setting's name and by the look of the value."""

from postil.protocol.patterns import lazy_pattern

CLUES = ("pass", "pw", "secret", "token", "cred", "salt", "pepper", "dsn", "auth", "cookie", "key", "sign", "webhook",
         "密", "令")  # fmt: skip
"""Each name that can hold a credential has one of these, in lower case."""

_CREDENTIAL_NAME = lazy_pattern(
    r"(?i)(pass(word|wd|phrase)s?|(?<!by)(?<!com)pass|pwd|((?<![a-z])|bind|root)pw|secrets?|tokens?|credentials?|salt"
    r"|pepper|dsn|(?<![a-z])auth|masterauth|authorization|cookie|密码|密钥|口令"
    r"|(api|access|account|aes|app|auth|cipher|client|enc(rypt(ion)?)?|hmac|jwt|licen[cs]e|master|private|secret|shared"
    r"|sign(ing)?)[_.-]?keys?|(?-i:(?<!PUBLIC)(?<!CACHE)(?<!PRIMARY)_KEY))"
    r"([_.-]?(base|base64|b64|data|hash|value|admin|root|prod|production|staging|dev|test|\d+))?$"
)
_NAME_OF_REFERENCE = lazy_pattern(r"(?i)^existing|(pull|from)[_-]?secrets?$")
"""In Kubernetes, these settings give the name of a Secret."""
_RELATED_NAME = lazy_pattern(r"(?i)key|secret|token|pass|auth|cred|sign|webhook")
_LONG_RUN = lazy_pattern(r"[A-Za-z0-9]{12,}+")
_FILE_ENDINGS = (".json", ".pem", ".key", ".txt", ".yml", ".yaml")
_REFERENCE = lazy_pattern(
    r"(?i)(true|false|null|none|nil|yes|no|on|off|~|read|write|inherit|\$\w+|[%@]\w+[%@]|\{\}|\[\]|[|>][+-]?\d?)$"
    r"|(bearer |basic |token )?(\$?\{\{|\$(?-i:[A-Z_]+)$|[$#]\{[^:}]*(:[-?]?)?\}$)"
    r"|[\^~<>=]*+\d++\.\d++\.[\dx]++(,|$)|\{%|<%|\$\(|!(ref|sub|getatt|vault|secret)\b|\*[\w-]+$"
)


def is_credential(name: str, value: str) -> bool:
    """Tell whether a setting holds a credential. Under a credential's name, even `123` is one."""
    if is_credential_name(name):
        return not (is_reference(value) or value.endswith(_FILE_ENDINGS))
    return looks_like_key(name, value)


def is_credential_name(name: str) -> bool:
    """Tell whether a name such as `db.password` or `apiKey` says that its value is a credential."""
    return bool(_CREDENTIAL_NAME.search(name)) and not _NAME_OF_REFERENCE.search(name)


def is_reference(value: str) -> bool:
    """Tell whether a value only says where a credential comes from, or is a switch or a version."""
    return bool(_REFERENCE.match(value.partition(" #")[0].strip()))


def looks_like_key(name: str, value: str) -> bool:
    """Tell whether a long run of letters and digits has a name that hints at a credential, as `mapsKey` does."""
    if " " in value or value.endswith(_FILE_ENDINGS) or not _RELATED_NAME.search(name):
        return False
    return any(not (run.isalpha() or run.isdigit()) for run in _LONG_RUN.findall(value))
