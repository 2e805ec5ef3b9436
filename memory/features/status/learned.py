"""How much was learned, in the words of `postil status` and `doctor`."""

from postil.memory.request import Request
from postil.protocol.text import format_count


def describe_learned(request: Request) -> str:
    """Count the pitfalls and session records, and say so if learning is off."""
    pitfall_count = record_count = 0
    if (stores := request.notebook.open_existing()) and stores.has_learned:
        pitfall_count = len(stores.pitfalls.find(request.learned_since))
        record_count = stores.session_records.count(request.learned_since)
    counts = f"{format_count(pitfall_count, 'pitfall')}, {format_count(record_count, 'session record')}"
    return counts if request.settings.learning.enabled else f"{counts} (learning is off)"
