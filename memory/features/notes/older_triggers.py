"""Triggers written with the keys that other plugins used before `when` and `guard`."""

import re

from msgspec.structs import replace

from postil.protocol.extracted.effects import OPS
from postil.protocol.methods.notes import GivenTrigger
from postil.protocol.stored.notes import Trigger, When
from postil.ranking.words import is_cjk

OLDER_KEYS = ("keywords", "symbols", "actions", "paths", "scope")
_RENAMED = {
    "git-add": "git-commit", "npm-pack": "npm-publish", "generate-pptx": "render-doc", "render": "render-doc",
    "web-fetch": "fetch-web", "benchmark": "run-bench", "cleanup": "file-delete", "delete": "file-delete",
}  # fmt: skip
_EVERYDAY_OPS = {"file-write", "shell-run", "query-memory", "git-commit", "git-push"}
_VAGUE_GLOB = re.compile(r"(\*\*/)?(\*+(\.\w+)?|\*?[\w-]+\*(\.\w+)?)")


def converted(given: GivenTrigger) -> Trigger:
    """Those keys were matched loosely, so members that would fire on nearly any step are dropped."""
    if given.when != When():
        return Trigger(given.when, given.guard, given.prevents)
    writes = [path for path in given.paths if not _VAGUE_GLOB.fullmatch(path)]
    ops = dict.fromkeys(_RENAMED.get(action.lower(), action.lower()) for action in given.actions)
    when = When(
        ops=[op for op in ops if op in OPS and not (writes and op in _EVERYDAY_OPS)],
        writes=writes,
        intents=[word for word in dict.fromkeys([*given.keywords, *given.symbols]) if _is_telling(word.strip())][:100],
    )
    return Trigger(when, replace(given.guard, tags=given.guard.tags or given.scope), given.prevents)


def _is_telling(intent: str) -> bool:
    if any(map(is_cjk, intent)):
        return len(intent) > 1
    return len(intent) >= (8 if " " in intent else 5) and not re.search(r"[_./\\*]", intent)
