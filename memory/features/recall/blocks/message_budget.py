"""Fits blocks into a message for a host that limits its size. What does not fit comes in the next steps."""

from collections.abc import Mapping

from postil.memory.features.recall.blocks.frames import SEPARATOR_BYTES, count_bytes
from postil.protocol.text import format_count

MORE_FOLLOWS_NOTICE = "(Postil has more than fits in one message. The rest follows at the next steps.)"
_CONTINUED = "Continued. "
_MIN_PART_BYTES = 500
"""A smaller part of a block would be mostly frame."""


class MessageBudget:
    """The room that is left in one message, and the blocks that are waiting for room."""

    def __init__(self, max_bytes: int, unsent: Mapping[str, str]) -> None:
        self.room = max_bytes - len(MORE_FOLLOWS_NOTICE)
        """The bytes left. The notice that more follows always has room."""
        self.unsent = dict(unsent)
        """The waiting blocks by name, starting with those that earlier steps left."""
        self._max_line_bytes = self.room // 2

    def spend(self, text: str) -> None:
        """Take room for a text that goes into the message."""
        if text:
            self.room -= count_bytes(text) + SEPARATOR_BYTES

    def queue(self, blocks: Mapping[str, str]) -> None:
        """Add blocks to those that are waiting. Each replaces any of the same name."""
        self.unsent.update(blocks)

    def take(self, *names: str) -> list[str]:
        """Remove and return as much of these waiting blocks as fits, in the order given.

        A block that does not fit uses up all the room, so that no later one overtakes it.
        """
        parts = []
        for name in names:
            block = self.unsent.get(name)
            if block is None:
                continue
            if not block or count_bytes(block) + SEPARATOR_BYTES <= self.room:
                del self.unsent[name]
                self.spend(block)
                parts.append(block)
                continue
            if self.room >= _MIN_PART_BYTES:
                first_part, self.unsent[name] = self._split_block(block)
                parts.append(first_part)
            self.room = 0
        return parts

    def _split_block(self, block: str) -> tuple[str, str]:
        """Split a block between two lines, into what fits and the rest. Each part has the frame and the heading."""
        opening, heading, *whole_lines, closing = block.split("\n")
        lines = [piece for line in whole_lines for piece in _split_line(line, self._max_line_bytes)]
        frame = "\n".join([opening, heading, _format_cut_notice(len(lines)), closing])
        room = self.room - count_bytes(frame) - SEPARATOR_BYTES
        count = 0
        for line in lines[:-1]:
            room -= count_bytes(line) + 1
            if room < 0:
                break
            count += 1
        if not count:
            return "", block
        first_part = [opening, heading, *lines[:count], _format_cut_notice(len(lines) - count), closing]
        rest = [opening, _CONTINUED + heading.removeprefix(_CONTINUED), *lines[count:], closing]
        return "\n".join(first_part), "\n".join(rest)


def _format_cut_notice(line_count: int) -> str:
    return f"({format_count(line_count, 'more line')} left out for length, for now.)"


def _split_line(line: str, max_bytes: int) -> list[str]:
    """Split a long line between characters. Each piece after the first starts with an ellipsis."""
    pieces = []
    while count_bytes(line) > max_bytes:
        piece = line.encode()[:max_bytes].decode(errors="ignore")
        pieces.append(piece)
        line = "…" + line[len(piece) :]
    return [*pieces, line]
