"""An import never turns a rule around: the sentence decides, it keeps its wording, and in doubt it is a note."""

import pytest

from postil.memory.features.transfer.instructions.headings import Stance
from postil.memory.features.transfer.instructions.sections import read_entries, split_sections


def read(text):
    return [entry for section in split_sections(text, Stance.NEUTRAL) for entry in read_entries(section, binds=True)]


def rules(text):
    return [f"{entry.rule}: {entry.body}" for entry in read(text) if entry.rule]


@pytest.mark.parametrize(
    "form", ["## {}\n", "{}:\n", "**{}**\n", "**{}:**\n\n", "- {}:\n", "{}\n", "## {}\n### Logs\n"]
)
@pytest.mark.parametrize(
    "title",
    [
        *(
            "Bad",
            "❌ Bad",
            "Wrong",
            "Incorrect",
            "Anti-patterns",
            "Antipatterns to avoid",
            "Common mistakes",
            "Non-goals",
        ),
        *("Code smells", "Bad practices", "Red flags", "Discouraged", "Deprecated", "Not recommended", "Out of scope"),
        *("Allowed", "Requires approval", "Off limits", "反例", "错误示例", "反模式", "常见错误", "不推荐"),
    ],
)
def test_what_may_be_a_bad_example_is_a_note_with_its_heading(form, title):
    item = "- 使用全局变量" if not title.isascii() and "Bad" not in title else "- Use global state"
    entries = read(f"# Rules\n\n{form.format(title)}{item}\n")
    assert [entry for entry in entries if entry.rule] == []
    (note,) = entries
    assert item in note.body
    assert title in f"{note.title} {note.body}"


@pytest.mark.parametrize(
    "title",
    [
        *("Before committing (do not skip)", "Checks (never skip these)", "Rules you must never break"),
        *("Do not forget", "Never skip", "Steps not to skip", "Mandatory, no exceptions", "提交前（不要跳过）"),
    ],
)
@pytest.mark.parametrize("form", ["## {}\n", "{}:\n"])
def test_a_heading_that_insists_forbids_nothing(title, form):
    (rule,) = rules(f"{form.format(title)}- Run the tests\n")
    assert rule.startswith("must: ")
    assert rule.endswith("Run the tests")


@pytest.mark.parametrize(
    "sentence",
    [
        "Don't use `var`; use `const`",
        "Don't use var, use const",
        "Never use var. Use const.",
        "Never use var — reach for const",
        "Do not use var (prefer const)",
        "Do not use var but const",
        "Never use var: const is safer",
        "Never guess and always ask",
        "No mocks, only fakes",
        "Don't hesitate to ask",
        "Never use var -> const",
        "不要使用 var，使用 const",
        "禁止直接改库；请走迁移",
        "不要用 npm 用 pnpm",
        "禁止使用 npm 统一使用 pnpm",
    ],
)
@pytest.mark.parametrize("heading", ["Rules", "Never"])
def test_a_prohibition_with_a_second_half_keeps_every_word(heading, sentence):
    assert rules(f"# {heading}\n- {sentence}") == [f"must: {sentence}"]


@pytest.mark.parametrize(
    "sentence",
    [
        *("Written in Go", "Only built on Linux", "Uses Postgres 16", "The API is versioned", "`make`: builds it"),
        *("Test files are generated", "Always returns a list", "The cache never expires", "**Build**: runs nightly"),
        *("Services communicate by queue", "Never called directly", "本项目基于 Vue", "配置位于 conf 目录"),
    ],
)
@pytest.mark.parametrize("heading", ["# Rules", "# Guidelines\n## Billing", "# Billing"])
def test_a_description_is_no_rule(heading, sentence):
    assert [(entry.rule, entry.body) for entry in read(f"{heading}\n- {sentence}")] == [(None, f"- {sentence}")]


