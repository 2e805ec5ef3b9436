"""Small queries on an index that do not open it for search, which would load numpy."""

import os
from contextlib import closing, suppress
from pathlib import Path

from postil.protocol.errors import PostilError
from postil.protocol.extracted.records import Role
from postil.ranking.words import name_key
from postil.store.database import Database
from postil.store.generations import find_current
from postil.store.index.schema import ENTRY_BITS, FILE_NAME


def index_exists(folder: Path) -> bool:
    """Whether an index has been created in this folder."""
    return os.path.exists(find_current(folder / FILE_NAME))


def defining_files(folder: Path, name: str, limit: int) -> set[str]:
    """Return the paths of the code files that have the first `limit` definitions of `name`.

    Return no paths if the index cannot be read. The next search repairs it.
    """
    sql = f"""SELECT f.path FROM entries e JOIN files f ON f.id = e.id >> {ENTRY_BITS}
              WHERE e.name_key = ? AND e.name = ? AND f.role < ? ORDER BY e.standing, f.path, e.id LIMIT ?"""
    path = find_current(folder / FILE_NAME)
    with suppress(PostilError), closing(Database(path)) as database, database.reading() as connection:
        return {path for (path,) in connection.execute(sql, (name_key(name), name, int(Role.DOC), limit))}
    return set()
