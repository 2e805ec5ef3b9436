"""Anchors on fields, keys and tables, and how those symbols leave the anchors on functions alone."""

import pytest

from postil.protocol.calls import Caller
from postil.protocol.stored.anchors import Anchor
from support.scene import TARIFF

CACHE = "cache:\n  size: 10\n  enabled: true\n  ttl: 60\n"
MAIL = "mail:\n  host: localhost\n  enabled: false\n"
NO_SWITCH = CACHE.replace("  enabled: true\n", "")
PROBE = "class Probe(Model):\n    code = UUIDField()\n    name = TextField()\n    grace = DurationField()\n"
FLIP = "class Flip(Model):\n    created = DateField()\n"
NAME = "    name = TextField()\n"
FARES = "CREATE TABLE fares (\n  id integer,\n  cents integer,\n  zone text,\n  CHECK (cents > 0)\n);\n"


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"app.yml": MAIL + CACHE.replace("60", "90")}, "current app.yml:6 cache.enabled"),
        (
            {"app.yml": CACHE.replace("true", "false") + MAIL.replace("false", "true")},
            "changed app.yml:3 cache.enabled",
        ),
        ({"app.yml": CACHE.replace("enabled", "active") + MAIL}, "current app.yml:3 cache.active"),
        ({"app.yml": CACHE.replace("cache", "store") + MAIL}, "current app.yml:3 store.enabled"),
        ({"app.yml": MAIL, "cache.yml": CACHE}, "current cache.yml:3 cache.enabled"),
        ({"app.yml": None, "conf/base.yml": CACHE + MAIL}, "current conf/base.yml:3 cache.enabled"),
        ({"app.yml": NO_SWITCH + MAIL + "log:\n  enabled: true\n"}, "missing app.yml cache.enabled"),
        ({"app.yml": NO_SWITCH + MAIL.replace("false", "true")}, "missing app.yml cache.enabled"),
        ({"app.yml": NO_SWITCH + MAIL, "prod.yml": CACHE}, "missing app.yml cache.enabled"),
        ({"app.yml": MAIL + "pool:\n  size: 4\n  enabled: true\n  ttl: 5\n"}, "missing app.yml cache.enabled"),
    ],
)
def test_a_key_goes_with_its_parent_and_never_to_a_twin(scene, code, edits, expected):
    scene.project({"app.yml": CACHE + MAIL})
    [anchor] = code.place("app.yml:3")
    code.check(anchor, edits, expected)


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"m.py": PROBE.replace("TextField()", "TextField(null=True)") + FLIP}, "changed m.py:3 Probe.name"),
        ({"m.py": PROBE.replace("name", "title") + FLIP}, "current m.py:3 Probe.title"),
        ({"m.py": PROBE.replace("Probe", "Check") + FLIP}, "current m.py:3 Check.name"),
        ({"m.py": FLIP, "probes.py": PROBE}, "current probes.py:3 Probe.name"),
        ({"m.py": PROBE.replace(NAME, "") + FLIP + NAME}, "missing m.py Probe.name"),
        ({"m.py": FLIP + "class Tag(Model):\n" + NAME}, "missing m.py Probe.name"),
    ],
)
def test_a_field_goes_with_its_class_and_never_to_a_twin(scene, code, edits, expected):
    scene.project({"m.py": PROBE + FLIP})
    [anchor] = code.place(symbols=["Probe.name"])
    code.check(anchor, edits, expected)


def test_a_line_inside_a_key_or_table_notices_only_its_own_change(scene, code):
    hosts = "hosts:\n  - alpha.example\n  - beta.example\n"
    scene.project({"app.yml": hosts, "schema.sql": FARES})
    key, host, column, check = code.place("app.yml:1", "app.yml:3", "schema.sql:3", "schema.sql:5")
    scene.put({"app.yml": hosts.replace("alpha", "gamma"), "schema.sql": FARES.replace("> 0", ">= 0")})
    assert list(map(code.where, (key, host, column, check))) == [
        "changed app.yml:1 hosts",
        "current app.yml:3",
        "current schema.sql:3 fares.cents",
        "changed schema.sql:5",
    ]


@pytest.mark.parametrize(
    ("path", "start", "item", "end", "line"),
    [
        ("ci.yml", "steps:\n", "  - uses: ACTION\n    with:\n      cache: true\n", "", 4),
        (
            "ci.json",
            '{\n  "steps": [\n',
            '    {\n      "uses": "ACTION",\n      "cache": true\n    },\n',
            "    {}\n  ]\n}\n",
            5,
        ),
        ("ci.toml", "", '[[steps]]\nuses = "ACTION"\ncache = true\n', "", 3),
    ],
)
def test_a_key_in_a_list_is_told_by_its_item(scene, code, path, start, item, end, line):
    ours, other = item.replace("ACTION", "checkout"), item.replace("ACTION", "setup-node")
    scene.put({path: start + ours + end})
    [anchor] = code.place(f"{path}:{line}")
    code.check(anchor, {path: start + other + ours + end}, f"current {path}:{line + item.count(chr(10))}")


def test_a_key_outside_such_a_list_keeps_its_name(scene, code):
    columns = "columns:\n  - name: fare\n    tests: [unique]\n"
    scene.put({"a.yml": columns, "a.json": '{\n  "pool": {\n    "size": 1\n  }\n}\n'})
    symbols = [anchor.symbol for anchor in code.place("a.yml:2", "a.yml:3", "a.json:3")]
    assert symbols == ["columns.fare", "columns.fare.tests", "pool.size"]


def test_fields_are_no_part_of_a_methods_baseline(scene, code):
    method = "    def size(self):\n        self.count = 1\n"
    scene.project({"a.py": "class Box:\n" + method, "b.py": "class Box:\n    width = 1\n" + method})
    plain, with_fields = (anchor.baseline for anchor in code.place("a.py:3", "b.py:4"))
    assert (with_fields.neighbours, with_fields.fingerprint.siblings) == (plain.neighbours, plain.fingerprint.siblings)


def test_a_method_is_never_followed_to_a_field(scene, code):
    scene.project({"a.py": "class Box:\n    def size(self):\n        return 1\n"})
    [anchor] = code.place("a.py:2")
    code.check(anchor, {"a.py": "class Box:\n    size = 1\n"}, "missing a.py Box.size")


def test_a_stored_name_keeps_its_meaning_but_a_new_one_is_ambiguous(scene, code):
    script = "<script>\nfunction compute_tariff() {}\n</script>\n"
    scene.project({"a.py": TARIFF, "b.vue": script, "c.yml": "compute_tariff: 1\n"})
    assert code.where(Anchor(None, "compute_tariff")) == "current a.py:1 compute_tariff"
    assert code.where(Anchor("c.yml", "compute_tariff")) == "current a.py:1 compute_tariff"
    assert [code.where(anchor) for anchor in code.place(symbols=["compute_tariff"])] == ["unknown compute_tariff"]


def test_only_a_note_on_a_new_kind_needs_format_2(scene):
    scene.project({"m.py": "import os\n" + PROBE})
    client = scene.local()
    formats = []
    for cited in ("m.py:1", "m.py:2", "m.py:3"):
        id = client.request("remember", title=f"About {cited}", body=cited, files=[cited])["id"]
        with client.memory.request(Caller(root=str(scene.root))) as request:
            formats.append(request.notebook.note(id).oldest_format)
    assert formats == [1, 1, 2]
