"""Notes and `check`, from above, on code in nested repositories."""

import shutil

import pytest

from postil.memory.features.drift.checking import check
from postil.protocol.calls import Caller
from support.nested import add_submodule, update_submodules
from support.scene import TARIFF
from support.stale import RENAMED

OTHER = "def main():\n    print('hello')\n"


def note_on(client, citation):
    """Save a note, and return a function that tells where its anchor is."""
    id = client.request("remember", title=f"About {citation}", body=f"Mind {citation}.", files=[citation])["id"]

    def where():
        (anchor,) = client.request("read_memory", ref=id)["note"]["anchors"]
        return f"{anchor['state']} {anchor['path']} {anchor['symbol'] or ''}".strip()

    return where


def findings(client, since=None):
    with client.memory.request(Caller(root=str(client.root))) as request:
        return [f"{drift.path} {drift.mention or drift.kind}" for drift in check(request, since).findings]


@pytest.fixture(params=["submodule", "clone", "plain folder"])
def inner(request, scene):
    """A repository at `lib`, with a look-alike of its code in the project around it and in a neighbour."""
    files = {"src/r.py": TARIFF, "src/main.py": OTHER}
    scene.put({"twin.py": TARIFF})
    if request.param != "plain folder":
        scene.project()
    folder = add_submodule(scene, "lib", files) if request.param == "submodule" else scene.root / "lib"
    if request.param != "submodule":
        scene.project(files, folder)
    scene.git("clone", "-q", folder, "neighbour", root=scene.root)
    return folder


def test_anchors_follow_their_code_and_never_jump_to_another_repository(scene, inner):
    client = scene.local()
    notes = [note_on(client, citation) for citation in ("lib/src/r.py:1", "lib/src/r.py", "lib/src")]
    (inner / "src").rename(inner / "core")
    moved = ["current lib/core/r.py compute_tariff", "current lib/core/r.py", "current lib/core"]
    assert [where() for where in notes] == moved
    scene.commit(inner)
    assert [where() for where in notes] == moved
    scene.put({"core/r.py": "", "core/main.py": OTHER + RENAMED}, inner)
    scene.commit(inner)
    assert notes[0]() == "current lib/core/main.py price_parcel"
    scene.put({"core/r.py": None, "core/main.py": OTHER}, inner)
    assert [where().split()[0] for where in notes] == ["missing", "missing", "current"]
    shutil.rmtree(inner)
    assert "current" not in [where().split()[0] for where in notes]


def test_an_outer_anchor_does_not_jump_inside(scene, inner):
    client = scene.local()
    notes = [note_on(client, citation) for citation in ("twin.py:1", "twin.py")]
    scene.put({"twin.py": None})
    assert [where() for where in notes] == ["missing twin.py compute_tariff", "missing twin.py"]


def test_anchors_go_with_a_moved_submodule_and_wait_for_one_that_is_not_checked_out(scene):
    scene.project({"twin.py": TARIFF})
    add_submodule(scene, "lib", {"r.py": TARIFF})
    client = scene.local()
    notes = [note_on(client, citation) for citation in ("lib/r.py:1", "lib/r.py", "lib")]
    scene.git("submodule", "deinit", "-q", "lib")
    assert [where().split()[0] for where in notes] == ["unknown", "unknown", "current"]
    assert findings(client) == []
    update_submodules(scene)
    scene.git("mv", "lib", "rates")
    assert [where() for where in notes] == ["current rates/r.py compute_tariff", "current rates/r.py", "current rates"]


def test_a_note_on_a_line_follows_it_through_a_submodule_s_commits(scene):
    scene.project({"a.py": OTHER})
    steps = "".join(
        f"Step {number} of the release is {word}.\n" for number, word in enumerate(("tag", "build", "sign"))
    )
    lib = add_submodule(scene, "lib", {"steps.txt": steps})
    client = scene.local()
    id = client.request("remember", title="Build twice", body="The cache lies.", files=["lib/steps.txt:2"])["id"]
    scene.put({"steps.txt": None, "docs/steps.txt": "Read this first.\n" + steps}, lib)
    scene.commit(lib)
    (anchor,) = client.request("read_memory", ref=id)["note"]["anchors"]
    assert (anchor["state"], anchor["path"], anchor["line"]) == ("current", "lib/docs/steps.txt", 3)


def test_code_that_left_for_another_repository_is_offered(scene):
    scene.project({"a.py": TARIFF})
    add_submodule(scene, "lib", {"main.py": OTHER})
    client = scene.local()
    id = client.request("remember", title="In cents", body="Never floats.", files=["a.py:1"])["id"]
    scene.put({"a.py": "", "lib/main.py": TARIFF + OTHER})
    assert "it may now be lib/main.py:1" in client.request("read_memory", ref=id)["text"]


def test_check_knows_what_moved_into_a_submodule(scene):
    guide = "# Guide\n\nCall `compute_tariff`, in [rates](lib/rates.py). Start with `launch_shop`.\n"
    scene.project({"guide.md": guide, "lib/rates.py": TARIFF, "shop.py": "def launch_shop(): ...\n"})
    scene.put({"shop.py": OTHER})
    scene.commit()
    scene.git("rm", "-rq", "lib")
    lib = add_submodule(scene, "lib", {"rates.py": TARIFF, "README.md": "Your `launch_shop` calls this.\n"})
    client = scene.local()
    assert findings(client) == ["guide.md launch_shop"]
    scene.git("submodule", "deinit", "-q", "lib")
    assert findings(client) == ["guide.md launch_shop"]
    update_submodules(scene)
    note_on(client, "lib/rates.py:1")
    scene.put({"rates.py": TARIFF.replace("return", "return 1 +")}, lib)
    scene.commit(lib)
    assert findings(client, "HEAD") == ["lib/rates.py note"]
