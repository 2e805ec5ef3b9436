from contextlib import ExitStack

import pytest

from postil.extractors.pool import ParserPool
from support.installed import find_installed
from support.scene import Scene

# These drive real clients, start many processes, fuzz or wait for file events. `dev.py test-fast` leaves them out.
SLOW = (
    "agents/",
    "editors/",
    "faults/",
    "fuzz/",
    "git/",
    "harness/",
    "hooks/",
    "windows/",
    "anchors/test_histories.py",
    "anchors/test_languages.py",
    "drift/test_command.py",
    "extractors/code/test_standard_library.py",
    "indexing/test_recovery.py",
    "indexing/test_replay.py",
    "indexing/test_retries.py",
    "indexing/test_upkeep.py",
    "indexing/test_watch_failures.py",
    "indexing/test_watching.py",
    "layers/test_endpoint.py",
    "layers/test_local_model.py",
    "layers/test_typescript.py",
    "learning/test_control.py",
    "mcp_server/test_process.py",
    "mcp_server/test_sessions.py",
    "notes/test_durability.py",
    "notes/test_identity.py",
    "panel/test_learned_page.py",
    "panel/test_page.py",
    "panel/test_page_conflicts.py",
    "panel/test_page_navigation.py",
    "release/test_interfaces.py",
    "server/test_bench.py",
    "server/test_cli.py",
    "server/test_processes.py",
    "server/test_wire.py",
    "test_tutorial.py",
    "transfer/test_exports.py",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.removeprefix("tests/").startswith(SLOW):
            item.add_marker(pytest.mark.slow)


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
    return find_installed("harness", "node_modules/.bin/dsh")