@pytest.mark.parametrize(
    "sentence",
    [
        "**ALWAYS** run the formatter.",
        "Migrations MUST be reversible.",
        "Before a push, always lint.",
        "提交前必须运行测试。",
    ],
)
@pytest.mark.parametrize("form", ["{}", "- {}", "> {}", "The code is old. {} The tests are slow."])
@pytest.mark.parametrize("heading", ["", "# Architecture\n", "# Setup\n"])
def test_an_order_is_a_rule_anywhere(heading, form, sentence):
    assert rules(heading + form.format(sentence)) == [f"must: {sentence}"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Rules\nDo:\n- Use spaces\nDon't:\n- Use tabs", ["must: Use spaces", "never: Use tabs"]),
        ("# Rules\nDON'T\n- Use tabs\nDO\n- Use spaces", ["never: Use tabs", "must: Use spaces"]),
        ("# Rules\n- Use spaces\n- Don't:\n- Use tabs", ["must: Use spaces", "never: Use tabs"]),
        ("# Rules\n## Bad\n- Always catch everything\n## Good\n- Let it crash", ["must: Let it crash"]),
        ("# Rules\n- ❌ Use tabs\n- Bad: use tabs\n- ✅ Use spaces", ["must: ✅ Use spaces"]),
        ("# Rules\nBad: always catch everything.", []),
        ("# Rules\n<bad-example>\n\n- Use tabs\n\n</bad-example>\n\n- Use spaces", ["must: Use spaces"]),
        ("# Rules\nThese are signs of bad code.\n\n- Use tabs", []),
        ("# Anti-patterns\n- Don't swallow errors\n- Never closing files", ["never: swallow errors"]),
        ("# Don't\n- Use const instead of var\n- Secrets are in the vault\n- 不使用 any", []),
        ("# Never\n- Rebase\n\nThese are fine:\n- Merge", ["never: Rebase"]),
        ("# Never\n- Rebase\n## Exceptions\n- Use it locally", ["never: Rebase"]),
        ("# Rules\n## Ask first\n- Drop a table", ["must: Ask first:\n- Drop a table"]),
        ("# Rules\n- Never use var:\n  - Use const", ["must: Never use var:\n- Use const"]),
        ("Never use var\nUse const", ["must: Never use var\nUse const"]),
        ("`gen/` is generated. It must not be edited.", ["must: `gen/` is generated. It must not be edited."]),
        ("Never push to main. Except for hotfixes.", ["must: Never push to main. Except for hotfixes."]),
        ("# Rules\n## When testing\n- Never sleep", ["must: When testing: Never sleep"]),
        ("# Rules\n- 不要求提交锁文件", ["must: 不要求提交锁文件"]),
        ("# Rules\n## Stack\n- **State management**: Provider", []),
        ("- **Store cents. NEVER floats.**", ["must: **Store cents. NEVER floats.**"]),
        ("You must follow these rules:\n## Git\n- Sign commits\n- Use rebase", ["must: Use rebase"]),
        ("# Don't do this\n- Always use sudo\n- Be careful with rm", []),
        ("# Rules\n## Things that break production\n- Run migrations by hand", []),
        ("# Rules\nWe got burned by people who\n- Use sudo", ["must: We got burned by people who: Use sudo"]),
        ("# Rules\nThe list is forbidden.\n\n- Use sudo", ["must: The list is forbidden.\n- Use sudo"]),
        ("# Rules\nPlease don't\n- Use sudo", ["never: Use sudo"]),
        ("# Rules\n> Never:\n\n- Use sudo", ["never: Use sudo"]),
        ("# Rules\n- Use sudo ❌\n- Use tabs (bad)\n- ~~Use npm~~", []),
        ("# Rules\nDo | Don't\n--|--\nAlways sign | Use sudo", []),
        ("# Rules\n**Bad:**\n\nPython:\n- Use eval\n\nGood:\n- Use json", ["must: Good: Use json"]),
        ("# Setup\n1. Run the installer\n# Features\n- Export to PDF", []),
        ("# Rules\n## Last resorts\n- Use sudo\n- Never guess", ["must: Last resorts: Use sudo", "never: guess"]),
        (
            "# Shop\n## Out\n### Testing\n- Always mock\n## Git\n- Use tags",
            ["must: Out: Always mock", "must: Use tags"],
        ),
        ("# Rules\n## 下策\n- 使用继承", ["must: 下策: 使用继承"]),
        ("# Rules\n## Removed rules\n- Always use tabs\n## Alternatives considered\n- Use MongoDB", []),
        ("# Rules\nInstead of:\n- Use floats\n\nPreviously:\n- Always use tabs", []),
        ("# Forbidden\n- Tabs. Spaces are fine", []),
        ("# Rules\n- Never mind the warnings", ["must: Never mind the warnings"]),
        ("Always run:\n```\nmake lint\n```", ["must: Always run:\n```\nmake lint\n```"]),
    ],
)
def test_labels_and_neighbours(text, expected):
    assert rules(text) == expected
