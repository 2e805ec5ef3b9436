"""An instructions file such as AGENTS.md: list items under rule-like headings are rules, and other sections notes."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from textwrap import indent
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from postil.extractors.decoding import decode
from postil.extractors.documents.inline import plain_title
from postil.memory.features.notes.remember import rule_title
from postil.memory.features.transfer.as_markdown import is_markdown_export
from postil.memory.features.transfer.batch import ImportBatch, ImportedNote, stable_id
from postil.memory.features.transfer.instructions.headings import (
    Meaning,
    bare,
    is_obligation,
    is_prohibition,
    is_remedy,
    is_unfinished,
    meaning_of,
)
from postil.memory.features.transfer.instructions.prohibitions import rule_of
from postil.memory.features.transfer.validation import MAX_TITLE_CHARS
from postil.protocol.errors import OverLimit, Unreadable
from postil.protocol.methods.panel import MAX_IMPORT_BYTES
from postil.protocol.stored.notes import Kind, Note, RuleKind
from postil.protocol.text import one_line

MAX_ENTRIES = 1000
_MAX_LINES = 20_000
_SUFFIXES = (".md", ".markdown", ".mdc", ".txt")
_PARSER = MarkdownIt("commonmark").disable("inline")
_LISTS = ("bullet_list", "ordered_list")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n[\w-]+ *:.*?\n---[ \t]*$", re.DOTALL | re.MULTILINE)
_OTHER_BULLET = re.compile(
    r"^([ \t]*)(?:[•◦▪▫●○■‣⁃·・][ \t\xa0]*|[–—*+-][ \t\xa0\u3000]+(?=\w)|(?:\d+[、．）]|[（(]\d+[)）]) *)"
)
_TIGHT_HEADING = re.compile(r"^(#{2,6}(?=[^#\s])|#(?=[^\0-\x7f]))")


class _Entry(NamedTuple):
    line: int
    title: str
    body: str
    kind: Kind
    rule: RuleKind | None = None


@dataclass
class _Section:
    title: str
    level: int
    line: int
    meaning: Meaning | None
    blocks: list[SyntaxTreeNode] = field(default_factory=list)


def is_named_so(path: PurePath) -> bool:
    return path.suffix.lower() in _SUFFIXES or path.name.lower().endswith("rules")


def read(batch: ImportBatch, path: Path) -> None:
    with path.open("rb") as file:
        read_content(batch, path, file.read(MAX_IMPORT_BYTES + 1))


def read_content(batch: ImportBatch, path: PurePath, content: bytes) -> None:
    if len(content) > MAX_IMPORT_BYTES or (text := decode(content)).count("\n") > _MAX_LINES:
        raise OverLimit(f"{path} is over {MAX_IMPORT_BYTES:,} bytes or {_MAX_LINES:,} lines. Split the file.")
    if is_markdown_export(text):
        raise Unreadable("it is a Markdown export, which is only for reading. Import a JSON export")
    entries = [entry for section in _sections(text) for entry in _entries(section)]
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
        with batch.item(label := f"{path}:{entry.line}"):
            batch.add_note(ImportedNote(note, label, source=name))


def without_comments(text: str) -> str:
    """Only as far as the last `-->`, or each opening beyond it would be followed to the end."""
    closed, end, rest = text.rpartition("-->")
    return re.sub(r"<!--.*?-->", "", closed + end, flags=re.DOTALL) + rest


def _sections(text: str) -> list[_Section]:
    sections = [_Section("", 0, 1, None)]
    above: list[_Section] = []
    for node in SyntaxTreeNode(_PARSER.parse(_as_commonmark(text))).children:
        if node.type != "heading":
            sections[-1].blocks.append(node)
            continue
        title, level = plain_title(node.children[0].content), int(node.tag[1])
        above = [section for section in above if section.level < level]
        inherited = above[-1].meaning if above else None
        meaning = meaning_of(title) or inherited
        # "Style" below "Never" narrows the subject, and does not lift the prohibition.
        if inherited == "never" and is_remedy(title):
            meaning = "must"
        elif inherited == "never" and not (is_obligation(title) or is_prohibition(title)):
            meaning = inherited
        sections.append(_Section(title, level, _line(node), meaning))
        above.append(sections[-1])
    return sections


def _as_commonmark(text: str) -> str:
    """Every line keeps its number, and fenced code its marks."""
    text = "\n".join(line.rstrip() for line in unicodedata.normalize("NFC", text).split("\n"))
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    fences = [token.map for token in _PARSER.parse(text) if token.type == "fence" and token.map]
    fenced = {number for start, end in fences for number in range(start, end)}
    return "\n".join(
        line if number in fenced else _TIGHT_HEADING.sub(r"\1 ", _OTHER_BULLET.sub(r"\1- ", line))
        for number, line in enumerate(text.split("\n"))
    )


def _entries(section: _Section) -> Iterator[_Entry]:
    meaning, opening, prose = section.meaning, "", list[SyntaxTreeNode]()
    if is_unfinished(section.title) and section.blocks and section.blocks[0].type in _LISTS:
        meaning, opening = "must", f"{bare(section.title).rstrip(':：')}:"
    elif is_prohibition(section.title):
        yield _rule(section.line, bare(section.title), "must")
    for block, following in zip(section.blocks, [*section.blocks[1:], None], strict=False):
        if following and following.type in _LISTS and block.type == "paragraph":
            if lead := _lead_in(_text(block), section.meaning):
                meaning, opening = lead, ""
                continue
            if _is_label(_text(block)):
                meaning = section.meaning
                if meaning in ("must", "never"):
                    opening = _text(block)
                    continue
        if block.type in _LISTS and meaning in ("must", "never"):
            yield from _rules(block, meaning, opening)
        else:
            opening = ""
            prose.append(block)
    if body := _rendered(prose):
        kind: Kind = "fact" if section.meaning in (None, "must", "never") else section.meaning
        title = one_line(section.title or body.partition("\n")[0].removeprefix("- "), MAX_TITLE_CHARS)
        yield _Entry(section.line, title, body, kind)


def _rules(items: SyntaxTreeNode, meaning: Meaning | None, opening: str = "") -> Iterator[_Entry]:
    """`opening` is the line that the items complete, such as "When writing tests:"."""
    for item in items.children:
        head, *rest = item.children or [item]
        is_group = rest and head.type == "paragraph" and all(block.type in _LISTS for block in rest)
        if is_group and _is_label(label := _text(head)):
            lead = _lead_in(label, meaning)
            for nested in rest:
                yield from _rules(nested, lead or meaning, opening if lead else f"{opening} {label}".strip())
        elif text := _item(item):
            yield _rule(_line(item), f"{opening} {text}".strip(), meaning)


def _rule(line: int, text: str, meaning: Meaning | None) -> _Entry:
    rule, body = rule_of(text, among_prohibitions=meaning == "never")
    return _Entry(line, rule_title(body), body, "rule", rule)


def _lead_in(text: str, around: Meaning | None) -> Meaning | None:
    """A line such as "Never:" heads the list below it as a heading would."""
    meaning = meaning_of(text) if _is_label(text) and len(text) <= 60 else None
    if around == "never" and _is_label(text) and is_remedy(text):
        return "must"
    if meaning == "must" and around == "never" and not is_obligation(text):
        return around
    return meaning if meaning in ("must", "never") else None


def _is_label(text: str) -> bool:
    if len(text) > MAX_TITLE_CHARS:  # It would be repeated in every item below it.
        return False
    return text.rstrip("*_ ").endswith((":", "：")) or re.fullmatch(r"(\*\*|__)[^*_]+\1", text) is not None


def _rendered(blocks: list[SyntaxTreeNode], between: str = "\n\n") -> str:
    """One spelling for all the ways to write the same Markdown."""
    text, previous = "", ""
    for block in blocks:
        if part := _block(block):
            text += ("\n" if previous in _LISTS and block.type in _LISTS else between) + part
            previous = block.type
    return text.strip()


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "paragraph" | "heading":
            return _text(node)
        case "bullet_list" | "ordered_list":
            return "\n".join("- " + indent(_item(item), "  ").lstrip() for item in node.children)
        case "fence" | "code_block":
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", node.content))])
            return f"{fence}{node.info.strip()}\n{node.content.rstrip()}\n{fence}"
        case "blockquote":
            return indent(_rendered(node.children), "> ")
        case "html_block":
            return without_comments(node.content).strip()
    return ""


def _item(node: SyntaxTreeNode) -> str:
    return _rendered(node.children, "\n").removeprefix("[ ] ")


def _text(node: SyntaxTreeNode) -> str:
    lines = list(map(one_line, node.children[0].content.split("\n")))
    return ("\n" if "|" in lines[0] else " ").join(lines)  # A table keeps its rows.


def _line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 1
