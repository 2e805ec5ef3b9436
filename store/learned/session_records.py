"""Reading and writing a project's session records."""

from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from typing import Any

import msgspec

from postil.protocol.stored.session_records import SessionRecord
from postil.ranking.words import text_terms
from postil.store.cache_db import CacheDatabase
from postil.store.database import Connection

MAX_RECORDS = 2000
_ASKED, _DONE, _ANSWERED, _PATHS = range(4)
"""The fields of `session_terms`. The last holds whole paths, of the files in which symbols were changed."""
_FIELD_WEIGHTS = {_ASKED: 1.0, _DONE: 0.9, _ANSWERED: 0.8}
_decode = msgspec.json.Decoder(SessionRecord).decode


class SessionRecordStore:
    """One project's session records. Those last updated before `since` have expired, and the next write drops them."""

    def __init__(self, database: CacheDatabase) -> None:
        self._database = database

    def find(self, since: datetime, limit: int = MAX_RECORDS, offset: int = 0) -> list[SessionRecord]:
        """Return the records, the one last updated first."""
        return self._select(since, "ORDER BY updated_at DESC LIMIT ? OFFSET ?", limit, offset)

    def get(self, id: str, since: datetime) -> SessionRecord | None:
        """Return the record with this id, if there is one."""
        return next(iter(self._select(since, "AND id = ?", id)), None)

    def count(self, since: datetime) -> int:
        """Return how many records there are."""
        return int(self._query("SELECT count(*) FROM session_records WHERE updated_at >= ?", since.timestamp())[0][0])

    def find_on_branch(self, branch: str | None, since: datetime, limit: int) -> list[SessionRecord]:
        """Return the latest records of a branch."""
        return self._select(since, "AND branch IS ? ORDER BY updated_at DESC LIMIT ?", branch, limit)

    def find_off_branch(self, branch: str | None, since: datetime, limit: int) -> list[SessionRecord]:
        """Return the latest records of the other branches."""
        return self._select(since, "AND branch IS NOT ? ORDER BY updated_at DESC LIMIT ?", branch, limit)

    def find_with_symbols_in(self, path: str, since: datetime, limit: int) -> list[SessionRecord]:
        """Return the latest records of the sessions that changed symbols in a file."""
        numbers = "SELECT record FROM session_terms WHERE term = ? AND field = ?"
        return self._select(since, f"AND number IN ({numbers}) ORDER BY +updated_at DESC LIMIT ?", path, _PATHS, limit)

    def find_with_all(self, terms: list[str], since: datetime, limit: int) -> list[SessionRecord]:
        """Return the latest records that hold every one of some terms. There must be at least one."""
        numbers = " INTERSECT ".join(["SELECT record FROM session_terms WHERE term = ?"] * len(terms))
        return self._select(since, f"AND number IN ({numbers}) ORDER BY +updated_at DESC LIMIT ?", *terms, limit)

    def count_asked_with(self, terms: Iterable[str], most: int) -> dict[str, int]:
        """Return for each term how many records' requests hold it, counting no further than `most`."""
        holders = "SELECT 1 FROM session_terms WHERE term = value AND field = ? LIMIT ?"
        sql = f"SELECT value, (SELECT count(*) FROM ({holders})) FROM json_each(?)"
        return dict(self._query(sql, _ASKED, most, _encode(list(terms))))

    def find_asked_with(self, terms: list[str]) -> list[tuple[str, str]]:
        """Return (term, id) for each record whose requests hold one of the terms."""
        sql = """SELECT term, id FROM session_terms CROSS JOIN session_records ON number = record
            WHERE term IN (SELECT value FROM json_each(?)) AND field = ?"""
        return self._query(sql, _encode(terms), _ASKED)

    def weigh_terms(self, terms: list[str], since: datetime) -> dict[str, dict[str, float]]:
        """Return by id, for every record, the weight of each of the terms that it holds. The latest comes first."""
        sql = "SELECT number, id FROM session_records WHERE updated_at >= ? ORDER BY updated_at DESC"
        ids = dict(self._query(sql, since.timestamp()))
        weights: dict[str, dict[str, float]] = {id: {} for id in ids.values()}
        sql = """SELECT term, record, min(field) FROM session_terms
            WHERE term IN (SELECT value FROM json_each(?)) AND field != ? GROUP BY term, record"""
        for term, number, field in self._query(sql, _encode(terms), _PATHS):
            if number in ids:
                weights[ids[number]][term] = _FIELD_WEIGHTS[field]
        return weights

    def put(self, record: SessionRecord, since: datetime) -> None:
        """Store a record in place of any with its id, unless that was dismissed."""
        self.change(record.id, since, lambda _: record)

    def change(self, id: str, since: datetime, update: Callable[[SessionRecord | None], SessionRecord | None]) -> None:
        """Store what `update` makes of a record, or of None if it is new. Nothing is stored for a dismissed one."""

        def write(connection: Connection) -> None:
            connection.execute("DELETE FROM session_records WHERE updated_at < ?", (since.timestamp(),))
            if connection.execute("SELECT 1 FROM dismissed WHERE id = ?", (id,)).fetchone():
                return
            row = connection.execute("SELECT data FROM session_records WHERE id = ?", (id,)).fetchone()
            before = _decode(row[0]) if row else None
            if record := update(before):
                _write_record(connection, record, before)
                if before is None:
                    _drop_surplus(connection)

        self._database.write(write)

    def add_missing(self, records: Collection[SessionRecord], since: datetime) -> None:
        """Store in one transaction those of the records that are neither here nor dismissed."""

        def write(connection: Connection) -> None:
            connection.execute("DELETE FROM session_records WHERE updated_at < ?", (since.timestamp(),))
            sql = "SELECT id FROM session_records UNION SELECT id FROM dismissed"
            taken = {id for (id,) in connection.execute(sql)}
            for record in records:
                if record.id not in taken:
                    _write_record(connection, record, None)
            _drop_surplus(connection)

        self._database.write(write)

    def _select(self, since: datetime, clauses: str, *values: object) -> list[SessionRecord]:
        if not self._database.path.exists():
            return []
        sql = f"SELECT data FROM session_records WHERE updated_at >= ? {clauses}"
        rows = (since.timestamp(), *values)
        return self._database.read(lambda connection: [_decode(data) for (data,) in connection.execute(sql, rows)])

    def _query(self, sql: str, *values: object) -> list[Any]:
        return self._database.read(lambda connection: list(connection.execute(sql, values)))


