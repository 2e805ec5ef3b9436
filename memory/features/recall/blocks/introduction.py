"""All that a session is told at its start, as one text, for a host that asks for no context at each step."""

from contextlib import suppress

from postil.memory.features.recall.blocks import session_blocks, system_blocks
from postil.memory.request import Request
from postil.protocol.errors import PostilError
from postil.store.notes.session_state import SessionState, Shown


def introduction(request: Request) -> str:
    """The rules come first, since hosts cut the end. Nothing counts as shown, so it can be asked for again."""
    state = SessionState(id=request.caller.session or "", started_at=request.now, heartbeat=request.now, shown=Shown())
    rules = system_blocks.rules_block(request)
    blocks = {"briefing": session_blocks.briefing(request, state, ())}
    with suppress(PostilError):
        blocks["facts"] = system_blocks.facts_block(request)
    with suppress(PostilError):
        blocks["pages"] = session_blocks.pages(request, state)
    if shown := [request.event("show", name, chars=len(text)) for name, text in blocks.items() if text]:
        request.log(shown)
    return "\n\n".join(filter(None, [rules, system_blocks.USAGE, *blocks.values()]))
