"""All that a session is told at its start, as one text, for a host that asks for no context at each step."""

from contextlib import suppress

from postil.memory.features.recall.blocks import briefing, session_blocks, system_blocks
from postil.memory.features.recall.blocks.frames import join_blocks
from postil.memory.request import Request
from postil.protocol.errors import PostilError
from postil.store.notes.session_state import SessionState


def build_introduction(request: Request) -> str:
    """Build the rules, the usage, the briefing, the facts and the pages. The rules lead, since hosts cut the end.

    The state that is used here is never saved, so nothing counts as shown and the text can be asked for again.
    """
    state = SessionState(id=request.caller.session or "", started_at=request.now, heartbeat=request.now)
    rules = system_blocks.build_rules_block(request)
    blocks = briefing.build_briefing(request, state, ())
    with suppress(PostilError):
        blocks["facts"] = system_blocks.build_facts_block(request)
    with suppress(PostilError):
        blocks["pages"] = session_blocks.build_pages_block(request, state)
    if events := [request.event("show", name, chars=len(text)) for name, text in blocks.items() if text]:
        request.log(events)
    return join_blocks(rules, system_blocks.USAGE, *blocks.values())
