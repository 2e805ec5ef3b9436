"""Finding the rules in the blocks below one heading.

The sentence decides, and the heading only says how sure the sentence must be. Whatever is not surely a rule is left for
the section's note, where it keeps its heading and binds nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from postil.memory.features.transfer.instructions.headings import (
    MAX_HEADING_CHARS,
    NEGATIVE_STANCES,
    Stance,
    classify_heading,
    is_ban,
    marks_a_bad_example,
    only_introduces,
)
from postil.memory.features.transfer.instructions.markdown import (
    is_label,
    is_list,
    line_number,
    render_blocks,
    render_list_item,
    render_paragraph,
)
from postil.memory.features.transfer.instructions.prohibitions import (
    opens_with_prohibition,
    word_listed_prohibition,
    word_rule,
)
from postil.memory.features.transfer.instructions.sentences import (
    Force,
    is_condition,
    measure_force,
    opens_with_verb,
    plain_words,
    split_sentences,
    strip_decoration,
)
from postil.protocol.stored.notes import RuleKind

_LEAST_FORCE_OF_ITEM = {Stance.RULES: Force.FRAGMENT, Stance.GUIDANCE: Force.ACTION, Stance.NEUTRAL: Force.ADVICE}
_LEAST_FORCE_OF_PROSE = {Stance.RULES: Force.ADVICE, Stance.GUIDANCE: Force.ADVICE}
_MAX_QUOTED_CODE_CHARS = 300
_POINTS_AHEAD = re.compile(r"\b(?:this|these|following|below|here|(?:the|this) list)\b|以下|下列|如下|下面")
_TABLE_RULE = re.compile(r"\A\||\n[ :|-]*-[ :]*\|")
_POINTS_BACK = re.compile(r"(?:\S+ ){0,4}(?:it|they|them|these|those|this|that one|there)\b|otherwise|[它其这]")
_CONTINUES = re.compile(r"(?:instead|but|except|unless|however|otherwise|the (?:only |one )?exception)\b|但|除非|而是")


class Rule(NamedTuple):
    """A rule, with the line that it starts on."""

    line: int
    kind: RuleKind
    body: str


@dataclass(frozen=True)
class _Context:
    """What the headings and labels above a block say of it."""

    stance: Stance
    prefix: str = ""
    """Says when the block's rules apply, and is put before each."""

    def below(self, label: str) -> "_Context":
        """Return the context of what a label such as "Never:" or "When writing tests:" introduces."""
        stance = classify_heading(label, self.stance)
        is_plain = not (is_ban(label) or only_introduces(label)) and stance is not Stance.RULES
        if stance is Stance.FORBIDDEN and is_plain and len(label.split()) > 3:
            stance = Stance.UNCLEAR
        if not (is_plain or is_condition(label)):
            return _Context(stance, self.prefix)
        return _Context(stance, f"{self.prefix}{_with_colon(label)} ")

    def after(self, label: str, outer: "_Context") -> "_Context":
        """Return the context of the label that follows this context's. "Python:" after "Bad:" may be a part of it."""
        context = outer.below(label)
        was_negative = self != outer and self.stance in (Stance.FORBIDDEN, Stance.MISTAKES, Stance.EXAMPLES)
        if was_negative and context.stance not in NEGATIVE_STANCES:
            says_nothing = classify_heading(label, Stance.UNCLEAR) is Stance.UNCLEAR
            return replace(context, stance=Stance.MISTAKES) if says_nothing else context
        return context

    def rule(self, line: int, kind: RuleKind, body: str, text: str) -> Rule:
        """Build a rule from the wording of `text`. After a prefix, a prohibition keeps its own negation."""
        if self.prefix and kind == "never" and body != text.lstrip("❌🚫 "):
            kind, body = "must", text
        return Rule(line, kind, f"{self.prefix}{body}")


@dataclass
class RulesAndProse:
    """The rules of some blocks, and the text that is left for a note."""

    rules: list[Rule] = field(default_factory=list)
    prose: list[SyntaxTreeNode] = field(default_factory=list)
    """Blocks, and single items of lists."""


