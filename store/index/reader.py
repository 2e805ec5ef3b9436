"""The queries that a search makes, all against one consistent view of the index."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import msgspec

from postil.protocol.extracted.entries import Section, Symbol
from postil.protocol.extracted.records import DOCUMENT_ROLES, PRODUCTION_ROLES, Role, StoredText
from postil.ranking.index.files import Holder, Matches
from postil.ranking.index.packing import Integers
from postil.ranking.words import name_key
from postil.store.database import Connection
from postil.store.index.postings import Postings
from postil.store.index.schema import ENTRY_BITS, IS_CODE, IS_DOCUMENT, IS_SEARCHED, IS_UNDER, role_condition

_decode_symbol = msgspec.msgpack.Decoder(Symbol).decode
_decode_section = msgspec.msgpack.Decoder(Section).decode
_FILE_COLUMNS = "f.id, f.path, f.digest, f.stamp, f.role, f.entries, f.has_text"
_JOIN_FILE = f"JOIN files f ON f.id = e.id >> {ENTRY_BITS}"
_IS_PRODUCTION = role_condition(PRODUCTION_ROLES)
_SELECT_FILE = f"SELECT {_FILE_COLUMNS} FROM files f WHERE id = ?"
_SELECT_ENTRY = "SELECT packed FROM entries WHERE id = ?"
_SELECT_CHOSEN_ENTRIES = "SELECT e.id, e.packed FROM json_each(?) CROSS JOIN entries e ON e.id = value"
_SELECT_ENTRIES = f"SELECT packed FROM entries WHERE id >= :file << {ENTRY_BITS} AND id < :file + 1 << {ENTRY_BITS}"


class File(NamedTuple):
    """One version of an indexed file."""

    id: int
    path: str
    digest: int
    stamp: int
    role: int
    entry_count: int
    has_text: bool
    """Whether its lines are to be taken from `Reader.stored_text`, and not from the disk."""

    @property
    def is_document(self) -> bool:
        """Whether its entries are sections, and not symbols."""
        return self.role in DOCUMENT_ROLES


class NamedEntry(NamedTuple):
    """An entry that was found by its name. `number` is its position among the file's entries."""

    file: int
    number: int
    name: str
    qualified_name: str
    name_rank: int
    """As in `EntryRow`."""
    path: str


