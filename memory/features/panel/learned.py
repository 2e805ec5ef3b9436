"""The handler of `panel/learned`, which shows what was learned and from what."""

from collections.abc import Iterator

from msgspec.structs import asdict

from postil.memory.features.learning.inventory import find_item, read_inventory
from postil.memory.request import Request
from postil.protocol.display.learned import label_item, record_lines, sighting_lines
from postil.protocol.methods.learned import Learned, LearnedQuery, PitfallView
from postil.protocol.stored.pitfalls import Pitfall
from postil.protocol.text import format_count, one_line
from postil.ranking.learning.pitfalls import standing

_BRIEF_CHARS = 160
_EFFECTS = {"new": "shown after the error", "established": "shown in advance", "faded": "faded"}


def show_learned(request: Request, params: LearnedQuery) -> Learned:
    """Return one item with all its evidence, or every pitfall with its latest."""
    result = Learned(enabled=request.settings.learning.enabled)
    if params.id is None:
        pitfalls, records, _ = read_inventory(request)
        result.pitfalls, result.record_count = list(map(_build_view, pitfalls)), len(records)
        lines = [line for view in result.pitfalls for line in _brief_lines(view)]
        counts = f"{format_count(len(pitfalls), 'pitfall')}, and {format_count(len(records), 'session record')}"
        lines.append(f"{counts} in `postil sessions`." if pitfalls or records else "Nothing has been learned here.")
    elif isinstance(item := find_item(request, params.id), Pitfall):
        result.pitfalls = [_build_view(item)]
        lines = list(_full_lines(result.pitfalls[0]))
    else:
        result.session_records = [item]
        lines = [f"{item.id} {item.started_at:%Y-%m-%d %H:%M}Z, session {one_line(item.session)}"]
        lines += [f"  {line}" for line in record_lines(item)]
    if not result.enabled:
        lines.append("Learning is off (learning.enabled): nothing new is kept, and agents are not told of this.")
    result.text = "\n".join(lines)
    return result


def _build_view(pitfall: Pitfall) -> PitfallView:
    return PitfallView(**asdict(pitfall), standing=standing(pitfall))


def _format_headline(view: PitfallView) -> str:
    return f"{view.id} {label_item(view)} ({format_count(view.session_count, 'session')}; {_EFFECTS[view.standing]})"


def _brief_lines(view: PitfallView) -> Iterator[str]:
    yield _format_headline(view)
    yield from (f"  {line}" for line in sighting_lines(view.sightings[0], _BRIEF_CHARS))


def _full_lines(view: PitfallView) -> Iterator[str]:
    yield _format_headline(view)
    for sighting in view.sightings:
        yield f"  {sighting.at:%Y-%m-%d %H:%M}Z, session {one_line(sighting.session)}"
        yield from (f"    {line}" for line in sighting_lines(sighting))
    if view.doubted_by:
        yield f"  Later sessions that contradicted it: {one_line(', '.join(view.doubted_by))}"
