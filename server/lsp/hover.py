"""Hover: a symbol's notes, and the documents that mention it."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from urllib.parse import quote

from lsprotocol import types

from postil.protocol.display.notes import failed_attempts, is_dated, labels
from postil.protocol.navigation import Annotation, SymbolSite
from postil.protocol.text import clip, counted, one_line, without_hidden
from postil.server.lsp.decorations import commands_for, doubt_of
from postil.server.lsp.workspace import View, Workspace

_MAX_NOTES = 6
_MAX_DOCUMENTS = 6
_MAX_FILES_READ = 40
_BODY_CHARS = 1500
# What could start a link, a tag, an entity, an icon or emphasis. An underscore inside a word starts nothing.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~]|(?<![^\W_])_|_(?![^\W_])|(?<=\$)\(|^[#=+-]|(?<=\])\(")


def hover(workspace: Workspace, view: View, params: types.HoverParams) -> types.Hover | None:
    line, column = view.lines.place(params.position)
    meant = view.client.symbols_at(view.path, line, column)
    found = [item for item in view.client.annotations(view.path) if item.line == line]
    for defined in meant:
        found += [item for item in view.client.annotations(defined.path) if item.at.line == defined.symbol.line]
    found = list({item.note.id: item for item in found}.values())
    is_markdown = types.MarkupKind.Markdown in (workspace.can("text_document", "hover", "content_format") or ())
    page = _Page(workspace, view, is_markdown)
    blocks = ["\n\n".join(filter(None, page.note(item))) for item in found[:_MAX_NOTES]]
    if len(found) > _MAX_NOTES:
        blocks.append(f"And {counted(len(found) - _MAX_NOTES, 'more note')}.")
    if documents := page.documents(meant):
        blocks.append("\n".join(["Mentioned in:", "", *documents]))
    kind = types.MarkupKind.Markdown if is_markdown else types.MarkupKind.PlainText
    return types.Hover(contents=types.MarkupContent(kind=kind, value="\n\n---\n\n".join(blocks))) if blocks else None


class _Page:
    def __init__(self, workspace: Workspace, view: View, is_markdown: bool) -> None:
        self._workspace, self._view, self._is_markdown = workspace, view, is_markdown

    def note(self, item: Annotation) -> Iterator[str]:
        note = item.note
        yield self._strong(one_line(note.title))
        state = f"⚠ {doubt_of(item)}" if item.is_in_doubt else item.at.state
        age = _age(note.updated_at, self._view.client.now) if is_dated(note) else "undated"
        yield self._text(f"{labels(note, False)} · {age} · {state}")
        body = [] if note.body == note.title else clip(without_hidden(note.body), _BODY_CHARS).split("\n")
        steps = [f"{number}. {one_line(step, 200)}" for number, step in enumerate(note.steps[:12], 1)]
        yield "  \n".join(self._text(line.strip()) for line in (*body, *steps) if line.strip())
        if failures := failed_attempts(note):
            yield "\n".join(f"- Failed: {self._text(one_line(failure, 300))}" for failure in failures[:5])
        if self._is_markdown and self._workspace.overrides.get("command_links") is True:
            arguments = quote(json.dumps([{"uri": self._view.uri, "id": note.id}]), safe="")
            yield " · ".join(f"[{verb}](command:{name}?{arguments})" for verb, name in commands_for(item).items())

    def documents(self, meant: list[SymbolSite]) -> list[str]:
        client = self._view.client
        lines: dict[tuple[str, int], str] = {}
        mentions = [item for defined in meant for item in client.mentions_of(defined, _MAX_FILES_READ)]
        for item in mentions:
            if item.path == self._view.path:
                continue
            place = self._text(one_line(f"{item.path}:{item.line}"))
            title = self._text(one_line(item.section.title, 80))
            target = quote(self._workspace.uri_of(client, item.path), safe="/:%")
            link = f"[{place}]({target}#L{item.line})" if self._is_markdown else place
            lines.setdefault((item.path, item.section.line), f"- {link} {title}".rstrip())
        more = [f"- and {len(lines) - _MAX_DOCUMENTS} more"] if len(lines) > _MAX_DOCUMENTS else []
        return [*list(lines.values())[:_MAX_DOCUMENTS], *more]

    def _strong(self, text: str) -> str:
        return f"**{self._text(text)}**" if self._is_markdown else text

    def _text(self, text: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", text) if self._is_markdown else text


def _age(then: datetime, now: datetime) -> str:
    seconds = (now - then).total_seconds()
    for unit, length in (
        ("year", 365 * 86_400),
        ("month", 30 * 86_400),
        ("day", 86_400),
        ("hour", 3600),
        ("minute", 60),
    ):
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"
