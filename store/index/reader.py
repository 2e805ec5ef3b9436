"""What a search reads, all from one consistent view of the index."""

from typing import NamedTuple

import msgspec

from postil.protocol.extracted.entries import Section, Symbol
from postil.protocol.extracted.records import Role
from postil.ranking.index.files import Matches
from postil.ranking.index.packing import Integers
from postil.ranking.words import name_key
from postil.store.database import Connection
from postil.store.index.postings import Postings
from postil.store.index.schema import ENTRY_BITS

_decode_symbol = msgspec.msgpack.Decoder(Symbol).decode
_decode_section = msgspec.msgpack.Decoder(Section).decode
_FILE_COLUMNS = "f.id, f.path, f.digest, f.stamp, f.role, f.entries"
_JOIN_FILE = f"JOIN files f ON f.id = e.id >> {ENTRY_BITS}"
_SELECT_FILE = f"SELECT {_FILE_COLUMNS} FROM files f WHERE id = ?"
_SELECT_ENTRY = "SELECT packed FROM entries WHERE id = ?"


class File(NamedTuple):
    id: int
    path: str
    digest: int
    stamp: int
    role: int
    entry_count: int


class Named(NamedTuple):
    file: int
    number: int
    name: str
    qualified_name: str
    standing: int
    path: str


class Reader:
    def __init__(self, connection: Connection, postings: Postings) -> None:
        self._connection = connection
        self._postings = postings
        self.derived = postings.derived

    def matches(self, term_ids: list[int]) -> Matches:
        return self._postings.matches(self._connection, term_ids)

    def slots_of(self, files: list[int]) -> Integers:
        return self._postings.slots_of(files)

    def positions(self, files: list[int]) -> list[memoryview]:
        return self._postings.positions(self._connection, files)

    def named(self, name: str, qualified_name: str, roles: frozenset[Role], limit: int) -> list[Named]:
        """The entries whose names have these words, the closest first."""
        in_module = "e.qualified_name = :name AND instr(f.path, :module) DESC," if qualified_name else ""
        rows = self._connection.execute(
            f"""SELECT f.id, e.id & {(1 << ENTRY_BITS) - 1}, e.name, e.qualified_name, e.standing, f.path
                FROM entries e {_JOIN_FILE} WHERE e.name_key = :key AND f.role BETWEEN :first AND :last
                ORDER BY substr('.' || e.qualified_name, -length(:suffix)) = :suffix DESC, {in_module}
                         e.name = :name DESC, e.standing, f.path, e.id LIMIT :limit""",
            {
                "key": name_key(name),
                "first": int(min(roles)),
                "last": int(max(roles)),
                "suffix": f".{qualified_name or name}",
                "name": name,
                "module": qualified_name.rpartition(".")[0].rpartition(".")[2],
                "limit": limit,
            },
        )
        return list(map(Named._make, rows))

    def files(self, ids: list[int]) -> list[File]:
        known = self._postings.files
        for id in ids:
            if id not in known:
                known[id] = File._make(self._connection.execute(_SELECT_FILE, (id,)).fetchone())
        return [known[id] for id in ids]

    def files_at(self, path: str, roles: frozenset[Role], limit: int) -> list[File]:
        """The file at this path, then those whose paths end with it."""
        rows = self._connection.execute(
            f"""SELECT {_FILE_COLUMNS} FROM files f
                WHERE substr('/' || path, -length(:suffix)) = :suffix AND role BETWEEN :first AND :last
                ORDER BY path != :path, role, length(path), path LIMIT :limit""",
            {"path": path, "suffix": f"/{path}", "first": int(min(roles)), "last": int(max(roles)), "limit": limit},
        )
        return list(map(File._make, rows))

    def file_at(self, path: str) -> File | None:
        sql = f"SELECT {_FILE_COLUMNS} FROM files f WHERE path = ? AND role NOT NULL"
        row = self._connection.execute(sql, (path,)).fetchone()
        return File._make(row) if row else None

    def documents_version(self) -> object:
        """It changes whenever a document does, since no file's id is used twice."""
        if "documents" not in self.derived:
            sql = "SELECT count(*), max(id) FROM files WHERE role >= ?"
            self.derived["documents"] = self._connection.execute(sql, (int(Role.DOC),)).fetchone()
        return self.derived["documents"]

    def entries(self, file: File) -> list[Symbol | Section]:
        return [self.entry(file, number) for number in range(file.entry_count)]

    def entry(self, file: File, number: int) -> Symbol | Section:
        (packed,) = self._connection.execute(_SELECT_ENTRY, (file.id << ENTRY_BITS | number,)).fetchone()
        return _decode_section(packed) if file.role >= Role.DOC else _decode_symbol(packed)

    def definitions(self, name: str, limit: int) -> list[tuple[File, Symbol]]:
        """The symbols of exactly this name, those that people most likely mean first."""
        rows = self._connection.execute(
            f"""SELECT {_FILE_COLUMNS}, e.packed FROM entries e {_JOIN_FILE}
                WHERE e.name_key = ? AND e.name = ? AND f.role < ? ORDER BY e.standing, f.path, e.id LIMIT ?""",
            (name_key(name), name, int(Role.DOC), limit),
        )
        return [(File._make(row[:-1]), _decode_symbol(row[-1])) for row in rows]

    def files_with_names_like(self, letters: str, limit: int) -> list[str]:
        """Those with a symbol whose qualified name holds these letters in order, the closest first."""
        pattern = "%" + "".join(f"\\{letter}%" if letter in "%_\\" else f"{letter}%" for letter in letters)
        rows = self._connection.execute(
            f"""SELECT f.path FROM entries e {_JOIN_FILE} WHERE e.qualified_name LIKE ? ESCAPE '\\' AND f.role < ?
                ORDER BY instr(lower(e.name), ?) = 0, length(e.name), e.standing, f.path LIMIT ?""",
            (pattern, int(Role.DOC), letters.lower(), limit),
        )
        return list(dict.fromkeys(path for (path,) in rows))

    def is_mentioned(self, name: str) -> bool:
        return bool(self._connection.execute("SELECT 1 FROM mentions WHERE name = ? LIMIT 1", (name,)).fetchone())

    def mentioning(self, name: str, limit: int) -> list[tuple[File, Section]]:
        """The sections that mention this name, those that have it in their heading first."""
        rows = self._connection.execute(
            f"""SELECT {_FILE_COLUMNS}, e.packed FROM mentions m JOIN entries e ON e.id = m.entry {_JOIN_FILE}
                WHERE m.name = :name ORDER BY f.role, instr(e.name, :name) = 0, f.path, e.id LIMIT :limit""",
            {"name": name, "limit": limit},
        )
        return [(File._make(row[:-1]), _decode_section(row[-1])) for row in rows]
