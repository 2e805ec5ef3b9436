import pytest

from support.scene import TARIFF


class Team:
    """Two clones, with a notes store each."""

    def __init__(self, scene):
        self.scene = scene
        self.ours = scene.local({"a.py": TARIFF})
        scene.git("clone", "-q", ".", "../clone")
        self.theirs = scene.local(root=scene.base / "clone")

    def share(self, method="remember", **params):
        id = self.ours.request(method, **params)["id"]
        self.ours.request("revise_memory", id=id, action="share")
        return id, self.scene.root / ".postil" / "notes" / f"{id}.md"

    def pull(self):
        self.scene.commit()
        self.scene.git("pull", "-q", "--no-rebase", "--no-edit", root=self.theirs.root)


@pytest.fixture
def team(scene):
    return Team(scene)
