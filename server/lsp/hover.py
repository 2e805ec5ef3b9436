"""Hover: a symbol's notes, and the documents that mention it."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from urllib.parse import quote

from lsprotocol import types

from postil.protocol.display.notes import failed_attempts, format_labels, is_dated
from postil.protocol.navigation import Annotation, SymbolSite
from postil.protocol.text import clip, format_count, one_line, without_hidden
from postil.server.lsp.decorations import describe_staleness, list_note_commands
from postil.server.lsp.state import EditorState, FileContext

_MAX_NOTES = 6
_MAX_DOCUMENTS = 6
_MAX_FILES_READ = 40
_BODY_CHARS = 1500
_SECONDS_PER_UNIT = {"year": 365 * 86_400, "month": 30 * 86_400, "day": 86_400, "hour": 3600, "minute": 60}
# What could start a link, a tag, an entity, an icon or emphasis. An underscore inside a word starts nothing.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~]|(?<![^\W_])_|_(?![^\W_])|(?<=\$)\(|^[#=+-]|(?<=\])\(")


def hover(state: EditorState, file: FileContext, params: types.HoverParams) -> types.Hover | None:
    """Show the notes on the line and on the symbol under the cursor, then the documents that mention that symbol."""
    line, column = file.lines.from_position(params.position)
    sites = file.client.symbols_at(file.path, line, column)
    annotations = _find_annotations(file, line, sites)
    is_markdown = types.MarkupKind.Markdown in (state.capability("text_document", "hover", "content_format") or ())
    formatter = _HoverFormatter(state, file, is_markdown)
    blocks = [formatter.format_note(annotation) for annotation in annotations[:_MAX_NOTES]]
    if len(annotations) > _MAX_NOTES:
        blocks.append(f"And {format_count(len(annotations) - _MAX_NOTES, 'more note')}.")
    if mentions := formatter.format_mentions(sites):
        blocks.append("\n".join(["Mentioned in:", "", *mentions]))
    if not blocks:
        return None
    kind = types.MarkupKind.Markdown if is_markdown else types.MarkupKind.PlainText
    return types.Hover(contents=types.MarkupContent(kind=kind, value="\n\n---\n\n".join(blocks)))


def _find_annotations(file: FileContext, line: int, sites: list[SymbolSite]) -> list[Annotation]:
    """Return the notes on a line and on the definitions of these symbols, each note once."""
    annotations = [annotation for annotation in file.annotations() if annotation.line == line]
    for site in sites:
        annotations += [other for other in file.annotations(site.path) if other.at.line == site.symbol.line]
    return list({annotation.note.id: annotation for annotation in annotations}.values())


class _HoverFormatter:
    """Formats the parts of a hover as Markdown or plain text. In Markdown, a note's own text is always escaped."""

    def __init__(self, state: EditorState, file: FileContext, is_markdown: bool) -> None:
        self._state = state
        self._file = file
        self._is_markdown = is_markdown

    def format_note(self, annotation: Annotation) -> str:
        """Format a note's title, labels, body and failed attempts, with links to its commands if the editor asked."""
        return "\n\n".join(paragraph for paragraph in self._format_paragraphs(annotation) if paragraph)

    def format_mentions(self, sites: list[SymbolSite]) -> list[str]:
        """Format a list item for each section of another document that mentions one of these symbols."""
        client = self._file.client
        items_by_section: dict[tuple[str, int], str] = {}
        mentions = [mention for site in sites for mention in client.mentions_of(site, _MAX_FILES_READ)]
        for mention in mentions:
            if mention.path == self._file.path:
                continue
            citation = self._escape(one_line(f"{mention.path}:{mention.line}"))
            title = self._escape(one_line(mention.section.title, 80))
            target = quote(self._state.path_to_uri(client, mention.path), safe="/:%")
            link = f"[{citation}]({target}#L{mention.line})" if self._is_markdown else citation
            items_by_section.setdefault((mention.path, mention.section.line), f"- {link} {title}".rstrip())
        items = list(items_by_section.values())
        if len(items) > _MAX_DOCUMENTS:
            return [*items[:_MAX_DOCUMENTS], f"- and {len(items) - _MAX_DOCUMENTS} more"]
        return items

    def _format_paragraphs(self, annotation: Annotation) -> Iterator[str]:
        note = annotation.note
        yield self._make_bold(one_line(note.title))
        anchor_state = f"⚠ {describe_staleness(annotation)}" if annotation.is_in_doubt else annotation.at.state
        age = _format_age(note.updated_at, self._file.client.now) if is_dated(note) else "undated"
        yield self._escape(f"{format_labels(note, False)} · {age} · {anchor_state}")
        body = [] if note.body == note.title else clip(without_hidden(note.body), _BODY_CHARS).split("\n")
        steps = [f"{number}. {one_line(step, 200)}" for number, step in enumerate(note.steps[:12], 1)]
        yield "  \n".join(self._escape(line.strip()) for line in (*body, *steps) if line.strip())
        if failures := failed_attempts(note):
            yield "\n".join(f"- Failed: {self._escape(one_line(failure, 300))}" for failure in failures[:5])
        if self._is_markdown and self._state.overrides.get("command_links") is True:
            arguments = quote(json.dumps([{"uri": self._file.uri, "id": note.id}]), safe="")
            commands = list_note_commands(annotation)
            yield " · ".join(f"[{verb}](command:{name}?{arguments})" for verb, name in commands.items())

    def _make_bold(self, text: str) -> str:
        return f"**{self._escape(text)}**" if self._is_markdown else text

    def _escape(self, text: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", text) if self._is_markdown else text


def _format_age(then: datetime, now: datetime) -> str:
    seconds = (now - then).total_seconds()
    for unit, unit_seconds in _SECONDS_PER_UNIT.items():
        if seconds >= unit_seconds:
            return f"{format_count(int(seconds // unit_seconds), unit)} ago"
    return "just now"