def _write_record(connection: Connection, record: SessionRecord, before: SessionRecord | None) -> None:
    """Write a record, and the terms of the fields that differ from `before`."""
    sql = """INSERT INTO session_records VALUES (NULL, ?1, ?2, ?3, ?4)
        ON CONFLICT (id) DO UPDATE SET updated_at = ?2, branch = ?3, data = ?4"""
    connection.execute(sql, (record.id, record.updated_at.timestamp(), record.branch, _encode(record)))
    (number,) = connection.execute("SELECT number FROM session_records WHERE id = ?", (record.id,)).fetchone()
    old_fields = _list_fields(before) if before else {}
    for field, texts in _list_fields(record).items():
        if texts != old_fields.get(field):
            terms = texts if field == _PATHS else set(text_terms("\n".join(texts)))
            connection.execute("DELETE FROM session_terms WHERE record = ? AND field = ?", (number, field))
            sql = "INSERT INTO session_terms SELECT value, ?, ? FROM json_each(?)"
            connection.execute(sql, (field, number, _encode(terms)))


def _drop_surplus(connection: Connection) -> None:
    surplus = "SELECT number FROM session_records ORDER BY updated_at DESC LIMIT -1 OFFSET ?"
    connection.execute(f"DELETE FROM session_records WHERE number IN ({surplus})", (MAX_RECORDS,))


def _list_fields(record: SessionRecord) -> dict[int, set[str]]:
    names = {name for file in record.files for name in (file.path, *file.symbols)}
    return {
        _ASKED: set(record.requests),
        _DONE: {record.branch or "", *names, *(commit.subject for commit in record.commits)},
        _ANSWERED: {record.answer},
        _PATHS: {file.path for file in record.files if file.symbols},
    }


def _encode(value: object) -> str:
    return msgspec.json.encode(value).decode()