def find_rules(
    heading: str, line: int, stance: Stance, conditions: list[str], blocks: list[SyntaxTreeNode]
) -> RulesAndProse:
    """Read a section. `conditions` are the headings, its own among them, that say when it applies."""
    found = RulesAndProse()
    context = _Context(stance, "".join(f"{_with_colon(condition)} " for condition in conditions))
    title = strip_decoration(heading)
    if _is_order_itself(heading, stance):
        is_unfinished = len(title.split()) <= 3 and re.fullmatch(r"(?i)(?:do not|\S+) \w+:?|\w{4}：?", title)
        if blocks and is_list(blocks[0]) and (is_unfinished or _POINTS_AHEAD.search(plain_words(title))):
            found.rules += _complete_order(line, _with_colon(title), blocks[0], _Context(stance))
            blocks = blocks[1:]
        elif not is_unfinished:
            found.rules.append(Rule(line, *word_rule(title)))
    _read_blocks(blocks, context, found)
    return found


def _is_order_itself(heading: str, stance: Stance) -> bool:
    """Whether a heading is a rule, such as "Never commit keys", and not the name of a list of them."""
    if stance in (Stance.EXAMPLES, Stance.MISTAKES) or is_ban(heading) or only_introduces(heading):
        return False
    words = plain_words(heading)
    if opens_with_prohibition(strip_decoration(heading)):
        return not re.match(r"\S+ (?:rules?|list|and|or)\b", words)
    return bool(re.match(r"ask (?:first|before)|always \w+ \S", words)) and opens_with_verb(words)


def _read_blocks(blocks: list[SyntaxTreeNode], section: _Context, found: RulesAndProse) -> None:
    context, label = section, None
    taken = None
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block is taken:
            continue
        if is_list(block):
            left = _read_list(block, context, found)
            if label and left:
                found.prose.append(label)
            found.prose += left
            label = None
            continue
        if label:
            found.prose.append(label)
            label = None
        if block.type == "blockquote":
            quoted = RulesAndProse(found.rules)
            _read_blocks(block.children, _without_presumption(context), quoted)
            if is_label(quote := render_blocks(block.children)):
                context = context.after(quote, section)
        if block.type in ("html_block", "paragraph") and (
            tagged := _read_tag(render_blocks([block]), context, section)
        ):
            context = tagged
            found.prose.append(block)
            continue
        if block.type != "paragraph" or _TABLE_RULE.search(text := render_paragraph(block)):
            found.prose.append(block)
            continue

        *sentences, last = split_sentences(text) or [""]
        line, has_list = line_number(block), bool(following and is_list(following))
        introduces = following is not None and _introduces(last, has_list=has_list)
        if not introduces:
            sentences.append(last)
        is_whole = _read_prose(line, sentences, context, found)
        if not (introduces and following):
            if not is_whole:
                found.prose.append(block)
            context = _after_prose(text, context, section)
        elif has_list and _is_unfinished_order(last, section):
            found.rules += _complete_order(line, last, following, section)
            if not is_whole:
                found.prose.append(block)
            context, taken = _without_presumption(section), following
        else:
            if not has_list:
                found.rules += _read_order_above_code(line, last, following, section)
            context = context.after(last, section)
            if is_whole:
                label = block
            else:
                found.prose.append(block)
    if label:
        found.prose.append(label)


def _read_tag(text: str, context: _Context, section: _Context) -> _Context | None:
    """Return the context after a block that starts with a tag, such as `<bad>`, or None for any other block."""
    if not re.match(r"</?[A-Za-z]", text):
        return None
    if text.startswith("</"):
        return section
    said = classify_heading(re.sub(r"[\W_]+", " ", text[:MAX_HEADING_CHARS]), Stance.NEUTRAL)
    return replace(section, stance=said) if said in NEGATIVE_STANCES else context


