"""What a project has asked of the host's model, has yet to ask, and has been told."""

from postil.memory.backoff import Backoff
from postil.memory.cache import Cache
from postil.protocol.methods.layers import LayerName

_CAPACITY = 64
_EXPANSION_BACKOFF_SECONDS = 60


class PendingPrompts:
    """The state between `host/prompts` and `host/completion`. It is bounded, since a host may never reply."""

    def __init__(self) -> None:
        self.asked: Cache[str, tuple[LayerName, str]] = Cache(_CAPACITY)
        """By prompt id: the layer, and the query or the task."""
        self.left_tasks: Cache[str, dict[str, bool]] = Cache(_CAPACITY)
        """By session: the tasks to reflect on, and whether the session had worked on each."""
        self.variants: Cache[str, list[str]] = Cache(_CAPACITY)
        """By query: the model's other wordings of it."""
        self.expansion_backoff = Backoff(_EXPANSION_BACKOFF_SECONDS)
        """It keeps a model that is down from holding up every search."""
