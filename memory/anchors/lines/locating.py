"""Works out where an anchor on lines is now, and says what they were and are."""

import os

from postil.memory.anchors.baseline import baseline_text
from postil.memory.anchors.lines.alignment import is_distinctive
from postil.memory.anchors.lines.excerpt import read_lines, text_of_lines
from postil.memory.anchors.lines.following import follow_lines
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.protocol.stored.anchors import AnchorState, Baseline, Location
from postil.protocol.text import one_line
from postil.ranking import anchor_thresholds as thresholds

_QUOTED_CHARS = 120
_LEADING_CHARS = 30


def locate_lines(snapshot: Snapshot, path: str, baseline: Baseline, source: Source) -> Location:
    """Locate the lines that were cited in the file at `path`, which has since become `source`."""
    remarks = [f"moved from {path}"] if source.path != path else []
    old_text = baseline_text(baseline)
    if not (found := follow_lines(snapshot, path, baseline, source)):
        if baseline.line == baseline.end_line:
            remarks.append(f"line {baseline.line} was {_quote(old_text)}")
        else:
            remarks.append(f"lines {baseline.line}-{baseline.end_line} were {_quote(old_text)}")
        if candidates := _find_candidates(snapshot, baseline, old_text, source):
            remarks.append("it may now be " + " or ".join(candidates))
        return Location(source.path, None, None, "missing", change="; ".join(remarks), candidates=candidates)
    excerpt, is_unchanged = found
    first, last = excerpt.span
    if not is_unchanged:
        remarks.append(_describe_edit(old_text, text_of_lines(source, first, last)))
    state: AnchorState = "current" if is_unchanged else "changed"
    return Location(source.path, first, None, state, last, "; ".join(remarks) or None)


def _describe_edit(old_text: str, new_text: str) -> str:
    """Quote both texts. Long ones are quoted from just before their first difference."""
    old, new = " ".join(old_text.split()), " ".join(new_text.split())
    if old == new:
        return "edited"
    differences = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    start = next(differences, min(len(old), len(new))) - _LEADING_CHARS
    if start > 0 and max(len(old), len(new)) > _QUOTED_CHARS:
        old, new = f"…{old[start:]}", f"…{new[start:]}"
    return f"was {_quote(old)}, is now {_quote(new)}"


def _quote(text: str) -> str:
    return f"`{one_line(text, _QUOTED_CHARS)}`"


def _find_candidates(snapshot: Snapshot, baseline: Baseline, old_text: str, source: Source) -> tuple[str, ...]:
    """Cite the copies of the longest line, if it says enough, in its file and the changed ones of its type."""
    longest = max((line.strip() for line in old_text.split("\n")), key=len)
    if not is_distinctive(longest):
        return ()
    commit = snapshot.history.nearest_commit(baseline.commit, baseline.committed_at)
    extension = os.path.splitext(source.path)[1]
    changed = snapshot.differing_from(commit) if commit else []
    paths = dict.fromkeys([source.path, *(path for path in changed if os.path.splitext(path)[1] == extension)])
    text = " ".join(longest.split())
    citations = [
        f"{other.path}:{line.number}"
        for other in snapshot.scan(paths)
        if longest.encode(errors="replace") in other.data
        for line in read_lines(other)
        if line.text == text
    ]
    return tuple(citations) if len(citations) <= thresholds.MAX_OFFERED else ()
