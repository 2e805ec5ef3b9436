"""Splitting an instructions file at its headings, into the rules, the note and the includes of each section."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from postil.extractors.documents.inline import plain_title
from postil.memory.features.transfer.instructions.headings import (
    MAX_HEADING_CHARS,
    NEGATIVE_STANCES,
    Stance,
    classify_heading,
    find_note_kind,
    is_familiar,
)
from postil.memory.features.transfer.instructions.markdown import line_number, parse_blocks, render_blocks
from postil.memory.features.transfer.instructions.prohibitions import opens_with_prohibition
from postil.memory.features.transfer.instructions.rules import Rule, RulesAndProse, find_rules
from postil.memory.features.transfer.instructions.sentences import is_condition, mask_code, strip_decoration
from postil.memory.features.transfer.validation import MAX_TITLE_CHARS
from postil.protocol.stored.notes import Kind, RuleKind
from postil.protocol.text import one_line

_INCLUDE = re.compile(r"(?<![^\s(*：，])@((?:\\ |[^\s@`*,;()，。；（）])+)")
_ONLY_INCLUDES = re.compile(r"(?:(?:- )?@\S+\.(?:md|mdc|markdown|txt)(?:\s+|$))+")


class Entry(NamedTuple):
    """A rule or note of the file, with the line that it starts on. A rule has no title of its own."""

    line: int
    title: str
    body: str
    kind: Kind
    rule: RuleKind | None = None


class Include(NamedTuple):
    """An `@path` in the file, with what the heading above it says of the text that it stands for."""

    line: int
    path: str
    stance: Stance


@dataclass
class InstructionSection:
    """A heading, and the blocks between it and the next heading of any level."""

    title: str
    level: int
    line: int
    stance: Stance
    ancestors: list["InstructionSection"] = field(default_factory=list)
    blocks: list[SyntaxTreeNode] = field(default_factory=list)
    is_file_title: bool = False


def split_sections(text: str, stance: Stance) -> list[InstructionSection]:
    """Split a file at its headings. The first section is the text above them all, and has no title."""
    sections = [InstructionSection("", 0, 1, stance)]
    for block in parse_blocks(text):
        if block.type != "heading":
            sections[-1].blocks.append(block)
            continue
        title, level = plain_title(block.children[0].content), int(block.tag[1])
        ancestors = [section for section in (*sections[-1].ancestors, sections[-1]) if 0 < section.level < level]
        own_stance = classify_heading(title, _stance_below(ancestors[-1]) if ancestors else stance)
        is_file_title = level == 1 and len(sections) == 1
        sections.append(
            InstructionSection(title, level, line_number(block), own_stance, ancestors, is_file_title=is_file_title)
        )
    return sections


def read_entries(section: InstructionSection, *, binds: bool) -> Iterator[Entry]:
    """Yield the rules of a section, and then one note for the rest. Without `binds`, all of it is the note."""
    lineage = [*section.ancestors, section]
    found = RulesAndProse(prose=section.blocks)
    if binds:
        titles = [each.title for each in lineage if len(each.title) <= MAX_HEADING_CHARS]
        conditions = [strip_decoration(title) for title in titles if is_condition(title)]
        found = find_rules(section.title, section.line, section.stance, conditions, section.blocks)
    for rule in found.rules:
        yield Entry(rule.line, "", _with_unfamiliar_headings(rule, lineage), "rule", rule.kind)
    body = render_blocks(found.prose)
    if body and not _ONLY_INCLUDES.fullmatch(body):
        kinds = [said for each in lineage if (said := find_note_kind(each.title))]
        kind: Kind = kinds[-1] if kinds and section.stance is not Stance.RULES else "fact"
        # Found by itself, "Logging" would not say that it lists what is bad, nor "Bad" what it is about.
        is_negative = section.stance in NEGATIVE_STANCES
        title = ": ".join(each.title for each in lineage) if is_negative else section.title
        title = title or body.partition("\n")[0].removeprefix("- ")
        yield Entry(section.line, one_line(title, MAX_TITLE_CHARS), body, kind)


def find_includes(section: InstructionSection) -> Iterator[Include]:
    """Yield each `@path` of a section that is not in code."""
    for node in (node for block in section.blocks for node in block.walk() if node.type == "inline"):
        for match in _INCLUDE.finditer(mask_code(node.content)):
            path = match[1].rstrip(".:!?").replace("\\ ", " ").replace("\\", "/").partition("#")[0]
            yield Include(line_number(node), path, _stance_below(section))


def _with_unfamiliar_headings(rule: Rule, lineage: list[InstructionSection]) -> str:
    """Return a rule's body after the headings that may change its meaning, since no word list knows them all."""
    if rule.kind == "never" or opens_with_prohibition(rule.body):
        return rule.body
    titles = [strip_decoration(each.title).rstrip(":：") for each in lineage if not each.is_file_title]
    kept = [
        title
        for title in titles
        if len(title) <= MAX_HEADING_CHARS and not (is_familiar(title) or rule.body.startswith(title))
        if not (is_condition(title) or opens_with_prohibition(title))
    ]
    return ": ".join([*kept, rule.body])


def _stance_below(section: InstructionSection) -> Stance:
    """Return the stance that a section hands down. A title such as "Example App" is a name, and hands down none."""
    is_name = section.level == 1 and section.stance in (Stance.UNCLEAR, Stance.EXAMPLES, Stance.NOTES)
    if is_name and not re.search(
        r"(?i)\b(?:bad|wrong|not|never|avoid|examples|deprecated)\b|[反错禁不]", section.title
    ):
        return Stance.NEUTRAL
    return section.stance
