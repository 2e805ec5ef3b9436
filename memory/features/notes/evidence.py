"""Applying an edit to a note's evidence, so that saying one more thing does not drop what was known."""

from typing import Any

import msgspec
from msgspec import UNSET
from msgspec.structs import asdict

from postil.protocol.errors import OverLimit
from postil.protocol.methods.notes import EvidenceEdit
from postil.protocol.stored.notes import Attempt, Evidence, Fact, Hypothesis


def replace_evidence(old: Evidence, edit: EvidenceEdit) -> Evidence:
    """Replace the parts that the edit names, and keep the others. An edit that names none clears them all."""
    given = {name: value for name, value in asdict(edit).items() if value is not UNSET}
    return msgspec.structs.replace(old, **given) if given else Evidence()


def extend_evidence(old: Evidence, edit: EvidenceEdit) -> Evidence:
    """Add the edit's items to the lists, and take its verification if it has one."""
    parts = asdict(old)
    for name, value in asdict(edit).items():
        if value:
            parts[name] = _extend_list(parts[name], value) if isinstance(value, list) else value
    try:
        return msgspec.convert(msgspec.to_builtins(parts), Evidence)
    except msgspec.ValidationError as error:
        raise OverLimit(f"The note has no room for more evidence: {error}. Save a new note.") from None


def _extend_list(old: list[Any], new: list[Any]) -> list[Any]:
    """Append the new items. A hypothesis that is stated again takes its new status, where it stands."""
    restated = {item.statement: item for item in new if isinstance(item, Hypothesis)}
    items = [restated.get(item.statement, item) for item in old] if restated else list(old)
    for item in new:
        if item not in items and item not in map(_without_remark, items):
            items.append(item)
    return items


def _without_remark(item: object) -> object:
    """Return an attempt without its reason, or a fact without its source, as a caller may repeat it."""
    if isinstance(item, Attempt):
        return Attempt(item.action, item.outcome)
    return Fact(item.statement) if isinstance(item, Fact) else item
