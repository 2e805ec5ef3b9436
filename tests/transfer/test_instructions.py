"""Importing instructions files such as AGENTS.md."""

import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from postil.memory.features.transfer.apply import Counts
from postil.memory.features.transfer.batch import ImportBatch
from postil.memory.features.transfer.instructions import reading
from postil.memory.workspace.files import WorkTree
from postil.protocol.errors import OverLimit
from postil.protocol.settings import IndexSettings

SAMPLE = (Path(__file__).parent / "fixtures" / "instructions.md").read_text(encoding="utf-8")
PROSE, FENCE, REST = SAMPLE.partition("```sh\n# Rules\n- not a rule\n```")


def respell(pattern, replacement):
    return FENCE.join(re.sub(pattern, replacement, part, flags=re.MULTILINE) for part in (PROSE, REST)).encode()


def empty_batch(root):
    return ImportBatch(WorkTree(str(root), IndexSettings()), [], datetime.now(UTC))


@pytest.fixture
def read(tmp_path):
    def read(content):
        (path := tmp_path / "AGENTS.md").write_bytes(content.encode() if isinstance(content, str) else content)
        batch = empty_batch(tmp_path)
        reading.read_file(batch, path)
        return [imported.note for imported in batch.scopes["project"].notes.values()]

    return read


def test_headings_choose_the_kind(read):
    assert [(note.rule or note.kind, note.body) for note in read(SAMPLE)] == [
        ("fact", "Tide tables for small boats."),
        ("must", "Keep times in UTC"),
        ("never", "log positions, even in tests"),
        ("must", "Keys must not be committed"),
        ("never", "Push to main"),
        ("never", "edit the harmonic table"),
        ("procedure", f"- Install the gauges\n\n{FENCE}"),
        ("decision", "We use SQLite."),
        ("never", "直接修改数据库"),
        ("never", "跳过测试"),
    ]


SPELLINGS = {
    "bom": SAMPLE.encode("utf-8-sig"),
    "crlf": SAMPLE.replace("\n", "\r\n").encode(),
    "utf-16": SAMPLE.encode("utf-16"),
    "front matter": f"---\ndescription: tides\n---\n{SAMPLE}".encode(),
    "trailing spaces": SAMPLE.replace("\n", "  \n").encode(),
    "no-break spaces": respell(r"^(#+) ", "\\1\xa0"),
    "setext": respell(r"^## (.*)", r"\1\n---"),
    "upper case": respell(r"^.*", lambda line: line[0].upper()),
    **{mark: respell("^- ", mark) for mark in ("* ", "+ ", "• ", "– ", "1. ", "1) ", "1、", "-\t", "- [ ] ")},
}


