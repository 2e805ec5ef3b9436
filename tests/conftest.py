import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from postil.extractors.pool import ParserPool
from support.scene import Scene


@pytest.fixture(scope="session")
def pool():
    """Shared, since a parser process takes longer to start than most tests take to run."""
    pool = ParserPool()
    yield pool
    pool.close()


@pytest.fixture
def scene(tmp_path, pool):
    with ExitStack() as stack:
        yield Scene(tmp_path.resolve(), stack, pool)


@pytest.fixture(scope="session")
def toolchain():
    """Where `.ci/install-harness` puts Node, pnpm, dsh and the TypeScript compilers."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("POSTIL_HARNESS") or cache / "postil-harness").absolute()
    if not (folder / "node_modules" / ".bin" / "dsh").exists():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"The DeepSeek Harness is not in {folder}. Run `bash .ci/install-harness`.")
    return folder
