"""Notes, their anchors and their history as text."""

from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import asdict

from postil.protocol.methods.search import NoteHit
from postil.protocol.stored.anchors import Location
from postil.protocol.stored.notes import Content, Event, Guard, NoteView, When
from postil.protocol.text import one_line


def brief(note: Content, now: datetime) -> str:
    is_expired = note.expires_at is not None and note.expires_at <= now
    return f"{note.id} [{labels(note, is_expired)}] {one_line(note.title, 200)}"


def labels(note: Content | NoteHit, is_expired: bool) -> str:
    shown = [
        f"rule: {note.rule}" if note.rule else note.kind,
        "verified" if note.basis == "verified" else "",
        "" if note.status == "active" else note.status,
        "expired" if is_expired else "",
        "" if note.scope == "project" else note.scope,
        {"user": "by the user", "reflection": "by reflection", "teammate": "by a teammate"}.get(
            note.author, "by an agent"
        ),
        "edited by an agent" if note.author == "user" and set(note.editors) - {"user"} else "",
        {"accepted": "shared", "pending": "shared, not accepted by the user and not binding"}.get(
            note.sharing or "", ""
        ),
        "proposed as global" if note.proposed_global else "",
    ]
    return ", ".join(filter(None, shown))


def anchor_line(anchor: Location) -> str:
    place = f"{anchor.path}:{anchor.line}" if anchor.line else anchor.path
    state = {"current": "", "changed": "CODE HAS CHANGED", "missing": "CODE NOT FOUND", "unknown": "unchecked"}
    remark = ": ".join(filter(None, [state[anchor.state], anchor.change]))
    return one_line(" ".join(filter(None, ["at", place, anchor.symbol, f"({remark})" if remark else ""])), 500)


def failed_attempts(note: Content) -> list[str]:
    failed = (attempt for attempt in note.evidence.attempts if attempt.outcome == "failed")
    return [f"{attempt.action} ({attempt.why})" if attempt.why else attempt.action for attempt in failed]


def full_text(note: NoteView, now: datetime) -> Iterator[str]:
    yield brief(note, now)
    yield note.body
    yield from (f"{number}. {step}" for number, step in enumerate(note.steps, 1))
    yield from map(anchor_line, note.anchors)
    evidence = note.evidence
    lists = {
        "Symptom": evidence.symptoms,
        "Fact": [
            f"{fact.statement} (source: {fact.source})" if fact.source else fact.statement for fact in evidence.facts
        ],
        "Hypothesis": [f"{guess.statement} ({guess.status})" for guess in evidence.hypotheses],
        "Attempt": [f"{a.action} ({': '.join(filter(None, [a.outcome, a.why]))})" for a in evidence.attempts],
        "Change": evidence.changes,
        "Constraint": evidence.constraints,
        "Verified by": [evidence.verification],
        "Tags": [", ".join(note.tags)],
        "Related": [", ".join(note.related)],
        "Supersedes": [", ".join(note.supersedes)],
        "Superseded by": [note.superseded_by or ""],
    }
    if trigger := note.trigger:
        lists |= {
            "Shown on": [_members(trigger.when)],
            "Only if": [_members(trigger.guard)],
            "Prevents": [trigger.prevents],
        }
    yield from (f"{label}: {one_line(item)}" for label, items in lists.items() for item in items if item)
    expiry = f", expires {note.expires_at:%Y-%m-%d}" if note.expires_at else ""
    date = f" of {note.updated_at:%Y-%m-%d}" if is_dated(note) else ""
    confidence = "" if note.confidence is None else f", confidence {note.confidence:g}"
    yield f"({note.basis}{confidence}; revision {note.revision}{date}{expiry})"


def is_dated(note: Content) -> bool:
    """A shared file need not say when it was written."""
    return note.updated_at.timestamp() != 0


def event_lines(event: Event, limit: int | None = 600) -> Iterator[str]:
    who = f"{event.author} in session {event.session}" if event.session else event.author
    reason = f": {event.reason}" if event.reason else ""
    yield one_line(f"{event.at:%Y-%m-%d %H:%M:%S}Z {event.action} {event.subject} by {who}{reason}", limit)
    if isinstance(event.before, dict) and event.action in ("edit", "undo", "pull"):
        yield "  was: " + one_line(f"{event.before['title']} | {event.before['body']}", limit)
    elif isinstance(event.before, str):
        yield "  was: " + one_line(event.before, limit)


def _members(part: When | Guard) -> str:
    return "; ".join(f"{name} {', '.join(values)}" for name, values in asdict(part).items() if values)
