"""How much was learned, in the words of `postil status` and `doctor`."""

from postil.memory.features.learning.inventory import read_inventory
from postil.memory.request import Request
from postil.protocol.text import format_count


def describe_learned(request: Request) -> str:
    """Count the pitfalls and session records, and say so if learning is off."""
    pitfalls, records, _ = read_inventory(request)
    counts = f"{format_count(len(pitfalls), 'pitfall')}, {format_count(len(records), 'session record')}"
    return counts if request.settings.learning.enabled else f"{counts} (learning is off)"
