from contextlib import ExitStack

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
