"""Which files are read, judged by their names. `files.WorkTree.admit` adds what only the disk can tell."""

from postil.protocol.patterns import lazy_pattern
from postil.protocol.text import well_formed

_SECRET_FILE = lazy_pattern(
    r"(?i)(^|/)(\.env(rc)?([.-][^/]*)?|[^/]*\.(env|pem|key|p12|pfx|p8|ppk|jks|keystore|kdbx|ovpn)(\.txt)?"
    r"|id_(rsa|dsa|ecdsa|ed25519)[^/.]*(\.(pub|txt))?|[^/]*\.tfstate(\.backup)?|client_secret[^/]*\.json"
    r"|\.?(secrets?|credentials?|passwords?|tokens?|api[_-]?keys?)(\.(txt|sh|bash|zsh))?"
    r"|\.?(secrets?|credentials?|passwords?|api[_-]?keys?)\.(json|ya?ml|toml|ini|properties|xml|csv|tfvars)"
    r"|\.(netrc|npmrc|pgpass|pypirc|git-credentials|dockercfg|s3cfg|vault-token|dev\.vars)|\.?htpasswd|kubeconfig)$"
)
_TEMPLATE = lazy_pattern(
    r"(?i)(^|/)(\.env(\.\w+)?[.-](example|sample|template|dist)(\.\w+)?|(example|sample|template)\.env"
    r"|templates/([^/]+/)*secrets?\.ya?ml)$"
)
"""A template for `.env`, or a Helm chart's for a Secret. It is read as any settings are, with its values masked."""
_TRANSLATION = lazy_pattern(r"(?i)(^|/)(i18n|locales?|langs?|translations?)/([^/]+/)*passwords?\.\w+$")


def is_postils_own(path: str) -> bool:
    """Whether this is a shared note or the like. Those are found as notes, and not as documents too."""
    return path.startswith(".postil/")


def has_valid_name(path: str) -> bool:
    """Whether the path is valid UTF-8. No answer could cite one that is not."""
    return well_formed(path) == path


def is_secret(path: str) -> bool:
    """Whether the name says that the file holds credentials."""
    return _SECRET_FILE.search(path) is not None and not (_TEMPLATE.search(path) or _TRANSLATION.search(path))
