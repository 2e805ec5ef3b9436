from contextlib import closing

import pytest

from harness.conftest import toolchain  # noqa: F401
from support.endpoint import Endpoint


@pytest.fixture
def endpoint():
    with closing(Endpoint()) as endpoint:
        yield endpoint
