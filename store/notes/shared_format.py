"""A shared note as a Markdown file: YAML front matter, a heading, the body, and the anchors' baselines in a comment."""

import base64
import posixpath
import re
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from postil.protocol.errors import Unreadable
from postil.protocol.stored.anchors import Anchor, Baseline
from postil.protocol.stored.notes import Basis, Evidence, Kind, Names, Note, RuleKind, Sentences, Status, Trigger
from postil.protocol.text import one_line
from postil.store.notes import front_matter

FORMAT = 1

_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
# Lines of a body that would read as a conflict or as baselines. Each is written with one more backslash before it.
_MISTAKABLE = r"(?=\\*+(?:<{7}|>{7}|<!-- postil-baselines:))"
_BASELINES = re.compile(r"^<!-- postil-baselines: ([A-Za-z0-9+/=\s]*)-->[ \t]*$", re.MULTILINE)
_ID = re.compile(r"n-[a-z0-9-]{1,60}")
_WORDS = ("kind", "rule", "status", "basis", "outcome")
_LISTS = (
    "tags",
    "steps",
    "related",
    "supersedes",
    "anchors",
    "ops",
    "writes",
    "intents",
    "paths",
    "not_paths",
    "hosts",
)
_REQUIRED = ("statement", "action")
_TITLE_CHARS = 500
_MAX_LINE = 1 << 30
_UNDATED = datetime.fromtimestamp(0, UTC)


class _Place(Struct, omit_defaults=True, forbid_unknown_fields=True):
    path: str | None = None
    symbol: str | None = None


class _Front(Struct, omit_defaults=True):
    postil: int = 0
    id: str = ""
    kind: Kind | None = None
    rule: RuleKind | None = None
    status: Status = "active"
    basis: Basis = "inferred"
    priority: int = 0
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None
    tags: Names = []
    created: str = ""
    expires: str = ""
    anchors: Annotated[list[_Place | str], Meta(max_length=1000)] = []
    steps: Sentences = []
    evidence: Evidence = field(default_factory=Evidence)
    trigger: Trigger | None = None
    related: Names = []
    supersedes: Names = []
    superseded_by: str | None = None


_SHARED_FIELDS = [name for name in _Front.__struct_fields__ if name in Note.__struct_fields__ and name != "anchors"]


def render(note: Note, earlier: str = "") -> str:
    """It holds nothing that changes by itself, such as a count, so branches seldom touch the same line.

    `earlier` is the readable file that it replaces. The keys and comments that people added there are carried over.
    """
    front = _Front(
        postil=FORMAT,
        created="" if note.created_at == _UNDATED else note.created_at.date().isoformat(),
        expires=note.expires_at.isoformat() if note.expires_at else "",
        anchors=[_Place(anchor.path, anchor.symbol) for anchor in note.anchors],
        **{name: getattr(note, name) for name in _SHARED_FIELDS},
    )
    body = re.sub(r"\r\n?", "\n", note.body.strip() if note.rule else note.body).strip("\n")
    body = re.sub(f"(?m)^{_MISTAKABLE}", r"\\", body)
    parts = [front_matter.write(_without_empties(msgspec.to_builtins(front)), earlier, _Front.__struct_fields__)]
    parts += [body] if note.rule else [f"# {one_line(note.title)}", body]
    if placed := [anchor for anchor in note.anchors if anchor.baseline]:
        parts.append(f"<!-- postil-baselines: {base64.b64encode(msgspec.msgpack.encode(placed)).decode()} -->")
    return "\n\n".join(parts) + "\n"


