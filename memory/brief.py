"""The door into `memory` for a process that lives for one event.

It leaves indexing to others and owns no session. Its caller imports the few handlers it needs, since the table of them
all takes longer to load than the event takes to answer.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from postil.extractors.pool import ParserPool
from postil.memory.project import Projects
from postil.memory.request import Request
from postil.memory.workspace import roots
from postil.protocol.calls import Caller, Job
from postil.store.home import Home
from postil.store.locks import file_lock


@contextmanager
def brief_call(home: Home, caller: Caller) -> Iterator[Request]:
    """The processes of one session and its subagents take turns, or each would overwrite the others' state."""
    settings = home.settings()
    root = roots.root_of(caller.root or "", settings.project.markers)
    with (
        closing(ParserPool()) as pool,
        closing(Projects(home, pool, None)) as projects,
        projects.using(root) as project,
        file_lock(home, caller.parent or caller.session or ""),
    ):
        yield Request(project, caller, settings, Job(), projects, one_shot=True)
