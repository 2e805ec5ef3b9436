"""Converting triggers that are written with the keys that other plugins used before `when` and `guard`."""

import re

from msgspec.structs import replace

from postil.protocol.extracted.effects import OPS
from postil.protocol.methods.notes import GivenTrigger
from postil.protocol.stored.notes import Trigger, When
from postil.ranking.words import is_cjk

OLDER_KEYS = ("keywords", "symbols", "actions", "paths", "scope")
_OPS_BY_OLDER_NAME = {
    "git-add": "git-commit", "npm-pack": "npm-publish", "generate-pptx": "render-doc", "render": "render-doc",
    "web-fetch": "fetch-web", "benchmark": "run-bench", "cleanup": "file-delete", "delete": "file-delete",
}  # fmt: skip
_COMMON_OPS = {"file-write", "shell-run", "query-memory", "git-commit", "git-push"}
_BROAD_GLOB = re.compile(r"(\*\*/)?(\*+(\.\w+)?|\*?[\w-]+\*(\.\w+)?)")
_MAX_INTENTS = 100


def convert_trigger(given: GivenTrigger) -> Trigger:
    """Return the trigger in its stored form. The older keys are read only if it has no `when`.

    Those keys were matched loosely, so values that would fire on nearly any step are dropped.
    """
    if given.when != When():
        return Trigger(given.when, given.guard, given.prevents)
    writes = [path for path in given.paths if not _BROAD_GLOB.fullmatch(path)]
    ops = dict.fromkeys(_OPS_BY_OLDER_NAME.get(action.lower(), action.lower()) for action in given.actions)
    words = dict.fromkeys([*given.keywords, *given.symbols])
    when = When(
        ops=[op for op in ops if op in OPS and not (writes and op in _COMMON_OPS)],
        writes=writes,
        intents=[word for word in words if _is_specific(word.strip())][:_MAX_INTENTS],
    )
    return Trigger(when, replace(given.guard, tags=given.guard.tags or given.scope), given.prevents)


def _is_specific(intent: str) -> bool:
    """Tell whether a keyword can serve as an intent: it is long enough, and is no identifier, path or glob."""
    if any(map(is_cjk, intent)):
        return len(intent) > 1
    return len(intent) >= (8 if " " in intent else 5) and not re.search(r"[_./\\*]", intent)