def parse(text: str, fallback_id: str) -> Note:
    """Raises `Unreadable`, with what a person should mend."""
    if _CONFLICT.search(text):
        raise Unreadable("it has conflict markers")
    keys, rest = front_matter.read(text)
    try:
        front = msgspec.convert(_tidied(keys), _Front, strict=False)
        created = _time(front.created) or _UNDATED
        expires = _time(front.expires)
    except (msgspec.ValidationError, ValueError, OverflowError, RecursionError) as error:
        raise Unreadable(f"its front matter is wrong: {error}".replace("`$.", "`")) from None
    if front.postil > FORMAT:
        raise Unreadable(f"it is in format {front.postil}; upgrade Postil to read it")
    if not _ID.fullmatch(id := front.id.lower() or fallback_id):
        raise Unreadable("its `id` is not `n-` and then letters or digits")
    if (front.kind == "rule") != bool(front.rule) and front.kind:
        raise Unreadable("a rule needs `rule: must` or `rule: never`, and no other kind has that key")
    prose, baselines = _split_baselines(rest)
    title, body = _title_and_body(re.sub(rf"(?m)^\\{_MISTAKABLE}", "", prose), is_rule=bool(front.rule))
    note = Note(id=id, title=title, body=body, author="teammate", created_at=created, updated_at=created)
    return replace(
        note,
        **{name: getattr(front, name) for name in _SHARED_FIELDS if name not in ("id", "kind", "priority", "trigger")},
        trigger=None if front.trigger == Trigger() else front.trigger,
        kind="rule" if front.rule else front.kind or "lesson",
        priority=min(max(front.priority, 0), 3),
        expires_at=None if front.rule else expires,
        anchors=_anchors(front.anchors, baselines),
    )


def _tidied(value: Any, key: str = "") -> Any:
    """Forgive what people type: capitals, an empty value, and one item where a list is meant."""
    if isinstance(value, dict):
        return {name: _tidied(item, name) for name, item in value.items() if item != "" or name in _REQUIRED}
    if isinstance(value, list):
        return [_tidied(item) for item in value]
    if key in _LISTS:
        return [item.strip() for item in value.split(",") if item.strip()] if key != "steps" else [value]
    return value.lower() if key in _WORDS else value


def _title_and_body(prose: str, *, is_rule: bool) -> tuple[str, str]:
    first, _, rest = prose.partition("\n")
    title, body = first.lstrip("#").strip(), re.sub(r"\A(?:=+|-{3,})[ \t]*(?:\n|\Z)", "", rest).strip("\n")
    if is_rule:
        title, body = one_line(prose, 120), prose
    elif len(title) > _TITLE_CHARS:  # A paragraph with no heading, which the title cannot hold.
        body = prose
    if not title:
        raise Unreadable("it has no text after its front matter")
    return one_line(title, _TITLE_CHARS), body or title


def _split_baselines(text: str) -> tuple[str, list[Anchor]]:
    """Without its baselines a note's anchors are still found by name. Text typed below the comment is body too."""
    if not (comments := list(_BASELINES.finditer(text))):
        return text.strip(), []
    comment = comments[-1]
    prose = "\n\n".join([text[: comment.start()].strip(), text[comment.end() :].strip()]).strip()
    try:
        anchors = msgspec.msgpack.decode(base64.b64decode(comment[1]), type=list[Anchor])
    except (ValueError, RecursionError, msgspec.DecodeError):
        anchors = []
    return prose, [anchor for anchor in anchors if anchor.baseline and is_sound(anchor.baseline)]


def is_sound(baseline: Baseline) -> bool:
    """What matching takes for granted in a baseline of our own making."""
    fingerprints = filter(None, [baseline.fingerprint, *baseline.lookalikes])
    return 0 <= baseline.line <= baseline.end_line < _MAX_LINE and all(each.body_hashes for each in fingerprints)


def _anchors(places: list[_Place | str], placed: list[Anchor]) -> list[Anchor]:
    anchors = []
    for place in (_Place(place) if isinstance(place, str) else place for place in places):
        named = (a for a in placed if (a.path, a.symbol) == (place.path, place.symbol) and a not in anchors)
        if place.path or place.symbol:
            anchors.append(next(named, None) or Anchor(place.path and _tidied_path(place.path), place.symbol))
    return anchors


def _tidied_path(typed: str) -> str:
    """A pasted citation's line and column are dropped: nothing says which version of the file they count in."""
    return posixpath.normpath(re.sub(r"(?::\d+){1,2}$", "", typed).replace("\\", "/"))


def _time(text: str) -> datetime | None:
    time = datetime.fromisoformat(text) if text and text.lower() != "never" else None
    return time and (time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC))


def _without_empties(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: kept for key, item in value.items() if (kept := _without_empties(item)) != {}}
