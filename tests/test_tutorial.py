"""The tutorial works as it is written, and the READMEs show its real output."""

import sys

import pytest

from support.reference import DOCS
from support.tutorial import BLOCK, STEP, Reader, is_excerpt

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The tutorial is written for a POSIX shell.")


@pytest.fixture(scope="module")
def steps(tmp_path_factory):
    reader = Reader(tmp_path_factory.mktemp("tutorial"))
    return list(reader.play((DOCS / "tutorial.md").read_text(encoding="utf-8")))


def test_each_step_prints_what_the_tutorial_shows(steps):
    assert len(steps) > 15
    assert [(line, printed) for line, shown, printed in steps if not is_excerpt(shown, printed)] == []


@pytest.mark.parametrize("name", ["README.md", "README.zh.md"])
def test_the_readme_shows_steps_of_the_tutorial(steps, name):
    blocks = BLOCK.findall((DOCS.parent / name).read_text(encoding="utf-8"))
    quoted = [(line, shown) for _, _, body in blocks for _, line, shown in STEP.findall(body)]
    assert len(quoted) > 3
    for line, shown in quoted:
        assert any(line == played and is_excerpt(shown, printed) for played, _, printed in steps), line
