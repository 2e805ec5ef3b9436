"""A browser on a real panel. `memory` is a second process on the same stores."""

import pytest

from panel.browsing import chromium, serve_panel, window


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def memory(scene):
    return scene.local({}, index=False)


@pytest.fixture
def panel(scene, memory):
    with serve_panel(scene.root, scene.home) as panel:
        yield panel


@pytest.fixture
def page(browser, panel):
    with window(browser) as page:
        page.goto(panel.url)
        yield page
