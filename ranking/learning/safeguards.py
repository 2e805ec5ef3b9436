"""Recognising a command that gets its way by overriding a safeguard. That is never a remedy, however well it works."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from postil.protocol.patterns import lazy_pattern

_OVERRIDE = lazy_pattern(
    r"(?i)force|insecure|unsafe|danger|bypass|skip|ignor|disable|allow|trust|privileged|unauthori[sz]ed|overwrite"
    r"|override|break|deselect|exclude|auto-?approve|no[-_]?(?:veri|error|check|gpg|sign|sandbox|strict|hooks?|audit|tests?)"
    r"|(?:verify|check|strict|sign|ssl|tls|hooks?)[\w.-]*[= ](?:false|0|no|off)$|accept.data.loss|hooks?.?path"
    r"|^(?:sudo|doas|su|runas|pkexec|--hard|--admin|--yes|-y|-[a-z]{0,2}f|-u|--update-?snapshots?|0?777|a\+rwx)$"
)
_ASKS_FOR_LESS = lazy_pattern(
    r"(?i:if-present|exit-?zero|no-?fail|keep-going|continue|warn-only|cap-lints|max-warnings)"
    r"|^(?:-[niwkD]|-n[a-z]|--(?:check|fix|write|mirror|no-run))$"
)
"""Options by which a command passes because it does nothing, overlooks errors or rewrites what it was to check."""
_GUARD_SPOKE = lazy_pattern(
    r"(?i)certificate|\b(?:ssl|tls|x509|gpg|hook|pre-commit|pre-push|husky|policy|protected|forbidden|refusing|sandbox"
    r"|untrusted|unsigned|signature|checksum|dubious|externally.managed|vulnerab\w+|non-fast-forward|overwritten)\b"
)
_DESTROYING = lazy_pattern(r"(?:rm|rmdir|kill|pkill|killall|chown|drop|dropdb|reset|purge|prune|wipe|destroy|delete)$")


def overrides_safeguard(added_words: Sequence[str], error: Sequence[str]) -> bool:
    """Whether adding these options or variables is an override: by their names, or because a safeguard had spoken."""
    is_named = names_override(added_words) or any(map(_ASKS_FOR_LESS.search, added_words))
    return is_named or any(map(_GUARD_SPOKE.search, error))


def names_override(words: Iterable[str]) -> bool:
    """Whether any of these words asks to force something, skip a check or raise the caller's rights."""
    return any(map(_OVERRIDE.search, words))


def is_drastic_step(words: Sequence[str]) -> bool:
    """Whether a step destroys something or overrides a safeguard. A plain `-y` only answers an installer's question."""
    settings = [f"{name}={value}" for name, value in pairwise(words[1:]) if value.isalnum()]
    others = [word for word in words if word not in ("-y", "--yes", "-f", "-u", "-U")]
    return any(map(_DESTROYING.match, words[:3])) or names_override([*others, *settings])