def _introduces(sentence: str, *, has_list: bool) -> bool:
    """Whether a paragraph's last sentence is the label of what follows it."""
    if len(sentence) > MAX_HEADING_CHARS:  # It would be repeated in every item below it.
        return False
    is_sentence = measure_force(sentence) == Force.ORDER and not is_ban(sentence) and not only_introduces(sentence)
    if sentence.rstrip("*_ ").endswith((":", "：")) or (is_label(sentence) and not is_sentence):
        return True
    is_unfinished = not is_sentence and not sentence.rstrip("*_ ").endswith((".", "!", "。", "！"))
    return has_list and bool(is_unfinished or is_ban(sentence) or _POINTS_AHEAD.search(plain_words(sentence)))


def _after_prose(text: str, context: _Context, section: _Context) -> _Context:
    """Return the context after a paragraph, which ends a label's reach and may have changed what a list means."""
    if context != section:
        return _without_presumption(section) if context.stance in NEGATIVE_STANCES else section
    said = classify_heading(text, Stance.NEUTRAL)
    if section.stance is Stance.FORBIDDEN:
        is_lifted = said in (Stance.GUIDANCE, Stance.RULES) or re.search(r"\b(?:instead|fine|allowed)\b", text.lower())
        return replace(section, stance=Stance.UNCLEAR) if is_lifted else section
    is_doubtful = said in (Stance.EXAMPLES, Stance.MISTAKES) and measure_force(text) < Force.ACTION
    return _without_presumption(section) if is_doubtful else section


def _without_presumption(context: _Context) -> _Context:
    """Return a context in which only a sentence's own words make it a rule."""
    is_strict = context.stance in (Stance.EXAMPLES, Stance.MISTAKES)
    return context if is_strict else replace(context, stance=Stance.UNCLEAR)


def _read_list(items: SyntaxTreeNode, outer: _Context, found: RulesAndProse) -> list[SyntaxTreeNode]:
    """Add the rules of a list, and return the items that are not wholly rules."""
    if (
        items.type == "ordered_list"
        and outer.stance in (Stance.GUIDANCE, Stance.NEUTRAL)
        and not is_condition(outer.prefix)
    ):
        outer = replace(outer, stance=Stance.NOTES)  # They are steps, which hold only in their order.
    context, left = outer, []
    for item in items.children:
        text = render_list_item(item)
        is_lone_label = len(item.children) == 1 and len(text) <= MAX_HEADING_CHARS and is_label(text)
        if is_lone_label and (is_ban(text) or text.rstrip("*_ ").endswith((":", "："))):
            context = context.after(text, outer)  # Its list was not indented.
            left.append(item)
        elif text and not _read_item(item, text, context, found):
            left.append(item)
    return left


def _read_item(item: SyntaxTreeNode, text: str, context: _Context, found: RulesAndProse) -> bool:
    """Add the rules of a list's item, and return whether they hold all of it."""
    line, (head, *rest) = line_number(item), item.children
    if head.type != "paragraph" or text.lower().startswith("[x]"):
        return False
    label = render_paragraph(head).removeprefix("[ ] ")
    if rest and all(map(is_list, rest)) and len(label) <= MAX_HEADING_CHARS:
        if not _is_unfinished_order(label, context):
            left = [each for sublist in rest for each in _read_list(sublist, context.below(label), found)]
            return not left
        if len(rest) == 1 and is_label(label):
            found.rules += _complete_order(line, label, rest[0], context)
            return True
    if context.stance is Stance.FORBIDDEN:
        if wording := word_listed_prohibition(text):
            found.rules.append(context.rule(line, *wording, text))
        return wording is not None
    sentences = split_sentences(label) or [""]
    if _is_rule(sentences[0], context.stance, _LEAST_FORCE_OF_ITEM):
        found.rules.append(context.rule(line, *word_rule(text), text))
        return True
    return _read_prose(line, sentences, context, found) and not rest


