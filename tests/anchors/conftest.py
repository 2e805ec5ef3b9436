import msgspec
import pytest

from postil.memory.anchors.resolver import AnchorCache, AnchorResolver
from postil.memory.workspace.snapshot import FileCache, Snapshot
from postil.protocol.calls import Caller
from postil.protocol.stored.anchors import Anchor


class Code:
    """A project's anchors. Each call is a request of its own."""

    def __init__(self, scene, project):
        self.scene = scene
        self.project = project
        self.indexer = project.indexer

    def snapshot(self, overlays=None, cache=None):
        project = self.project
        return Snapshot(self.indexer.work_tree(), cache or project.file_cache, project.pool, overlays or {})

    def resolver(self):
        return AnchorResolver(self.snapshot(), self.indexer, self.project.anchor_cache)

    def place(self, *files, symbols=()):
        """The anchors as they come back from storage."""
        anchors = self.resolver().place(files, symbols)
        return msgspec.json.decode(msgspec.json.encode(anchors), type=list[Anchor])

    def locate(self, anchor):
        location = self.resolver().locate(anchor)
        uncached = AnchorResolver(self.snapshot(cache=FileCache()), self.indexer, AnchorCache())
        assert location == uncached.locate(anchor), "a cache has changed the answer"
        return location

    def where(self, anchor):
        found = self.locate(anchor)
        place = f"{found.path}:{found.line}" if found.line else found.path
        return " ".join(filter(None, (found.state, place, found.symbol)))

    def check(self, anchor, edits, expected):
        self.scene.put(edits)
        assert self.where(anchor) == expected


@pytest.fixture
def code(scene):
    scene.root.mkdir()
    with scene.local().memory.request(Caller(root=str(scene.root))) as request:
        yield Code(scene, request.project)
