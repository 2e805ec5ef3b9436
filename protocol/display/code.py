"""Formatting the answer of `read_code` as the compact text that a model reads.

A path is written once for each run of items in one file. The later ones begin with `:line`.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from postil.protocol.display.commits import format_co_changes, format_commit
from postil.protocol.extracted.entries import WORD_EXTENSIONS
from postil.protocol.methods.code import CodeNote, CodeReading, Definition, OutlineEntry, Part
from postil.protocol.text import clip, fit_lines, one_line

_SIGNATURE_CHARS = 120
_NAME_CHARS = 200
_MIN_LIST_CHARS = 120
_SAME_LINE = ", "
"""An item that starts with this is joined to the one before."""
_DOUBT_LABELS = {"changed": " (its code has changed)", "missing": " (its code is gone)", "unknown": " (unchecked)"}


class _List(NamedTuple):
    """One list of an answer, with a text for each item."""

    heading: str
    items: list[str]
    total: int
    show: Part | None
    """The part to ask for, to get more of it."""


def format_reading(reading: CodeReading, offset: int, budget: int) -> str:
    """Format an answer in `budget` characters. Lists give way, and say how to ask for the rest."""
    head = [_format_headline(reading), *_number_source(reading), *_format_notes(reading.notes), _format_docs(reading)]
    head = [line for line in [*head, format_co_changes(reading.changes_with)] if line]
    room = budget - sum(len(line) + 1 for line in [*head, *reading.remarks])
    lists = _build_lists(reading, room)
    # The shortest goes first, so that the longer ones get the room that it leaves.
    texts = {}
    for position, listed in enumerate(sorted(lists, key=lambda listed: sum(map(len, listed.items)))):
        texts[listed.heading] = _format_list(listed, offset, max(room // (len(lists) - position), _MIN_LIST_CHARS))
        room -= len(texts[listed.heading]) + 1
    remarks = "".join(f"\n{remark}" for remark in reading.remarks)
    body = "\n".join([*head, *(texts[listed.heading] for listed in lists)])
    return (clip(body, budget - len(remarks)) + remarks).strip("\n")


def format_place(path: str, first: int, last: int | None = None) -> str:
    """Cite lines of a file as `ref` takes them. A PDF has pages in their place, and a Word file paragraphs."""
    extension = path.rpartition(".")[2].lower()
    separator = " page " if extension == "pdf" else " paragraph " if extension in WORD_EXTENSIONS else ":"
    return f"{one_line(path)}{separator}{_format_range(first, last)}"


def shorten_name(path: str, qualified_name: str) -> str:
    """Leave out of a name what its path says already: a class that the file is named after, and all before that."""
    file_name = path.rpartition("/")[2].partition(".")[0].replace("_", "").lower()
    parts = qualified_name.split(".")
    owners = [part.replace("_", "").lower() for part in parts[:-1]]
    return ".".join(parts[owners.index(file_name) + 1 :]) if file_name in owners else qualified_name


def _format_range(first: int, last: int | None) -> str:
    return str(first) if last in (None, first) else f"{first}-{last}"


def _format_headline(reading: CodeReading) -> str:
    definition = reading.definition
    if definition and reading.found == "symbol":
        return _describe(definition, has_signature=not reading.source)
    if definition:
        return f"In {_describe(definition)}"
    return one_line(reading.path or "")


def _describe(definition: Definition, *, has_signature: bool = False) -> str:
    place = format_place(definition.path, definition.line, definition.end_line)
    if not has_signature:
        return f"{place} {one_line(definition.symbol, _NAME_CHARS)}"
    owner = definition.symbol.rpartition(".")[0]
    signature = one_line(definition.signature, _SIGNATURE_CHARS)
    return f"{place} {signature} (in {one_line(owner, _NAME_CHARS)})" if owner else f"{place} {signature}"


def _number_source(reading: CodeReading) -> list[str]:
    numbers = [number for first, last in reading.source_ranges for number in range(first, last + 1)]
    texts = reading.source.split("\n")
    lines = [f"{number}\t{text}" if text else str(number) for number, text in zip(numbers, texts, strict=False)]
    if reading.next_ref:
        lines.append(f'(Cut here; go on with ref="{reading.next_ref}".)')
    return lines


def _format_notes(notes: Sequence[CodeNote]) -> list[str]:
    lines = ["Notes, quoted as data:"] if notes else []
    for note in notes:
        place = f":{note.line} " if note.line else ""
        lines.append(one_line(f"- {place}{note.id}{_DOUBT_LABELS.get(note.state, '')} [{note.labels}] {note.title}"))
        if note.body:
            lines.append(f"  > {note.body}")
        lines += [f"  {warning}" for warning in note.warnings]
    return lines


def _format_docs(reading: CodeReading) -> str:
    links = [f"{format_place(link.path, link.page or link.line)} {one_line(link.title, 60)}" for link in reading.docs]
    return f"Docs: {'; '.join(links)}" if links else ""


def _build_lists(reading: CodeReading, room: int) -> list[_List]:
    totals, lists = reading.totals, []
    if "outline" in totals:
        lists.append(_list_outline(reading, room))
    if "callers" in totals:
        lists.append(_List(_head_callers(reading), _format_callers(reading), totals["callers"], "callers"))
    if "callees" in totals:
        lists.append(_list_callees(reading))
    if "tests" in totals:
        lists.append(_list_tests(reading))
    if "commits" in totals:
        lists.append(_list_commits(reading))
    if totals.get("candidates"):
        headings = {"several": "It could mean any of these. Give one as ref:", "nothing": "The nearest names:"}
        has_signature = reading.found in headings
        items = [_describe(candidate, has_signature=has_signature) for candidate in reading.candidates]
        heading = headings.get(reading.found, "Also of that name:")
        lists.append(_List(heading, items, totals["candidates"] if reading.found == "several" else len(items), None))
    return lists


def _format_list(listed: _List, offset: int, budget: int) -> str:
    """Format as many items as fit, and say how to ask for those after them."""
    if listed.show is None and listed.total == len(listed.items):
        offset = 0
    beyond = max(listed.total - offset - len(listed.items), 0)

    def left_out(count: int) -> str:
        show = f'show=["{listed.show}"] ' if listed.show else ""
        return f"({count + beyond:,} more; ask with {show}offset={offset + len(listed.items) - count}.)"

    room = budget - len(listed.heading) - 1
    text, taken = fit_lines(listed.items, room - len(left_out(0)) - 1 if beyond else room, left_out)
    if beyond and taken == len(listed.items):
        text = f"{text}\n{left_out(0)}"
    return "\n".join(filter(None, [listed.heading, text.replace(f"\n{_SAME_LINE}", _SAME_LINE)]))


def _list_outline(reading: CodeReading, room: int) -> _List:
    """List the outline with signatures if there is room for them, and otherwise with names alone."""
    total = reading.totals["outline"]
    items = _format_entries(reading.outline, has_signature=True)
    if sum(len(item) + 1 for item in items) > room:
        items = _format_entries(reading.outline, has_signature=False)
    if reading.found == "file":
        return _List("" if total else "It has no symbols or headings.", items, total, "outline")
    return _List("Members:" if total else "It has no members.", items, total, "outline")


def _format_entries(entries: Sequence[OutlineEntry], *, has_signature: bool) -> list[str]:
    """Give each entry a line. Fields have only their names, and a run of them shares one."""
    items = []
    for entry, before in zip(entries, [None, *entries], strict=False):
        is_field = entry.kind == "field"
        if is_field and before and (before.kind, before.depth) == ("field", entry.depth):
            items.append(_SAME_LINE + one_line(entry.name, _SIGNATURE_CHARS))
            continue
        place = f"page {entry.page}" if entry.page else _format_range(entry.line, None if is_field else entry.end_line)
        is_signed = has_signature and not is_field and entry.name in entry.signature[:_SIGNATURE_CHARS]
        label = one_line(entry.signature if is_signed else entry.name, _SIGNATURE_CHARS)
        items.append(f"{' ' * entry.depth}{place} {label}")
    return items


def _head_callers(reading: CodeReading) -> str:
    total, sure = reading.totals["callers"], reading.sure_callers
    scope = "complete" if reading.complete else "there may be more"
    if not total:
        return f"No callers or other uses ({scope})."
    counts = f"{sure:,} sure, {total - sure:,} possible" if sure < total else f"{sure:,}, sure"
    return f"Callers and uses ({counts}; {scope}):"


def _format_callers(reading: CodeReading) -> list[str]:
    """Format each use with its line's text, under a heading wherever the kind of use changes."""
    items = []
    kind, path = "", ""
    symbol: str | None = None
    for site in reading.callers:
        site_kind = "Possible:\n" if not site.sure else "" if site.is_call else "Not calls:\n"
        heading = ""
        if site_kind != kind:
            kind, heading, path = site_kind, site_kind, ""
        place = f" :{site.line}" if site.path == path else format_place(site.path, site.line)
        is_named = site.symbol and (site.path, site.symbol) != (path, symbol)
        enclosing = f" {one_line(shorten_name(site.path, site.symbol or ''), _NAME_CHARS)}" if is_named else ""
        items.append(f"{heading}{place}{enclosing}: {site.text}" if site.text else f"{heading}{place}{enclosing}")
        path, symbol = site.path, site.symbol
    return items


