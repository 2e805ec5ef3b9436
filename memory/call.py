"""What a handler is given besides its parameters."""

from dataclasses import dataclass

from postil.memory.project import Project, Projects
from postil.protocol.calls import Caller, Job
from postil.protocol.settings import Settings


@dataclass(frozen=True)
class Call:
    project: Project
    caller: Caller
    settings: Settings
    job: Job
    projects: Projects