def _read_prose(line: int, sentences: list[str], context: _Context, found: RulesAndProse) -> bool:
    """Add the orders among some sentences, each with those that it needs. Return whether they hold every sentence."""
    groups: list[list[int]] = []
    stance = context.stance
    for number, sentence in enumerate(sentences):
        if is_label(sentence.strip()) and (measure_force(sentence) < Force.ORDER or only_introduces(sentence)):
            stance = _Context(context.stance).below(sentence.strip()).stance
            continue
        if is_ban(sentence) or (marks_a_bad_example(sentence) and not opens_with_prohibition(sentence)):
            stance = Stance.MISTAKES
            continue
        words, is_rule = plain_words(sentence), _is_rule(sentence, stance, _LEAST_FORCE_OF_PROSE)
        follows_rule = bool(groups) and groups[-1][-1] == number - 1
        is_remedy = follows_rule and opens_with_prohibition(sentences[number - 1]) and opens_with_verb(sentence)
        points_back = is_rule and number > 0 and _POINTS_BACK.match(words)
        if follows_rule and (
            points_back or _CONTINUES.match(words) or (is_remedy and not opens_with_prohibition(sentence))
        ):
            groups[-1].append(number)
        elif is_rule:
            groups.append([number - 1, number] if points_back else [number])
    for group in groups:
        text = "".join(sentences[number] for number in group).strip()
        found.rules.append(context.rule(line, *word_rule(text), text))
    return sum(map(len, groups)) == len(sentences)


def _is_rule(sentence: str, stance: Stance, least_force: dict[Stance, Force]) -> bool:
    if stance is Stance.EXAMPLES:
        return False
    if stance is Stance.MISTAKES or marks_a_bad_example(sentence):
        is_insistent = re.search(r"\b(?:must|MUST|ALWAYS|NEVER)\b|必须", sentence) and not marks_a_bad_example(sentence)
        return opens_with_prohibition(sentence) or bool(is_insistent and measure_force(sentence) == Force.ORDER)
    return measure_force(sentence) >= least_force.get(stance, Force.ORDER)


def _is_unfinished_order(label: str, context: _Context) -> bool:
    """Whether a label is an order that its list completes, such as "Do not edit these files:"."""
    if is_ban(label) or only_introduces(label):
        return False
    if context.stance is Stance.FORBIDDEN:
        return opens_with_prohibition(label) or (not is_label(label) and opens_with_verb(label))
    stance = Stance.GUIDANCE if context.stance is Stance.RULES else context.stance
    return _is_rule(label, stance, _LEAST_FORCE_OF_ITEM)


def _complete_order(line: int, label: str, items: SyntaxTreeNode, context: _Context) -> Iterator[Rule]:
    """Yield a `never` for each thing that a prohibition lists, or else the order and its list as one rule."""
    kind, body = word_rule(label.rstrip(":："))
    texts = [render_list_item(item) for item in items.children]
    are_things = all(text and measure_force(text) <= Force.FRAGMENT and word_listed_prohibition(text) for text in texts)
    if kind == "never" and are_things:
        for item, text in zip(items.children, texts, strict=True):
            yield Rule(line_number(item), "never", f"{context.prefix}{body}: {text}")
    else:
        yield Rule(line, "must", f"{context.prefix}{label}\n{render_blocks([items])}")


def _read_order_above_code(line: int, label: str, block: SyntaxTreeNode, context: _Context) -> Iterator[Rule]:
    """Yield the rule in a line such as "Always run:", with the code below it if that is short."""
    if not _is_unfinished_order(label, _without_presumption(context)):
        return
    code = render_blocks([block])
    if block.type in ("fence", "code_block") and len(code) <= _MAX_QUOTED_CODE_CHARS:
        yield Rule(line, "must", f"{context.prefix}{label}\n{code}")
    elif len(label.split()) > 3 and not _POINTS_AHEAD.search(plain_words(label)):
        yield Rule(line, "must", f"{context.prefix}{label}")


def _with_colon(label: str) -> str:
    return label if label.rstrip("*_ ").endswith((":", "：", ".", "。")) else f"{label}:"
