from contextlib import suppress
from datetime import UTC, datetime

import msgspec
from hypothesis import assume, example, given
from hypothesis import strategies as st
from msgspec.structs import replace

from postil.extractors.decoding import decode
from postil.protocol.errors import Unreadable
from postil.protocol.stored.notes import Evidence, Names, Note, Sentences, Trigger
from postil.protocol.text import one_line
from postil.store.notes.shared_format import parse, render
from support.fuzzing import ODD_TEXTS, joined, seeded, texts, values_of

NOW = datetime(2024, 5, 1, tzinfo=UTC)
PROSE = [
    "a",
    "a",
    "\n",
    "\n",
    " ",
    "# ",
    "---",
    "===",
    "\\",
    "<<<<<<< ",
    ">>>>>>>",
    "<!-- postil-baselines: -->",
    "    ",
]
KEYS = ["postil", "id", "kind", "rule", "priority", "confidence", "tags", "created", "expires", "anchors", "steps"]
KEYS += ["evidence", "trigger", "when", "ops", "path", "symbol", "own", "? [a]", "Tags", '"\\ud800"']
YAML = ["[", "]", "{", "}", "a", "never", "nan", "1", "- ", "\n  ", "\n- ", ", ", ": ", "&a ", "*a", "!!set ", "|\n  "]
YAML += ['"\\0"', '"\\ud800"', '"\\U00110000"', "path: ", "when: ", "ops: ", *ODD_TEXTS]


def part(annotation):
    return values_of(annotation, lambda _: texts(["a", "no", "1.10", "a, b", "* a"])).map(
        lambda value: msgspec.convert(value, annotation)
    )


def saved(note):
    return parse(decode(render(note).encode()), "n-other")


@seeded(150)
@given(part(Names), part(Sentences), part(Evidence), part(Trigger))
def test_the_front_matter_comes_back(tags, steps, evidence, trigger):
    fields = {"tags": tags, "steps": steps, "evidence": evidence, "trigger": None if trigger == Trigger() else trigger}
    note = Note(id="n-a", title="T", body="B", author="teammate", created_at=NOW, updated_at=NOW, **fields)
    assert saved(note) == note


@seeded(300)
@given(joined(PROSE, 4), joined(PROSE, 10), st.booleans())
@example("a", " \\<<<<<<< ", True)
@example("a", "b\n\\>>>>>>>\n<!-- postil-baselines: -->", False)
def test_the_prose_comes_back(title, body, is_rule):
    assume(title.strip() and body.strip())
    kind = {"kind": "rule", "rule": "must"} if is_rule else {}
    back = saved(Note(id="n-a", title=title, body=body, author="user", created_at=NOW, updated_at=NOW, **kind))
    assert back.body.strip() == body.strip()
    assert is_rule or back.title == one_line(title)


@seeded(400)
@given(st.lists(st.tuples(st.sampled_from(KEYS), joined(YAML, 4)).map(": ".join), max_size=3))
@example(["trigger: {}"])
def test_a_file_is_refused_or_can_be_stored_and_rewritten(lines):
    note = None
    with suppress(Unreadable):
        note = parse(decode("\n".join(["---", *lines, "---", "# Title"]).encode()), "n-a")
    if note:
        assert msgspec.json.decode(msgspec.json.encode(note), type=Note) == note
        assert (
            replace(saved(note), anchors=note.anchors, created_at=note.created_at, updated_at=note.updated_at) == note
        )


@seeded(400)
@given(st.lists(st.tuples(st.sampled_from(KEYS), joined(YAML, 3), st.sampled_from(" \n")), min_size=1, max_size=3))
def test_a_rewritten_file_keeps_its_meaning_and_each_comment_once(lines):
    typed = "".join(f"{key}: {value}{gap}#remark\n" for key, value, gap in lines)
    note = None
    with suppress(Unreadable):
        text = decode(f"---\n{typed}---\n# Title".encode())
        note = parse(text, "n-a")
    if note and note.title == "Title":  # Otherwise a value has closed the front matter early.
        rewritten = decode(render(note, text).encode())
        assert parse(rewritten, "n-other") == saved(note)
        assert render(note, rewritten).count("#remark") == rewritten.count("#remark") == len(lines)
