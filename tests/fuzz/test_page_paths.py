from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from postil.protocol.errors import PostilError
from postil.store.pages import PageFolder
from support.fuzzing import seeded

NAMES = [
    "a.md", "A.md", "b", "b", "..", ".", "", ".. ", "out", "out.md", "in", "loop", ".git", ".GIT.", "nul", "c:", "a\\b",
    "\0", "é", "a" * 300, "\u200c..", "node_modules", ".postil-a.tmp",
]  # fmt: skip
PATHS = st.tuples(st.sampled_from([name for name in NAMES if name]), st.lists(st.sampled_from(NAMES), max_size=2)).map(
    lambda parts: "/".join([parts[0], *parts[1]])
)
STEPS = st.lists(st.tuples(st.sampled_from(["write", "read", "delete", "rename", "listing"]), PATHS, PATHS), max_size=6)


@seeded(150)
@given(STEPS)
def test_nothing_outside_the_folder_is_read_or_changed(tmp_path_factory, steps):
    base = tmp_path_factory.mktemp("pages")
    root = base / "1" / "2" / "pages"  # Deep enough that no path here could leave `base`.
    (root / "b").mkdir(parents=True)
    (root.parent / "a.md").write_bytes(b"outside")
    for name, target in {"out": "..", "out.md": "../a.md", "in": "b", "loop": "loop"}.items():
        (root / name).symlink_to(target)

    def outside():
        return {path: path.is_file() and path.read_bytes() for path in base.rglob("*") if root not in path.parents}

    before, folder = outside(), PageFolder(root)
    for verb, path, other in steps:
        with suppress(PostilError):
            result = getattr(folder, verb)(path, *{"write": [b"inside"], "rename": [other]}.get(verb, []))
            assert result != b"outside"
            if verb == "write":
                assert folder.file(path) in [folder.file(file.path) for file in folder.listing()]
    assert outside() == before
    assert all(folder.read(file.path) == b"inside" for file in folder.listing())
