import pytest

from postil.memory.features.drift.checking import check
from postil.memory.features.drift.documents import drift_in
from postil.protocol.calls import Caller


class Checker:
    """Runs the drift check on a scene, as the command does and as an editor does."""

    def __init__(self, scene):
        self.client = scene.local()
        self._caller = Caller(root=str(scene.root))

    def report(self, since=None, **options):
        with self.client.memory.request(self._caller) as request:
            return check(request, since, **options)

    def findings(self, since=None):
        return [(drift.path, drift.line, drift.mention, drift.replacement) for drift in self.report(since).findings]

    def check_text(self, text, path="README.md"):
        with self.client.memory.request(self._caller) as request:
            return [
                (drift.line, drift.column, drift.mention, drift.replacement) for drift in drift_in(request, path, text)
            ]


@pytest.fixture
def checker(scene):
    return Checker(scene)
