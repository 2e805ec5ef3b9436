"""Which project a path belongs to. A transport has to know that before it can make a request."""

from postil.memory.workspace.letter_case import real_path
from postil.memory.workspace.roots import (
    is_too_wide,
    project_path,
    relative_to,
    root_for_file,
    root_near,
    root_of,
    roots_above,
    takes_in,
)

__all__ = [
    "is_too_wide", "project_path", "real_path", "relative_to", "root_for_file", "root_near", "root_of", "roots_above",
    "takes_in",
]  # fmt: skip