@pytest.mark.parametrize("form", SPELLINGS)
def test_the_way_it_was_saved_makes_no_difference(read, form):
    def summarize(notes):
        return [(note.id, note.kind, note.rule, note.body.casefold()) for note in notes]

    assert summarize(read(SPELLINGS[form])) == summarize(read(SAMPLE))


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("# Rules\n- **NEVER** force-push", ["never: force-push"]),
        ("# Rules\n- Do **not** force-push", ["never: force-push"]),
        ("# Rules\n- **Don’t force-push**", ["never: **force-push**"]),
        ("# Rules\n- IMPORTANT: you must not force-push", ["never: force-push"]),
        ("# Rules\n- No tabs\n- No need to ask", ["never: tabs", "must: No need to ask"]),
        ("# Rules\n- Never-ending jobs need a lock", ["must: Never-ending jobs need a lock"]),
        ("# Rules\n- Never use tabs; always use spaces", ["must: Never use tabs; always use spaces"]),
        ("# Rules\n- Never use tabs. Never use CRLF.", ["must: Never use tabs. Never use CRLF."]),
        ("# Rules\n- Don't use tabs. They misalign.", ["must: Don't use tabs. They misalign."]),
        ("# Rules\n- Avoid mocks where you can", ["must: Avoid mocks where you can"]),
        ("# Never\n- Commit code that does not compile", ["never: Commit code that does not compile"]),
        ("# Never\n- Keys must not be logged", ["must: Keys must not be logged"]),
        ("# Never\n## Git\n- Rebase", ["never: Rebase"]),
        ("# Never\n## Commands\n- Run the tests", []),
        ("# Things you must never do\n- Use tabs", ["never: Use tabs"]),
        ("# What you should not do\n- Use tabs", ["never: Use tabs"]),
        ("# Do's and Don'ts\n- Use spaces\n- Don't use tabs", ["must: Use spaces", "never: use tabs"]),
        ("# Git\n**Don't:**\n- rebase\n\nAlways:\n- sign", ["never: rebase", "must: sign"]),
        ("# Rules\n- Never:\n  - rebase\n  - amend\n- Sign", ["never: rebase", "never: amend", "must: Sign"]),
        ("# Rules\nDo not edit these files:\n- a.lock", ["never: edit these files: a.lock"]),
        ("# Rules\n- Never commit:\n  - keys", ["never: commit: keys"]),
        ("# Rules\nWhen writing tests:\n- Use fakes", ["must: When writing tests: Use fakes"]),
        ("# Never commit keys\n- Use the vault", ["never: commit keys"]),
        ("# Never commit\n- keys\n- dumps", ["never: commit: keys", "never: commit: dumps"]),
        ("# 🚫 Never commit keys\n- Use the vault", ["never: commit keys"]),
        ("# 2. Don't mock the store\n- Use a real one", ["never: mock the store"]),
        ("# CRITICAL: do not push to main\n- Open a branch", ["never: push to main"]),
        ("# 🚫 Never\n- Use tabs", ["never: Use tabs"]),
        ("# Avoid deep nesting\n- Return early", ["must: Avoid deep nesting"]),
        ("# Avoid these patterns\n- Tabs", ["never: Tabs"]),
        ("# How to avoid flaky tests\n- Use a fake clock", []),
        ("# Why we don't use an ORM\n- It hides queries", []),
        ("# Never\n- Use tabs\n\nInstead:\n- Use spaces", ["never: Use tabs", "must: Use spaces"]),
        ("# Never\n## What to use instead\n- Use spaces", ["must: Use spaces"]),
        ("# Boundaries\n- 🚫 **Never do:** Commit keys", ["never: Commit keys"]),
        ("# Guidelines\n## Further reading\n- [Docs](docs.md)", []),
        ("# Layout\n- src holds the code", []),
    ],
)
def test_a_negation_is_neither_doubled_nor_lost(read, text, rules):
    assert [f"{note.rule}: {note.body}" for note in read(text) if note.rule] == rules


def test_the_limit(read):
    text = "# Rules\n" + "".join(f"- Rule {number}\n" for number in range(1000))
    assert len(read(text)) == 1000
    with pytest.raises(OverLimit, match="1,001"):
        read(text + "- One more")


@pytest.mark.parametrize(("filler", "count"), [("\n", 20_000), (" ", 2_000_000 - len("Text."))])
def test_the_limits_of_lines_and_bytes(read, filler, count):
    assert len(read("Text." + filler * count)) == 1
    with pytest.raises(OverLimit, match="Split the file"):
        read("Text." + filler * (count + 1))


def test_imported_rules_bind_as_the_user_s_and_are_not_repeated(transfer):
    transfer.request("add_rule", kind="must", text="Keep times in UTC.")
    transfer.scene.put({"AGENTS.md": SAMPLE, "CLAUDE.md": SPELLINGS["* "]})
    assert transfer.import_(transfer.scene.root / "AGENTS.md").added == Counts(notes=3, rules=6)
    assert transfer.import_(transfer.scene.root / "CLAUDE.md").added == Counts()
    assert "- NEVER: Push to main" in transfer.request("session/context", {"session": "s"})["system"]


def test_a_file_whose_name_is_not_text(tmp_path):
    batch = empty_batch(tmp_path)
    reading.read_content(batch, Path("r\udce8gles.md"), b"# Rules\n- Use spaces")
    assert (len(batch.scopes["project"].notes), batch.skipped) == (1, [])


@pytest.mark.parametrize("encoding", ["koi8-r", "cp866"])
def test_a_file_is_read_in_the_encoding_that_the_user_names(transfer, encoding):
    rule = "Храните время только по Гринвичу"
    transfer.scene.configure(f'[index]\nencodings = ["{encoding}"]\n')
    transfer.scene.put({"AGENTS.md": f"# Rules\n- {rule}\n".encode(encoding)})
    transfer.import_(transfer.scene.root / "AGENTS.md")
    assert [note.body for note in transfer.notes().values()] == [rule]
