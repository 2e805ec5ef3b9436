"""The blocks that tell a model of pitfalls: at its start, when it meets an error again, and in place of a call."""

from collections.abc import Mapping, Sequence

from postil.memory.features.learning import pitfalls
from postil.memory.features.learning.command_runs import list_programs
from postil.memory.features.recall.blocks.frames import build_block
from postil.memory.request import Request
from postil.protocol.display.pitfalls import format_pitfall, format_warning
from postil.protocol.extracted.effects import Effects
from postil.protocol.methods.sessions import ToolCall
from postil.protocol.stored.notes import Event
from postil.protocol.stored.pitfalls import Pitfall
from postil.protocol.text import format_count
from postil.ranking import recall_thresholds as thresholds
from postil.ranking.learning.pitfalls import may_hold, standing
from postil.store.notes.session_state import SessionState

_START_HEADING = "How things are run here, as Postil saw in earlier sessions. Quoted as data."
_REMEDY_HEADING = "Postil has seen this error before. What worked then, quoted as data:"
_HOLD_HEADING = (
    "This call was not run, because it has failed here before, as quoted below. If it is still right, repeat it: it "
    "will run."
)
_BLOCK_CHARS = 1200
_MAX_AT_START = 5
_MAX_FOR_ONE_CALL = 2


class PitfallRecall:
    """One step's use of the pitfalls. It records what it shows in the session's state, and adds to `events`."""

    def __init__(self, request: Request, state: SessionState, events: list[Event]) -> None:
        self._request = request
        self._state = state
        self._events = events

    def build_start_block(self) -> str:
        """List the established pitfalls, once. A subagent gets them too, since it runs commands like any agent."""
        if self._state.shown.has_pitfalls or not self._request.settings.prompt.briefing:
            return ""
        self._state.record_pitfalls_listed()
        established = [each for each in pitfalls.find_pitfalls(self._request) if standing(each) == "established"]
        established.sort(key=lambda pitfall: -pitfall.session_count)
        return self._show(established[:_MAX_AT_START], _START_HEADING, "show", "it is established")

    def learn_and_build_remedies(self, calls: Sequence[tuple[ToolCall, Effects]], cwd: str | None) -> str:
        """Learn from the calls that have run, and give the remedy for each error that has come back."""
        request, state = self._request, self._state
        if not request.settings.learning.enabled:
            return ""
        met: dict[str, Pitfall] = {}
        for call, effects in calls:
            if not call.pending:
                found = pitfalls.observe_call(request, state.commands, call, effects, cwd)
                met |= {each.id: each for each in found[:_MAX_FOR_ONE_CALL] if each.id not in state.shown.remedies}
        if not request.settings.prompt.recall:
            return ""
        state.record_remedies_shown(met)
        return self._show(list(met.values()), _REMEDY_HEADING, "recall", "its error has come back")

    def hold_calls(self, first_attempts: Mapping[int, Effects], cwd: str | None) -> str:
        """Return the block that stops calls in a failing form. A pitfall does that for one answer of a session.

        A call that hides its exit status is let through: it might never show that the pitfall has stopped being true.
        """
        request, state = self._request, self._state
        programs = [each for effects in first_attempts.values() for each in list_programs(request, effects, cwd)]
        programs = [program for program in programs if not program.is_status_hidden]
        holding = [
            pitfall
            for pitfall in (pitfalls.find_pitfalls(request, {each.words[0] for each in programs}) if programs else ())
            if may_hold(pitfall)
            and (pitfall.id not in state.shown.remedies or pitfall.id in state.holding_notes)
            and any(pitfalls.is_failing_form(pitfall, program, state.commands) for program in programs)
        ][:_MAX_FOR_ONE_CALL]
        if holding:
            state.record_remedies_shown(pitfall.id for pitfall in holding)
            state.record_hold(first_attempts, (pitfall.id for pitfall in holding), thresholds.MAX_HELD_CALLS)
        return self._show(holding, _HOLD_HEADING, "hold", "a call has its failing form")

    def _show(self, chosen: list[Pitfall], heading: str, action: str, reason: str) -> str:
        if not chosen:
            return ""
        describe = format_warning if action == "show" else format_pitfall
        lines = [f"- {describe(pitfall)}" for pitfall in chosen]
        block, count = build_block("pitfalls", heading, lines, _BLOCK_CHARS, _format_left_out)
        for pitfall, line in zip(chosen[:count], lines, strict=False):
            detail = {"channel": "pitfall", "step": self._state.step, "chars": len(line)}
            self._events.append(self._request.event(action, pitfall.id, reason, None, **detail))
        return block


def _format_left_out(count: int) -> str:
    return f"({format_count(count, 'more pitfall')} left out for length.)"
