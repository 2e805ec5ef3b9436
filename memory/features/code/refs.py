"""Telling what a `ref` may mean: a folder, a file, lines of a file, or a name in a file or anywhere."""

from typing import NamedTuple

from postil.memory.request import Request
from postil.memory.workspace.roots import project_path
from postil.protocol.errors import BadParams
from postil.protocol.patterns import lazy_pattern

_LINES = lazy_pattern(
    r"(?s)(.+?)(?::|#L| page | paragraph )(\d{1,9})(?:[:C]\d+)?(?:[-–]L?(\d{1,9})(?:[:C]\d+)?)?(?::?\s.*|:)?"
)
"""A citation in any usual form. What follows it is ignored, so that a hit's whole line can be pasted."""
_TWO_PLACES = lazy_pattern(r"\S+:\d[\d-]*,? +\S+\.\w+:\d")
_NAME_IN_PATH = lazy_pattern(r"::|[:#]|\s+")
_FILE_NAME = lazy_pattern(r"[^\s(]*(/[^\s(]*|\.[a-z][a-z0-9]{0,9})")


class Ref(NamedTuple):
    """One meaning of a `ref`. Without a path, the name may be anywhere."""

    path: str | None
    """Relative to the root. If nothing is there, it may be the end of a path."""
    name: str | None = None
    lines: tuple[int, int] | None = None


def parse_ref(request: Request, text: str) -> list[Ref]:
    """Return what a `ref` may mean, the most likely first. Raise `OutsideProject` for a path that leads outside."""
    text = text.strip().strip("`").strip()
    if not text:
        raise BadParams('`ref` is blank. Give a name, path:line, a file, or "." for a map of the project.')
    work_tree = request.work_tree

    def to_path(typed: str) -> str:
        return work_tree.speller.spell(project_path(request.root, typed))

    if work_tree.exists(whole := to_path(text)):
        return [Ref(whole), Ref(None, text)] if text.isidentifier() else [Ref(whole)]
    if _TWO_PLACES.match(text[:500]):
        raise BadParams("`ref` names two places. Give one at a time.")
    if cited := _LINES.fullmatch(text):
        first, last = sorted((int(cited[2]), int(cited[3] or cited[2])))
        return [Ref(to_path(cited[1]), lines=(first, last))]
    splits = [(text[: found.start()], text[found.end() :].strip()) for found in _NAME_IN_PATH.finditer(text, 1, 500)]
    for head, name in splits:
        if name and work_tree.exists(path := to_path(head)):
            return [Ref(path, name), Ref(None, text)] if head.isidentifier() else [Ref(path, name)]
    refs = [Ref(whole)] if text.startswith((".", "/")) and not splits else [Ref(None, text), Ref(whole)]
    return refs + [Ref(to_path(head), name) for head, name in splits[:1] if name and _FILE_NAME.fullmatch(head)]
