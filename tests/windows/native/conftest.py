import pytest

from support.scene import TARIFF


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """Under Wine on a busy machine, one command can take over a minute."""
    for module in ("support.scene", "support.sidecar"):
        monkeypatch.setattr(f"{module}.TIMEOUT", 300)


@pytest.fixture
def shop(scene):
    """A scene whose project has a space and Chinese in its path, and Windows' line ends. Its time limits are long."""
    scene.root = scene.base / "My Shop 店"
    scene.configure("[index]\nparse_seconds = 120\n")
    scene.put({"package.json": "{}", "Shop/Rates.py": TARIFF.replace("\n", "\r\n")})
    return scene
