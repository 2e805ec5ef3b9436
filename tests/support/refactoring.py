"""Code with twins, and the playing of refactorings on it."""

LOADERS = {
    "py": 'def NAME(db, key, limit=10):\n    rows = db.execute("TABLE", key)\n    found = []\n    for row in rows:\n'
    "        if not row.deleted and len(found) < limit:\n            found.append(convert(row))\n    return found\n",
    "ts": 'export function NAME(db: Db, key: string) {\n  const rows = db.execute("TABLE", key)\n'
    "  const found = rows.filter((row) => !row.deleted).map(convert)\n  return found.slice(0, LIMIT)\n}\n",
    "go": "func NAME(db *DB, key string) []Item {\n\tfound := []Item{}\n"
    '\tfor _, row := range db.Execute("TABLE", key) {\n'
    "\t\tif !row.Deleted {\n\t\t\tfound = append(found, convert(row))\n\t\t}\n\t}\n\treturn found\n}\n",
    "rs": 'fn NAME(db: &Db, key: &str) -> Vec<Item> {\n    let rows = db.execute("TABLE", key);\n'
    "    let found = rows.iter().filter(|row| !row.deleted).map(convert);\n    found.take(LIMIT).collect()\n}\n",
    "rb": 'def NAME(db, key)\n  rows = db.execute("TABLE", key)\n'
    "  found = rows.reject(&:deleted).map { |row| convert(row) }\n  found.first(LIMIT)\nend\n",
    "java": '  List<Item> NAME(Db db, String key) {\n    var rows = db.execute("TABLE", key);\n'
    "    var found = rows.stream().filter(Row::isLive).map(Item::convert);\n"
    "    return found.limit(LIMIT).toList();\n  }\n",
}
AUDIT = "def audit(db, key, limit=10):\n    with open(LOG) as stream:\n        print(now(), whoami(), file=stream)\n"
PING = "def ping(host):\n    reply = socket.connect((host, PORT), timeout=3)\n    return reply.recv(16) == PONG\n"


def loader(name="load_user", table="users", language="py"):
    return LOADERS[language].replace("NAME", name).replace("TABLE", table)


def twin(language="py"):
    return loader("load_order", "orders", language)


def java(name, *members):
    return f"class {name} {{\n{''.join(members)}}}\n"


def lines(first, last):
    return "".join(f"setting_{number} = {number * 7919}\n" for number in range(first, last))


class Uncommitted(dict):
    pass


USER, TWIN = loader(), twin()
RENAMED = loader("fetch_user").replace("[]", "list()")
TS, GO, RS, RB, JAVA = (loader(language=language) for language in ("ts", "go", "rs", "rb", "java"))
MISSING = "missing a.py load_user"
LOSE_OLD_COMMITS = ["reflog expire --expire=now --all", "gc -q --prune=now"]


def play(scene, steps):
    """Take each step. A dict of edits is committed, unless it is `Uncommitted`, and a string is a git command."""
    for step in steps:
        if isinstance(step, str):
            scene.git(*step.split())
        else:
            scene.put(step)
            if not isinstance(step, Uncommitted):
                scene.commit()
