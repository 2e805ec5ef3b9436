"""All that a session is told at its start, as one text, for a host that asks for no context at each step."""

from contextlib import suppress

from postil.memory.features.recall.blocks import session_blocks, system_blocks
from postil.memory.request import Call
from postil.protocol.errors import Refusal
from postil.store.notes.session_state import SessionState, Shown


def introduction(call: Call) -> str:
    """The rules come first, since hosts cut the end. Nothing counts as shown, so it can be asked for again."""
    state = SessionState(id=call.caller.session or "", started_at=call.now, heartbeat=call.now, shown=Shown())
    rules = system_blocks.rules_block(call)
    blocks = {"briefing": session_blocks.briefing(call, state, ())}
    with suppress(Refusal):
        blocks["facts"] = system_blocks.facts_block(call)
    with suppress(Refusal):
        blocks["pages"] = session_blocks.pages(call, state)
    if shown := [call.event("show", name, chars=len(text)) for name, text in blocks.items() if text]:
        call.log(shown)
    return "\n\n".join(filter(None, [rules, system_blocks.USAGE, *blocks.values()]))
