"""Convert between a shared note and its Markdown file.

The file has YAML front matter, a heading, the body, and the anchors' baselines in an HTML comment.
"""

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

FORMAT = 2
"""The newest format. A file is written in the oldest that can hold its note, since teammates may not have upgraded."""

_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
# Lines of a body that would read as a conflict or as baselines. Each is written with one more backslash before it.
_NEEDS_ESCAPE = r"(?=\\*+(?:<{7}|>{7}|<!-- postil-baselines:))"
_BASELINES = re.compile(r"^<!-- postil-baselines: ([A-Za-z0-9+/=\s]*)-->[ \t]*$", re.MULTILINE)
_HEADING_UNDERLINE = re.compile(r"\A(?:=+|-{3,})[ \t]*(?:\n|\Z)")
_ID = re.compile(r"n-[a-z0-9-]{1,60}")
_LOWER_CASE_KEYS = ("kind", "rule", "status", "basis", "outcome")
_LIST_KEYS = (
    "tags", "related", "supersedes", "anchors", "ops", "writes", "intents", "commands", "paths", "not_paths", "hosts",
)  # fmt: skip
_REQUIRED_KEYS = ("statement", "action")
_MAX_TITLE_CHARS = 500
_MAX_LINE = 1 << 30
_UNDATED = datetime.fromtimestamp(0, UTC)


