"""Reading an instructions file such as AGENTS.md into an import's batch.

The file is split at its headings. Each list item under a rule-like heading becomes a rule, and the rest of each
section becomes one note.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from postil.extractors.decoding import decode
from postil.extractors.documents.inline import plain_title
from postil.memory.features.notes.remember import rule_title
from postil.memory.features.transfer.batch import ImportBatch, ImportedNote
from postil.memory.features.transfer.instructions.headings import (
    SectionKind,
    classify_heading,
    is_obligation,
    is_prohibition,
    is_remedy,
    is_unfinished_prohibition,
    strip_decoration,
)
from postil.memory.features.transfer.instructions.markdown import (
    is_list,
    line_number,
    parse_blocks,
    render_blocks,
    render_list_item,
    render_paragraph,
)
from postil.memory.features.transfer.instructions.prohibitions import parse_rule
from postil.memory.features.transfer.markdown_export import is_markdown_export
from postil.memory.features.transfer.parsing import stable_id
from postil.memory.features.transfer.validation import MAX_TITLE_CHARS
from postil.memory.workspace import external
from postil.protocol.errors import OverLimit, Unreadable
from postil.protocol.stored.notes import Kind, Note, RuleKind
from postil.protocol.text import one_line

MAX_ENTRIES = 1000
MAX_IMPORT_BYTES = 2_000_000
_MAX_LINES = 20_000
_MAX_HEADING_LABEL_CHARS = 60
_SUFFIXES = (".md", ".markdown", ".mdc", ".txt")


class _Instruction(NamedTuple):
    """A rule or note of the file, with the line that it starts on."""

    line: int
    title: str
    body: str
    kind: Kind
    rule: RuleKind | None = None


@dataclass
class _InstructionSection:
    """A heading, and the blocks between it and the next heading of any level."""

    title: str
    level: int
    line: int
    kind: SectionKind | None
    blocks: list[SyntaxTreeNode] = field(default_factory=list)


def is_instructions_file(path: PurePath) -> bool:
    """Whether the name is that of an instructions file, such as AGENTS.md or .cursorrules."""
    return path.suffix.lower() in _SUFFIXES or path.name.lower().endswith("rules")


def read_file(batch: ImportBatch, path: Path) -> None:
    """Add the rules and notes of a file on the disk."""
    read_content(batch, path, external.read_file(path, MAX_IMPORT_BYTES + 1))


def read_content(batch: ImportBatch, path: PurePath, content: bytes) -> None:
    """Add the rules and notes in a file's content, all as the user's. `path` is only a label."""
    if len(content) > MAX_IMPORT_BYTES or (text := decode(content, batch.encodings)).count("\n") > _MAX_LINES:
        raise OverLimit(f"{path} is over {MAX_IMPORT_BYTES:,} bytes or {_MAX_LINES:,} lines. Split the file.")
    if is_markdown_export(text):
        raise Unreadable("it is a Markdown export, which is only for reading. Import a JSON export")
    entries = [entry for section in _split_sections(text) for entry in _parse_section(section)]
    if len(entries) > MAX_ENTRIES:
        raise OverLimit(f"{path} has {len(entries):,} entries, and the limit is {MAX_ENTRIES:,}. Split the file.")
    name = one_line(path.name)
    for entry in entries:
        wording = one_line(entry.body if entry.rule else f"{entry.title} {entry.body}").casefold()
        note = Note(
            id=stable_id("n", "instructions", entry.rule or "", wording),
            title=entry.title,
            body=entry.body,
            kind=entry.kind,
            rule=entry.rule,
            author="user",
            priority=2 if entry.rule else 0,
            created_at=batch.now,
            updated_at=batch.now,
            metadata={"imported_from": name},
        )
        label = f"{path}:{entry.line}"
        with batch.skip_on_error(label):
            batch.add_note(ImportedNote(note, label, source=name))


def _split_sections(text: str) -> list[_InstructionSection]:
    """Split a file at its headings. The first section is the text above them all, and has no title."""
    sections = [_InstructionSection("", 0, 1, None)]
    ancestors: list[_InstructionSection] = []
    for block in parse_blocks(text):
        if block.type != "heading":
            sections[-1].blocks.append(block)
            continue
        title, level = plain_title(block.children[0].content), int(block.tag[1])
        ancestors = [section for section in ancestors if section.level < level]
        parent_kind = ancestors[-1].kind if ancestors else None
        section = _InstructionSection(title, level, line_number(block), _classify_section(title, parent_kind))
        sections.append(section)
        ancestors.append(section)
    return sections


def _classify_section(title: str, parent_kind: SectionKind | None) -> SectionKind | None:
    """Return the kind that a section's heading gives it, or else its parent's."""
    if parent_kind == "never":
        if is_remedy(title):
            return "must"
        if not (is_obligation(title) or is_prohibition(title)):
            return "never"  # "Style" below "Never" narrows the subject, and does not lift the prohibition.
    return classify_heading(title) or parent_kind


def _parse_section(section: _InstructionSection) -> Iterator[_Instruction]:
    """Yield the rules of a section, and then one note for its other blocks."""
    list_kind = section.kind
    prefix = ""
    prose: list[SyntaxTreeNode] = []
    if is_unfinished_prohibition(section.title) and section.blocks and is_list(section.blocks[0]):
        list_kind, prefix = "must", f"{strip_decoration(section.title).rstrip(':：')}:"
    elif is_prohibition(section.title):
        yield _build_rule(section.line, strip_decoration(section.title), "must")
    for block, next_block in zip(section.blocks, [*section.blocks[1:], None], strict=False):
        if block.type == "paragraph" and next_block and is_list(next_block):
            text = render_paragraph(block)
            if label_kind := _classify_label(text, section.kind):
                list_kind, prefix = label_kind, ""
                continue
            if _is_label(text):
                list_kind = section.kind
                if list_kind in ("must", "never"):
                    prefix = text
                    continue
        if is_list(block) and list_kind in ("must", "never"):
            yield from _parse_rule_list(block, list_kind, prefix)
        else:
            prefix = ""
            prose.append(block)
    if body := render_blocks(prose):
        kind: Kind = "fact" if section.kind in (None, "must", "never") else section.kind
        title = one_line(section.title or body.partition("\n")[0].removeprefix("- "), MAX_TITLE_CHARS)
        yield _Instruction(section.line, title, body, kind)


def _parse_rule_list(items: SyntaxTreeNode, kind: SectionKind | None, prefix: str) -> Iterator[_Instruction]:
    """Yield a rule for each item of a list. `prefix` is the line that they complete, such as "When writing tests:"."""
    for item in items.children:
        head, *rest = item.children or [item]
        has_sublists = rest and head.type == "paragraph" and all(map(is_list, rest))
        if has_sublists and _is_label(label := render_paragraph(head)):
            label_kind = _classify_label(label, kind)
            nested_prefix = prefix if label_kind else f"{prefix} {label}".strip()
            for sublist in rest:
                yield from _parse_rule_list(sublist, label_kind or kind, nested_prefix)
        elif text := render_list_item(item):
            yield _build_rule(line_number(item), f"{prefix} {text}".strip(), kind)


def _build_rule(line: int, text: str, list_kind: SectionKind | None) -> _Instruction:
    rule, body = parse_rule(text, among_prohibitions=list_kind == "never")
    return _Instruction(line, rule_title(body), body, "rule", rule)


def _classify_label(text: str, parent_kind: SectionKind | None) -> SectionKind | None:
    """Return `must` or `never` for a line such as "Never:", which heads the list below it as a heading would."""
    if not _is_label(text):
        return None
    if parent_kind == "never" and is_remedy(text):
        return "must"
    kind = classify_heading(text) if len(text) <= _MAX_HEADING_LABEL_CHARS else None
    if kind == "must" and parent_kind == "never" and not is_obligation(text):
        return "never"
    return kind if kind in ("must", "never") else None


def _is_label(text: str) -> bool:
    """Whether a line can introduce a list: it ends in a colon, or it is all bold."""
    if len(text) > MAX_TITLE_CHARS:  # It would be repeated in every item below it.
        return False
    return text.rstrip("*_ ").endswith((":", "：")) or re.fullmatch(r"(\*\*|__)[^*_]+\1", text) is not None
