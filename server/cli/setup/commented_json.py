"""Changing JSON that has comments. Only what differs is cut out or put in, so the comments around it stay."""

import json
import re
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from postil.server.hosts.json_comments import blank_comments, find_comments

_SEPARATORS = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    """Where a member of an object, or an item of a list, is in the text."""

    start: int
    value_start: int
    end: int


def splice_json(text: str, config: dict[str, Any], indent: str) -> str:
    """Return `text`, which holds one JSON object or only comments, changed to hold `config`."""
    if not blank_comments(text).strip():
        text = text.rstrip() + "\n{}\n"
    splicer = _Splicer(text, indent)
    splicer.change(_skip(splicer.plain, 0), config, "\n")
    return splicer.apply()


class _Splicer:
    """Collects the replacements that turn one text into another."""

    def __init__(self, text: str, indent: str) -> None:
        self._text, self._indent = text, indent
        self.plain = blank_comments(text)
        self._replacements: list[tuple[int, int, str]] = []

    def apply(self) -> str:
        """Return the text with all replacements made."""
        parts, position = [], 0
        for start, end, new_text in sorted(self._replacements, key=lambda replacement: replacement[:2]):
            parts += [self._text[position:start], new_text]
            position = end
        return "".join(parts) + self._text[position:]

    def change(self, start: int, new: Any, newline: str) -> None:
        """Change the value at `start`. `newline` is a line break and the indentation of the line that it starts on."""
        old, end = _decode(self.plain, start)
        if old == new:
            return
        if type(old) is not type(new) or not isinstance(new, dict | list):
            self._replacements.append((start, end, self._format(new, newline)))
            return
        kept, added = _match_members(old, new)
        inner_newline, members = newline + self._indent, self._find_members(start, end)
        for index, member in enumerate(members):
            if index in kept:
                self.change(member.value_start, kept[index], inner_newline)
            else:
                self._remove(member, inner_newline)
            comma = self.plain.find(",", member.end, _skip(self.plain, member.end))
            needs_comma = index in kept and (bool(added) or index < max(kept))
            if comma >= 0 and not needs_comma:
                self._replacements.append((comma, comma + 1, ""))
            elif comma < 0 and needs_comma:
                self._replacements.append((member.end, member.end, ","))
        if added:
            lines = [f"{inner_newline}{label}{self._format(value, inner_newline)}" for label, value in added]
            last = len(self._text[: end - 1].rstrip())  # After any comment on the last member.
            closing = "" if "\n" in self._text[last:end] else newline
            self._replacements.append((last, last, ",".join(lines) + closing))

    def _find_members(self, start: int, end: int) -> list[_Member]:
        members, position = [], _skip(self.plain, start + 1)
        while position < end - 1:
            is_named = self.plain[start] == "{"
            value_start = _skip(self.plain, _decode(self.plain, position)[1]) if is_named else position
            members.append(_Member(position, value_start, _decode(self.plain, value_start)[1]))
            position = _skip(self.plain, members[-1].end)
        return members

    def _remove(self, member: _Member, newline: str) -> None:
        """Cut out a member, with its line if it has that to itself. The comments inside it stay."""
        comments = find_comments(self._text[member.start : member.end])
        if self._text[member.end :].partition("\n")[0].strip(", \t\r"):
            start, rest = member.start, "".join(comment + newline for comment in comments)
        else:
            start, rest = len(self._text[: member.start].rstrip()), "".join(newline + comment for comment in comments)
        self._replacements.append((start, member.end, rest))

    def _format(self, value: Any, newline: str) -> str:
        return json.dumps(value, indent=self._indent, ensure_ascii=False).replace("\n", newline)


def _match_members(old: Any, new: Any) -> tuple[dict[int, Any], list[tuple[str, Any]]]:
    """Return the new value of each old member that stays, by its index, and those to append, each after its label."""
    if isinstance(old, dict):
        kept = {index: new[key] for index, key in enumerate(old) if key in new}
        return kept, [(f"{json.dumps(key, ensure_ascii=False)}: ", new[key]) for key in new if key not in old]
    if len(new) >= len(old):
        return dict(enumerate(new[: len(old)])), [("", item) for item in new[len(old) :]]
    # A shorter list has lost items. Those that are unchanged are the first to stay.
    old_texts, new_texts = ([json.dumps(item) for item in items] for items in (old, new))
    blocks = SequenceMatcher(None, old_texts, new_texts, autojunk=False).get_matching_blocks()
    unchanged = {block.a + offset for block in blocks for offset in range(block.size)}
    staying = sorted(range(len(old)), key=lambda index: index not in unchanged)[: len(new)]
    return dict(zip(sorted(staying), new, strict=True)), []


def _skip(text: str, position: int) -> int:
    """Return where the next key, value or closing bracket starts."""
    separators = _SEPARATORS.match(text, position)
    return separators.end() if separators else position
