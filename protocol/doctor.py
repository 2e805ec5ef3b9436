"""What `postil doctor` reports."""

from typing import Literal

from msgspec import Struct

State = Literal["ok", "warning", "error"]


class Finding(Struct):
    """The outcome of one check."""

    check: str
    state: State
    message: str