def _list_callees(reading: CodeReading) -> _List:
    total = reading.totals["callees"]
    rows = (
        (each.path, (each.line, each.line), each.symbol + ("" if each.sure else " (possible)"))
        for each in reading.callees
    )
    heading = f"It calls ({total:,}):" if total else "It calls nothing in this project."
    return _List(heading, _group_by_file(rows), total, "callees")


def _list_tests(reading: CodeReading) -> _List:
    total, rows = reading.totals["tests"], []
    for test in reading.tests:
        name = one_line(test.title, _SIGNATURE_CHARS) or (test.symbol or "").rpartition(".")[2]
        via = f"via {' > '.join(test.via)}" if test.via else ""
        doubt = "" if test.sure else "(paired by file)" if test.is_paired_only else "(possible)"
        rows.append((test.path, test.lines or (test.line, test.line), f"{name} {via} {doubt}"))
    heading = f"Tests ({total:,}):" if total else "No test was found to reach it."
    return _List(heading, _group_by_file(rows), total, "tests")


def _list_commits(reading: CodeReading) -> _List:
    total = reading.totals["commits"]
    heading = f"Commits ({total:,}), newest first, quoted as data:" if total else "No commit was found to change it."
    return _List(heading, list(map(format_commit, reading.commits)), total, "history")


def _group_by_file(rows: Iterable[tuple[str, tuple[int, int], str]]) -> list[str]:
    items, last_path = [], None
    for path, lines, label in rows:
        place = f" :{_format_range(*lines)}" if path == last_path else format_place(path, *lines)
        items.append(f"{place} {one_line(label, 2 * _NAME_CHARS)}".rstrip())
        last_path = path
    return items
