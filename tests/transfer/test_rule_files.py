"""Scopes, includes and folders of instructions files."""

from base64 import b64encode

import pytest

from postil.protocol.errors import NotFound

STYLE = "# Style\n- Use spaces\n"


def import_rules(transfer, files, path=None):
    transfer.scene.put(files)
    report = transfer.import_(transfer.scene.root / (path or next(iter(files))))
    return [rule.text for rule in report.rules], [(skipped.cause, skipped.reason) for skipped in report.skipped]


@pytest.mark.parametrize(
    ("name", "front_matter", "expected"),
    [
        ("a.mdc", "globs: *.ts, web/*.{js,jsx}\nalwaysApply: false", ["In `*.ts`, `web/*.{js,jsx}`: Use spaces"]),
        ("a.mdc", 'globs: ["*.ts", "*.js"]', ["In `*.ts`, `*.js`: Use spaces"]),
        ("a.md", '# For the API\npaths:\n  - "api/**" # new\n  - lib/*', ["In `api/**`, `lib/*`: Use spaces"]),
        ("a.instructions.md", "applyTo: '**/*.py'", ["In `**/*.py`: Use spaces"]),
        ("a.instructions.md", 'applyTo: "**"', ["Use spaces"]),
        ("a.mdc", "globs: *.ts\nalwaysApply: true", ["Use spaces"]),
        ("a.mdc", "description: For releases\nglobs:\nalwaysApply: false", []),
        ("web/AGENTS.md", "title: Web", ["In `web/`: Use spaces"]),
        ("web/.cursor/rules/a.mdc", "globs: *.ts", ["In `web/*.ts`: Use spaces"]),
        (".claude/CLAUDE.md", "title: All", ["Use spaces"]),
    ],
)
def test_a_rule_says_where_it_holds(transfer, name, front_matter, expected):
    text = f"---\n{front_matter}\n---\n{STYLE}".replace("\n", "\r\n")
    assert import_rules(transfer, {name: text}) == (expected, [])
    assert len(transfer.notes()) == 1


def test_includes_are_followed_once_and_hand_down_scope_and_heading(transfer):
    files = {
        "CLAUDE.md": "@docs/a.md\n\nNot `@c.md`, me@c.md or @types/node.\n\n# Bad\n@c.md",
        "docs/a.md": "---\npaths: web/**\n---\nSee @b.md, and @../CLAUDE.md.",
        "docs/b.md": f"@a.md\n{STYLE}",
        "c.md": "- Use tabs",
    }
    assert import_rules(transfer, files) == (["In `web/**`: Use spaces"], [])
    assert "- Use tabs" in [note.body for note in transfer.notes().values()]


def test_an_include_stays_within_the_project(transfer):
    scene = transfer.scene
    scene.put({"outside.md": STYLE}, scene.base)
    (scene.root / "link.md").symlink_to(scene.base / "outside.md")
    text = f"@../outside.md\n@link.md\n@{scene.base}/outside.md\n@~/outside.md\n@gone.md\n"
    rules, skipped = import_rules(transfer, {"CLAUDE.md": text})
    assert (rules, [cause for cause, _ in skipped]) == ([], ["another project's"] * 4 + ["damaged"])
    assert scene.run("import", "CLAUDE.md").returncode == 0


def test_an_upload_names_the_includes_that_it_cannot_follow(transfer):
    transfer.scene.put({"a.md": STYLE})
    result = transfer.request("panel/import", name="CLAUDE.md", content=b64encode(b"@a.md").decode())
    assert (result["rules"], "@a.md" in result["skipped"][0]) == (0, True)


@pytest.mark.parametrize(
    ("folder", "named"),
    [(".cursor/rules", ".cursor/rules"), (".claude/rules", ".claude"), (".github/instructions", ".github")],
)
def test_a_folder_of_rules_is_one_import(transfer, folder, named):
    files = {f"{folder}/a.mdc": STYLE, f"{folder}/git/b.md": "Always sign.", f"{folder}/../other.md": "Always wave."}
    assert import_rules(transfer, files, named) == (["Use spaces", "Always sign."], [])
    assert "Removed 2 rules" in transfer.scene.run("import", "--undo", named).stdout


def test_a_project_is_not_a_folder_of_rules(transfer):
    with pytest.raises(NotFound):
        import_rules(transfer, {"README.md": STYLE}, ".")


def test_a_rule_that_an_earlier_import_turned_around_is_named(transfer):
    scene = transfer.scene
    scene.put({"AGENTS.md": "# Never\n- Run the tests\n- Rebase"})
    assert "reversed the meaning" not in scene.run("import", "AGENTS.md").stdout
    scene.put({"AGENTS.md": "# Before committing (do not skip)\n- Run the tests"})
    (warning,) = [
        line for line in scene.run("import", "AGENTS.md").stdout.splitlines() if "reversed the meaning" in line
    ]
    assert "NEVER: Run the tests" in warning
