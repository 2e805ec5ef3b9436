import msgspec
import pytest

from postil.memory.anchors.resolver import Tracker
from postil.memory.index.indexer import Indexer
from postil.protocol.stored.anchors import Anchor
from postil.store.home import Home


class Code:
    """A project's anchors. Each call is a request of its own."""

    def __init__(self, scene, indexer):
        self.scene = scene
        self.indexer = indexer
        self.tracker = Tracker(indexer)

    def place(self, *files, symbols=()):
        """The anchors as they come back from storage."""
        anchors = self.tracker.look().place(files, symbols)
        return msgspec.json.decode(msgspec.json.encode(anchors), type=list[Anchor])

    def locate(self, anchor):
        location = self.tracker.look().locate(anchor)
        assert location == Tracker(self.indexer).look().locate(anchor), "a cache has changed the answer"
        return location

    def where(self, anchor):
        found = self.locate(anchor)
        place = f"{found.path}:{found.line}" if found.line else found.path
        return " ".join(filter(None, (found.state, place, found.symbol)))

    def check(self, anchor, edits, expected):
        self.scene.put(edits)
        assert self.where(anchor) == expected


@pytest.fixture
def code(scene, pool):
    scene.root.mkdir()
    indexer = Indexer(str(scene.root), Home(scene.home), pool)
    yield Code(scene, indexer)
    indexer.close()
