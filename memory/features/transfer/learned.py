"""The pitfalls, session records and dismissals that an import reads, and the checks that each must pass."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TypeVar

import msgspec

from postil.protocol.errors import OverLimit
from postil.protocol.secrets import redact
from postil.protocol.stored.pitfalls import Pitfall
from postil.protocol.stored.session_records import SessionRecord, record_id

_MAX_ITEM_BYTES = 200_000
_MAX_TEXT_CHARS = 10_000
_MAX_DISMISSALS = 100_000
_CLOCK_SKEW = timedelta(days=1)
_ID = re.compile(r"[ps]-[0-9a-f]{8,16}")

T = TypeVar("T", Pitfall, SessionRecord)


@dataclass
class LearnedBatch:
    """The learned items of an import. Each `add_` method raises if its row is bad, and masks credentials in it."""

    pitfalls: dict[str, Pitfall] = field(default_factory=dict)
    records: dict[str, SessionRecord] = field(default_factory=dict)
    dismissed: set[str] = field(default_factory=set)

    def add_pitfall(self, row: object, now: datetime) -> None:
        """Add a pitfall."""
        pitfall = _convert(row, Pitfall)
        remedy = pitfall.remedy
        if not (_ID.fullmatch(pitfall.id) and pitfall.id.startswith("p-")):
            raise ValueError("its id is not that of a pitfall")
        if not (pitfall.sightings and remedy.command and (remedy.added or remedy.kind == "option")):
            raise ValueError("it lacks a sighting, a command or a remedy")
        if not 1 <= pitfall.session_count <= 1_000_000:
            raise ValueError("its `session_count` is out of range")
        _check_times(now, pitfall.seen_at, *(sighting.at for sighting in pitfall.sightings))
        self.pitfalls.setdefault(pitfall.id, pitfall)

    def add_record(self, row: object, now: datetime) -> None:
        """Add a session record."""
        record = _convert(row, SessionRecord)
        if record.id != record_id(record.session):
            raise ValueError("its id is not that of its session")
        for file in record.files:
            if re.search(r"^$|^[/\\]|^[A-Za-z]:[/\\]|(?:^|[/\\])\.\.(?:$|[/\\])|\x00", file.path):
                raise ValueError("it names a file outside the project")
        _check_times(now, record.started_at, record.updated_at, record.worked_at or now)
        self.records.setdefault(record.id, record)

    def add_dismissal(self, row: object) -> None:
        """Add the id of an item that is never to be learned."""
        if not (isinstance(row, str) and _ID.fullmatch(row)):
            raise ValueError("it is not the id of a pitfall or a session record")
        if len(self.dismissed) >= _MAX_DISMISSALS:
            raise OverLimit(f"an import takes at most {_MAX_DISMISSALS:,} dismissals")
        self.dismissed.add(row)


def _convert(row: object, kind: type[T]) -> T:
    if len(msgspec.json.encode(row)) > _MAX_ITEM_BYTES:
        raise OverLimit(f"it is over {_MAX_ITEM_BYTES:,} bytes")
    return msgspec.convert(_mask(row), kind)


def _mask(value: object) -> object:
    """Mask the credentials in every text of a JSON value, and refuse a text that is too long."""
    if isinstance(value, str):
        if len(value) > _MAX_TEXT_CHARS:
            raise OverLimit(f"a text in it is longer than {_MAX_TEXT_CHARS:,} characters")
        return redact(value)
    if isinstance(value, Mapping):
        return {_mask(key): _mask(item) for key, item in value.items()}
    return [_mask(item) for item in value] if isinstance(value, list) else value


def _check_times(now: datetime, *times: datetime) -> None:
    """Refuse a time with no zone, and one in the future, with which an item would never expire."""
    if any(time.tzinfo is None for time in times):
        raise ValueError("a time in it has no zone")
    if max(times) > now + _CLOCK_SKEW:
        raise ValueError("a time in it is in the future")
