"""Asking an agent that has worked to save what it has learned, and a summary.

A host that asks for it gets the reminder with the step after the work. One that does not is offered it at the end of
the turn, where it costs another step, and the model's reply to it takes the place of the answer.
"""

from postil.memory.request import Request
from postil.store.notes.session_state import SessionState

STEP_REMINDER = (
    "Carry on. When the work is done, and before your final answer: save with remember anything that a later session "
    "would need, and call end_session with a short summary of what was done and what is left."
)
TURN_END_REMINDER = (
    "Before you stop: if this work taught something that a later session would need, save it with remember. Then call "
    "end_session with a short summary of what was done and what is left, and give the user your final answer again."
)


def take_reminder(request: Request, state: SessionState) -> bool:
    """Return whether the agent has worked and `agent.remind` allows a reminder. If so, it counts as given."""
    remind = request.settings.agent.remind
    may_remind = remind == "always" or (remind == "once" and state.reminder_count == 0)
    if state.subagent or state.is_reminded_in_turn or not state.has_new_work or not may_remind:
        return False
    state.record_reminder()
    return True
