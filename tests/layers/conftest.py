from contextlib import closing

import pytest

from support.endpoint import Endpoint


@pytest.fixture
def endpoint():
    with closing(Endpoint()) as endpoint:
        yield endpoint
