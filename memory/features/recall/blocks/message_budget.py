"""Delivering blocks to a host that takes only so much at a time. What does not fit comes in the next steps."""

from postil.memory.features.recall.blocks.frames import in_bytes
from postil.protocol.text import counted

MORE = "(Postil has more than fits in one message. The rest follows at the next steps.)"
_CONTINUED = "Continued. "
_LEAST_BYTES = 500
"""A smaller instalment would be mostly frame."""


class MessageBudget:
    def __init__(self, max_bytes: int, unsent: dict[str, str]) -> None:
        """`unsent` holds blocks by name, and loses what is taken from it."""
        self.room = max_bytes - len(MORE)
        self._longest_line = self.room // 2
        self._unsent = unsent

    def spend(self, text: str) -> str:
        self.room -= in_bytes(text) + 2 * bool(text)
        return text

    def take(self, *names: str) -> list[str]:
        """Nothing overtakes a block that had to be cut."""
        taken = []
        for name in filter(self._unsent.__contains__, names):
            if not self._unsent[name] or in_bytes(self._unsent[name]) + 2 <= self.room:
                taken.append(self.spend(self._unsent.pop(name)))
                continue
            if self.room >= _LEAST_BYTES:
                first, self._unsent[name] = self._split(self._unsent[name])
                taken.append(first)
            self.room = 0
        return taken

    def _split(self, block: str) -> tuple[str, str]:
        """Between two lines, into blocks that each have the frame and the heading."""
        opening, heading, *whole_lines, closing = block.split("\n")
        lines = [piece for line in whole_lines for piece in _pieces(line, self._longest_line)]
        room, count = self.room - in_bytes("\n".join([opening, heading, _cut(len(lines)), closing])) - 2, 0
        while count < len(lines) - 1 and (room := room - in_bytes(lines[count]) - 1) >= 0:
            count += 1
        if not count:
            return "", block
        first = [opening, heading, *lines[:count], _cut(len(lines) - count), closing]
        rest = [opening, _CONTINUED + heading.removeprefix(_CONTINUED), *lines[count:], closing]
        return "\n".join(first), "\n".join(rest)


def _cut(count: int) -> str:
    return f"({counted(count, 'more line')} left out for length, for now.)"


def _pieces(line: str, most_bytes: int) -> list[str]:
    pieces = []
    while in_bytes(line) > most_bytes:
        pieces.append(line.encode()[:most_bytes].decode(errors="ignore"))
        line = "…" + line[len(pieces[-1]) :]
    return [*pieces, line]