class _AnchorTarget(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """An anchor as the front matter names it."""

    path: str | None = None
    symbol: str | None = None


class _Version(Struct, omit_defaults=True):
    """The key that gives the format's number."""

    postil: int = 0


class _FrontMatter(_Version):
    """The keys that Postil owns, in the order in which it writes them."""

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
    anchors: Annotated[list[_AnchorTarget | str], Meta(max_length=1000)] = []
    steps: Sentences = []
    evidence: Evidence = field(default_factory=Evidence)
    trigger: Trigger | None = None
    related: Names = []
    supersedes: Names = []
    superseded_by: str | None = None


_SHARED_FIELDS = [
    name for name in _FrontMatter.__struct_fields__ if name in Note.__struct_fields__ and name != "anchors"
]


def render(note: Note, earlier: str = "") -> str:
    """Build the text of a note's file.

    It holds nothing that changes by itself, such as a count, so branches seldom touch the same line. `earlier` is the
    readable file that it replaces. The keys and comments that people added there are carried over.
    """
    front = _FrontMatter(
        postil=note.oldest_format,
        created="" if note.created_at == _UNDATED else note.created_at.date().isoformat(),
        expires=note.expires_at.isoformat() if note.expires_at else "",
        anchors=[_AnchorTarget(anchor.path, anchor.symbol) for anchor in note.anchors],
        **{name: getattr(note, name) for name in _SHARED_FIELDS},
    )
    body = re.sub(r"\r\n?", "\n", note.body.strip() if note.rule else note.body).strip("\n")
    body = re.sub(f"(?m)^{_NEEDS_ESCAPE}", r"\\", body)
    keys = _drop_empty_mappings(msgspec.to_builtins(front))
    parts = [front_matter.write(keys, earlier, _FrontMatter.__struct_fields__)]
    if not note.rule:
        parts.append(f"# {one_line(note.title)}")
    parts.append(body)
    if with_baselines := [anchor for anchor in note.anchors if anchor.baseline]:
        encoded = base64.b64encode(msgspec.msgpack.encode(with_baselines)).decode()
        parts.append(f"<!-- postil-baselines: {encoded} -->")
    return "\n\n".join(parts) + "\n"


def parse(text: str, fallback_id: str) -> Note:
    """Read a note from the text of its file. Raise `Unreadable` with what a person should correct."""
    if _CONFLICT.search(text):
        raise Unreadable("it has conflict markers")
    keys, rest = front_matter.read(text)
    try:
        keys = _normalize(keys)
        # The number comes first, since a newer format may have keys that would be refused as mistakes.
        if (version := msgspec.convert(keys, _Version, strict=False).postil) > FORMAT:
            raise Unreadable(f"it is in format {version}; upgrade Postil to read it")
        front = msgspec.convert(keys, _FrontMatter, strict=False)
        created = _parse_time(front.created) or _UNDATED
        expires = _parse_time(front.expires)
    except (msgspec.ValidationError, ValueError, OverflowError, RecursionError) as error:
        raise Unreadable(f"its front matter is wrong: {error}".replace("`$.", "`")) from None
    if not _ID.fullmatch(id := front.id.lower() or fallback_id):
        raise Unreadable("its `id` is not `n-` and then letters or digits")
    if front.kind and (front.kind == "rule") != bool(front.rule):
        raise Unreadable("a rule needs `rule: must` or `rule: never`, and no other kind has that key")
    prose, baselines = _split_baselines(rest)
    title, body = _split_title(re.sub(rf"(?m)^\\{_NEEDS_ESCAPE}", "", prose), is_rule=bool(front.rule))
    note = Note(id=id, title=title, body=body, author="teammate", created_at=created, updated_at=created)
    return replace(
        note,
        **{name: getattr(front, name) for name in _SHARED_FIELDS if name not in ("id", "kind", "priority", "trigger")},
        trigger=None if front.trigger == Trigger() else front.trigger,
        kind="rule" if front.rule else front.kind or "lesson",
        priority=min(max(front.priority, 0), 3),
        expires_at=None if front.rule else expires,
        anchors=_build_anchors(front.anchors, baselines),
    )


def _normalize(value: Any, key: str = "") -> Any:
    """Forgive what people type: capitals, an empty value, and one item where a list is meant."""
    if isinstance(value, dict):
        return {name: _normalize(item, name) for name, item in value.items() if item != "" or name in _REQUIRED_KEYS}
    if isinstance(value, list):
        return [_normalize(item) for item in value]
    if key == "steps":  # A step is a sentence, so its commas do not separate items.
        return [value]
    if key in _LIST_KEYS:
        return [item.strip() for item in value.split(",") if item.strip()]
    return value.lower() if key in _LOWER_CASE_KEYS else value


def _split_title(prose: str, *, is_rule: bool) -> tuple[str, str]:
    """Return the title and the body. The first line is the title, but a rule has no heading and is its own title."""
    first, _, rest = prose.partition("\n")
    title = first.lstrip("#").strip()
    body = _HEADING_UNDERLINE.sub("", rest).strip("\n")
    if is_rule:
        title, body = one_line(prose, 120), prose
    elif len(title) > _MAX_TITLE_CHARS:  # A paragraph with no heading, which the title cannot hold.
        body = prose
    if not title:
        raise Unreadable("it has no text after its front matter")
    return one_line(title, _MAX_TITLE_CHARS), body or title


def _split_baselines(text: str) -> tuple[str, list[Anchor]]:
    """Separate the prose from the anchors in the baselines comment. Text typed below the comment is prose too.

    Damaged baselines are dropped, since an anchor without one is still found by name.
    """
    if not (comments := list(_BASELINES.finditer(text))):
        return text.strip(), []
    comment = comments[-1]
    prose = "\n\n".join([text[: comment.start()].strip(), text[comment.end() :].strip()]).strip()
    try:
        anchors = msgspec.msgpack.decode(base64.b64decode(comment[1]), type=list[Anchor])
    except (ValueError, RecursionError, msgspec.DecodeError):
        anchors = []
    return prose, [anchor for anchor in anchors if anchor.baseline and is_valid_baseline(anchor.baseline)]


def is_valid_baseline(baseline: Baseline) -> bool:
    """Check that a baseline from outside has what anchor matching assumes: a line range in order, and body hashes."""
    fingerprints = filter(None, [baseline.fingerprint, *baseline.lookalikes])
    return 0 <= baseline.line <= baseline.end_line < _MAX_LINE and all(each.body_hashes for each in fingerprints)


def _build_anchors(targets: list[_AnchorTarget | str], with_baselines: list[Anchor]) -> list[Anchor]:
    """Make an anchor for each target in the front matter, with its baseline if the comment has one."""
    anchors = []
    for target in targets:
        path, symbol = (target, None) if isinstance(target, str) else (target.path, target.symbol)
        if path or symbol:
            unused = (a for a in with_baselines if (a.path, a.symbol) == (path, symbol) and a not in anchors)
            anchors.append(next(unused, None) or Anchor(path and _normalize_path(path), symbol))
    return anchors


def _normalize_path(typed: str) -> str:
    """Normalise a typed path and drop any `:line:column`, since nothing says which version of the file that is in."""
    return posixpath.normpath(re.sub(r"(?::\d+){1,2}$", "", typed).replace("\\", "/"))


def _parse_time(text: str) -> datetime | None:
    """Parse an ISO date or time, which is in UTC unless it says otherwise. Return None for `never` or no text."""
    if not text or text.lower() == "never":
        return None
    time = datetime.fromisoformat(text)
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def _drop_empty_mappings(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: kept for key, item in value.items() if (kept := _drop_empty_mappings(item)) != {}}
