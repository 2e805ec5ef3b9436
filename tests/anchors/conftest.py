"""The `code` fixture, which places and locates anchors in a real project."""

import msgspec
import pytest

from postil.memory.anchors.resolver import AnchorCache, AnchorResolver
from postil.memory.workspace.snapshot import FileCache, Snapshot
from postil.protocol.calls import Caller
from postil.protocol.stored.anchors import Anchor


class AnchorDriver:
    """Places and locates anchors in one project. Each call has a snapshot of its own, as a request does."""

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
        """Place anchors, and return them as they come back from storage."""
        anchors = self.resolver().place(files, symbols)
        return msgspec.json.decode(msgspec.json.encode(anchors), type=list[Anchor])

    def locate(self, anchor):
        """Locate an anchor, and check that empty caches give the same answer."""
        location = self.resolver().locate(anchor)
        uncached = AnchorResolver(self.snapshot(cache=FileCache()), self.indexer, AnchorCache())
        assert location == uncached.locate(anchor), "a cache has changed the answer"
        return location

    def where(self, anchor):
        """Describe an anchor's location, as in `current a.py:1 compute_tariff`."""
        location = self.locate(anchor)
        citation = f"{location.path}:{location.line}" if location.line else location.path
        return " ".join(filter(None, (location.state, citation, location.symbol)))

    def check(self, anchor, edits, expected):
        """Write the edits, and check where the anchor is then."""
        self.scene.put(edits)
        assert self.where(anchor) == expected


@pytest.fixture
def code(scene):
    scene.root.mkdir()
    with scene.local().memory.request(Caller(root=str(scene.root))) as request:
        yield AnchorDriver(scene, request.project)