class Reader:
    """Queries the index within one read transaction."""

    def __init__(self, connection: Connection, postings: Postings) -> None:
        self._connection = connection
        self._postings = postings
        self.derived = postings.derived
        """A cache for what callers compute from the index. It is emptied whenever the index changes."""

    def matches(self, term_ids: list[int], within: Sequence[str] = ()) -> Matches:
        """Fetch the postings of these terms. With `within`, only those in these files and folders.

        How rare each term is still comes from the whole project.
        """
        matches = self._postings.matches(self._connection, term_ids)
        return matches.only_in(self.slots_of(self._ids_within(within))) if within else matches

    def holders_of(self, term_id: int) -> list[Holder]:
        """List the files that hold a term. For one rare term this is quicker than `matches`."""
        return self._postings.holders_of(self._connection, term_id)

    def count_holders(self, term_id: int) -> int:
        """Count the files that hold a term. Old versions of a file may be counted too."""
        return self._postings.count_holders(self._connection, term_id)

    def slots_of(self, files: list[int]) -> Integers:
        """Return the position of each of these files in `Matches.traits`."""
        return self._postings.slots_of(files)

    def positions(self, files: list[int]) -> list[memoryview]:
        """Fetch each file's packed term positions."""
        return self._postings.positions(self._connection, files)

    def find_by_name(
        self, name: str, qualified_name: str, roles: frozenset[Role], limit: int, within: Sequence[str] = ()
    ) -> list[NamedEntry]:
        """Find the entries whose names consist of the same words as `name`, the closest first."""
        in_module = "e.qualified_name = :name AND instr(f.path, :module) DESC," if qualified_name else ""
        rows = self._connection.execute(
            f"""SELECT f.id, e.id & {(1 << ENTRY_BITS) - 1}, e.name, e.qualified_name, e.standing, f.path
                FROM entries e {_JOIN_FILE} WHERE e.name_key = :key AND {role_condition(roles)}
                {self._and_within(within)}
                ORDER BY substr('.' || e.qualified_name, -length(:suffix)) = :suffix DESC, {in_module}
                         e.name = :name DESC, e.standing, f.path, e.id LIMIT :limit""",
            {
                "key": name_key(name),
                "suffix": f".{qualified_name or name}",
                "name": name,
                "module": qualified_name.rpartition(".")[0].rpartition(".")[2],
                "limit": limit,
            },
        )
        return list(map(NamedEntry._make, rows))

    def symbols_named(self, name: str, limit: int) -> list[NamedEntry]:
        """Find the project's own symbols of this name, in any letter case. If there are over `limit`, return none."""
        rows = self._connection.execute(
            f"""SELECT f.id, e.id & {(1 << ENTRY_BITS) - 1}, e.name, e.qualified_name, e.standing, f.path
                FROM entries e {_JOIN_FILE} WHERE e.name_key = ? AND e.name = ? COLLATE NOCASE AND {_IS_PRODUCTION}
                LIMIT ?""",
            (name_key(name), name, limit + 1),
        ).fetchall()
        return list(map(NamedEntry._make, rows)) if len(rows) <= limit else []

    def files(self, ids: list[int]) -> list[File]:
        """Fetch the files that have these ids."""
        cached = self._postings.files
        for id in ids:
            if id not in cached:
                cached[id] = File._make(self._connection.execute(_SELECT_FILE, (id,)).fetchone())
        return [cached[id] for id in ids]

    def files_at(self, path: str, roles: frozenset[Role], limit: int, within: Sequence[str] = ()) -> list[File]:
        """Find the file at this path, then those whose paths end with it."""
        rows = self._connection.execute(
            f"""SELECT {_FILE_COLUMNS} FROM files f
                WHERE substr('/' || path, -length(:suffix)) = :suffix AND {role_condition(roles)}
                {self._and_within(within)}
                ORDER BY path != :path, role, length(path), path LIMIT :limit""",
            {"path": path, "suffix": f"/{path}", "limit": limit},
        )
        return list(map(File._make, rows))

    def file_at(self, path: str) -> File | None:
        """Find the file at exactly this path. Return None if it is not indexed."""
        sql = f"SELECT {_FILE_COLUMNS} FROM files f WHERE path = ? AND {IS_SEARCHED}"
        row = self._connection.execute(sql, (path,)).fetchone()
        return File._make(row) if row else None

    def code_files(self) -> list[File]:
        """List every file whose entries are symbols."""
        return list(map(File._make, self._connection.execute(f"SELECT {_FILE_COLUMNS} FROM files f WHERE {IS_CODE}")))

    def places_of(self, name: str) -> list[tuple[str, int]]:
        """List the entries of exactly this name, each as its qualified name and its file's id."""
        sql = f"SELECT qualified_name, id >> {ENTRY_BITS} FROM entries WHERE name_key = ? AND name = ?"
        return self._connection.execute(sql, (name_key(name), name)).fetchall()

    def stored_text(self, file: File) -> StoredText:
        """Fetch the text of a file that `has_text`."""
        (packed,) = self._connection.execute("SELECT packed FROM texts WHERE file = ?", (file.id,)).fetchone()
        return msgspec.msgpack.decode(packed, type=StoredText)

    def legacy_encoding(self, file: File) -> str | None:
        """Return the encoding that a file was read in, unless that is a UTF or ASCII."""
        sql = "SELECT legacy_encoding FROM files WHERE id = ?"
        encoding: str | None = self._connection.execute(sql, (file.id,)).fetchone()[0]
        return encoding

    def unread_files(self, but_for: tuple[str, ...]) -> dict[str, str]:
        """Return why each file is not searched, or not all of it, except for those with these reasons."""
        marks = ", ".join("?" * len(but_for))
        sql = f"SELECT path, problem FROM files WHERE problem NOT NULL AND problem NOT IN ({marks})"
        return dict(self._connection.execute(sql, but_for))

    def unread_files_at(self, path: str, limit: int) -> dict[str, str]:
        """Return why the file at this path is not searched, and the same of those whose paths end with it."""
        sql = """SELECT path, problem FROM files
                 WHERE problem NOT NULL AND substr('/' || path, -length(:suffix)) = :suffix LIMIT :limit"""
        return dict(self._connection.execute(sql, {"suffix": f"/{path}", "limit": limit}))

    def documents_version(self) -> object:
        """Return a value that changes whenever a document does. It relies on no file id being used twice."""
        if "documents" not in self.derived:
            sql = f"SELECT count(*), max(id) FROM files WHERE {IS_DOCUMENT}"
            self.derived["documents"] = self._connection.execute(sql).fetchone()
        return self.derived["documents"]

    def entries(self, file: File) -> list[Symbol | Section]:
        """Fetch all of a file's symbols or sections, in order."""
        rows = self._connection.execute(_SELECT_ENTRIES, {"file": file.id})
        decode = _decode_section if file.is_document else _decode_symbol
        return [decode(packed) for (packed,) in rows]

    def entry(self, file: File, number: int) -> Symbol | Section:
        """Fetch one of a file's symbols or sections, by its position."""
        (packed,) = self._connection.execute(_SELECT_ENTRY, (file.id << ENTRY_BITS | number,)).fetchone()
        return _decode_section(packed) if file.is_document else _decode_symbol(packed)

    def entries_at(self, places: Sequence[tuple[File, int]]) -> list[Symbol | Section]:
        """Fetch several entries at once, each given as its file and its position."""
        ids = [file.id << ENTRY_BITS | number for file, number in places]
        packed = dict(self._connection.execute(_SELECT_CHOSEN_ENTRIES, (str(ids),)))
        return [
            (_decode_section if file.is_document else _decode_symbol)(packed[id])
            for (file, _), id in zip(places, ids, strict=True)
        ]

    def definitions(self, name: str, limit: int) -> list[tuple[File, Symbol]]:
        """Find the symbols of exactly this name, with those that people most likely mean first."""
        rows = self._connection.execute(
            f"""SELECT {_FILE_COLUMNS}, e.packed FROM entries e {_JOIN_FILE}
                WHERE e.name_key = ? AND e.name = ? AND {IS_CODE} ORDER BY e.standing, f.path, e.id LIMIT ?""",
            (name_key(name), name, limit),
        )
        return [(File._make(row[:-1]), _decode_symbol(row[-1])) for row in rows]

    def definitions_under(self, folder: str, roles: frozenset[Role], limit: int) -> list[tuple[int, Symbol]]:
        """Fetch the symbols in a folder, each with its file's id. The files nearest the top come first."""
        files = self._connection.execute(
            f"""SELECT id FROM files WHERE {IS_UNDER} AND entries AND {role_condition(roles)}
                ORDER BY length(path) - length(replace(path, '/', '')), path""",
            {"folder": folder},
        ).fetchall()
        execute = self._connection.execute
        rows = ((id, packed) for (id,) in files for (packed,) in execute(_SELECT_ENTRIES, {"file": id}).fetchall())
        return [(id, _decode_symbol(packed)) for id, packed in islice(rows, limit)]

    def files_with_names_like(self, letters: str, limit: int) -> list[str]:
        """Find the files with a symbol whose qualified name has these letters in order, the closest first."""
        pattern = "%" + "".join(f"\\{letter}%" if letter in "%_\\" else f"{letter}%" for letter in letters)
        rows = self._connection.execute(
            f"""SELECT f.path FROM entries e {_JOIN_FILE} WHERE e.qualified_name LIKE ? ESCAPE '\\' AND {IS_CODE}
                ORDER BY instr(lower(e.name), ?) = 0, length(e.name), e.standing, f.path LIMIT ?""",
            (pattern, letters.lower(), limit),
        )
        return list(dict.fromkeys(path for (path,) in rows))

    def names_like(self, start: str, end: str, words: list[str], limit: int) -> list[str]:
        """Find the symbols' names that have this start, this end or any of these words, in any letter case."""
        patterns = [f"{start}%", f"%{end}", *(f"%{word}%" for word in words)]
        conditions = " OR ".join(["name LIKE ?"] * len(patterns))
        sql = f"SELECT DISTINCT name FROM entries WHERE qualified_name != '' AND ({conditions}) LIMIT ?"
        return [name for (name,) in self._connection.execute(sql, (*patterns, limit))]

    def is_mentioned(self, name: str) -> bool:
        """Tell whether any document mentions this name."""
        return bool(self._connection.execute("SELECT 1 FROM mentions WHERE name = ? LIMIT 1", (name,)).fetchone())

    def sections_mentioning(self, name: str, limit: int) -> Iterator[tuple[File, Section]]:
        """Yield the sections that mention this name, with those that have it in their heading first.

        Each is fetched when its turn comes, since sections are large and the first few are often enough.
        """
        rows = self._connection.execute(
            f"""SELECT f.id, e.id FROM mentions m JOIN entries e ON e.id = m.entry {_JOIN_FILE}
                WHERE m.name = :name ORDER BY f.role, instr(e.name, :name) = 0, f.path, e.id LIMIT :limit""",
            {"name": name, "limit": limit},
        ).fetchall()
        for file, entry in rows:
            yield (
                self.files([file])[0],
                _decode_section(self._connection.execute(_SELECT_ENTRY, (entry,)).fetchone()[0]),
            )

    def _ids_within(self, paths: Sequence[str]) -> list[int]:
        """Return the ids of the searched files that are, or lie in, any of these paths."""
        sql = f"SELECT id FROM files WHERE {IS_UNDER} AND {IS_SEARCHED}"
        return [id for path in paths for (id,) in self._connection.execute(sql, {"folder": path})]

    def _and_within(self, paths: Sequence[str]) -> str:
        """Build the SQL that keeps only the files `f` within these paths, which is empty if there are none."""
        return f"AND +f.id IN ({','.join(map(str, self._ids_within(paths)))})" if paths else ""
