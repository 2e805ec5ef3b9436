"""The part of a session's state from which pitfalls are learned. `session_state.py` has the rules for its fields."""

from collections.abc import Iterable

from msgspec import Struct, field

from postil.protocol.extracted.effects import Invocation
from postil.protocol.stored.pitfalls import Failure, Remedy


class CommandHistory(Struct):
    """What a session's later commands are compared with, to learn pitfalls. Credentials in it are masked."""

    failures: list[Failure] = []
    """The recent failures that nothing has ended yet, the oldest first."""
    steps_done: list[str] = []
    """The latest commands that have worked, as a remedy would name them."""
    exported: list[str] = []
    """The variables that the session has exported, each as `NAME=`."""
    routine_lines: list[int] = []
    """Digests of alarming lines that commands have printed although they worked, such as a broken start-up file's."""
    refuted: set[str] = field(default_factory=set)
    """The ids of the pitfalls whose remedies have not helped."""

    def record_failure(self, failure: Failure, limit: int) -> None:
        """Keep a failure in place of an earlier one with the same command and error, when a command fails."""
        key = (failure.invocation.words, failure.error[:1])
        others = [earlier for earlier in self.failures if (earlier.invocation.words, earlier.error[:1]) != key]
        self.failures = [*others, failure][-limit:]

    def close_failure(self, failure: Failure) -> None:
        """Drop a failure, when its command has worked in some form."""
        self.failures = [other for other in self.failures if other is not failure]

    def age_failures(self, limit: int) -> None:
        """Count one more command since each failure, and drop those that are then older than `limit`."""
        for failure in self.failures:
            failure.age += 1
        self.failures = [failure for failure in self.failures if failure.age <= limit]

    def record_edit(self) -> None:
        """Record that the code may have changed since each failure, when a file is edited."""
        for failure in self.failures:
            failure.has_edit = True

    def record_step(self, step: Invocation, name: str, limit: int) -> None:
        """Keep a command that has worked, since it may turn out to have set something up."""
        for failure in self.failures:
            failure.steps = [*failure.steps, step]
        self.steps_done = [*(done for done in self.steps_done if done != name), name][-limit:]
        if name == "export":
            names = [f"{variable.partition('=')[0]}=" for variable in step.variables]
            self.exported = list(dict.fromkeys([*self.exported, *names]))[-limit:]

    def record_candidate(self, failure: Failure, remedy: Remedy, text: str) -> None:
        """Keep a change that has got past a failure's error, when the changed command fails with another."""
        failure.candidate, failure.candidate_text = remedy, text

    def record_routine_lines(self, digests: Iterable[int], limit: int) -> None:
        """Keep the latest `limit` alarming lines, when a command has printed these and worked."""
        self.routine_lines = list(dict.fromkeys([*self.routine_lines, *digests]))[-limit:]

    def record_refutation(self, pitfall_id: str) -> bool:
        """Record that a remedy has not helped, and return whether that is the first time in this session."""
        is_first = pitfall_id not in self.refuted
        self.refuted.add(pitfall_id)
        return is_first
