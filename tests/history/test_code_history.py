"""`read_code` with `show=["history"]`."""

import pytest

from postil.memory.features.code import history as handler
from postil.memory.features.code.committed_lines import map_spans
from support.commits import commit, history, subjects
from support.scene import TARIFF

HEAVY = TARIFF.replace("> 20", ">= 20")
OTHER = "\n\ndef other():\n    return 1\n"
SHAPED = ["Count the limit as heavy", "change"]


@pytest.fixture
def client(scene):
    client = scene.local({"shop/rates.py": TARIFF})
    commit(scene, "Count the limit as heavy\n\nThe carrier bills from 20 kg.", {"shop/rates.py": HEAVY})
    commit(scene, "Add another", {"shop/rates.py": HEAVY + OTHER})
    commit(scene, "Write a guide", {"guide.md": "# Rates\n\nAsk.\n\n# Zones\n\nMany.\n"})
    client.request("index_path", path=".")
    return client


def test_a_symbol_has_only_the_commits_that_shaped_its_lines_with_their_reasons(client):
    answer = history(client, "compute_tariff")
    assert [each["subject"] for each in answer["commits"]] == SHAPED
    assert "“Count the limit as heavy”\n  “The carrier bills from 20 kg.”\n" in answer["text"]
    assert (answer["source"], answer["callers"], answer["remarks"]) == ("", [], [])
    assert subjects(client, "shop/rates.py:2") == SHAPED
    assert subjects(client, "shop/rates.py other") == ["Add another"]


def test_lines_a_section_a_file_and_a_folder_have_their_own(scene, client):
    commit(scene, "Count the zones", {"guide.md": "# Rates\n\nAsk.\n\n# Zones\n\nFour.\n"})
    assert subjects(client, "shop/rates.py:4-5") == ["change"]
    assert subjects(client, "guide.md:1") == ["Write a guide"]
    assert subjects(client, "guide.md:5") == ["Count the zones", "Write a guide"]
    assert subjects(client, "shop/rates.py") == subjects(client, "shop") == ["Add another", *SHAPED]
    assert history(client, "shop/rates.py")["outline"] == []
    answer = history(client, ".", limit=2, offset=1)
    assert [each["subject"] for each in answer["commits"]] == ["Write a guide", "Add another"]
    assert answer["text"].endswith('(2 more; ask with show=["history"] offset=3.)')


def test_it_comes_beside_other_parts(client):
    answer = client.request("read_code", ref="compute_tariff", show=["source", "history"])
    assert (answer["source"], len(answer["commits"])) == (HEAVY.strip(), 2)
    text = client.request("read_code", ref="shop", show=["outline", "history"])["text"]
    assert text.index("rates.py") < text.index("Commits (3)")


def test_renames_are_followed_whether_committed_or_only_staged(scene, client):
    scene.git("mv", "shop/rates.py", "shop/prices.py")
    commit(scene, "Rename")
    scene.git("mv", "shop/prices.py", "tariffs.py")
    assert subjects(client, "tariffs.py compute_tariff") == SHAPED
    assert subjects(client, "tariffs.py") == ["Rename", "Add another", *SHAPED]


def test_uncommitted_edits_do_not_shift_the_lines(scene, client):
    edited = "def fresh():\n    pass\n\n\n" * 3 + HEAVY.replace("round", "int") + OTHER
    scene.put({"shop/rates.py": edited.replace("\n", "\r\n"), "new.py": "def unborn():\n    pass\n"})
    assert subjects(client, "compute_tariff") == SHAPED
    assert subjects(client, "other") == ["Add another"]
    for ref in ("shop/rates.py:1", "new.py unborn", "new.py"):
        assert history(client, ref)["text"].endswith("\nNo commit was found to change it.")


@pytest.mark.parametrize(
    ("now", "span", "expected"),
    [
        ("a b c d", (2, 3), [(2, 3)]),
        ("c d a b", (1, 2), [(3, 4)]),
        ("new a B c d", (2, 3), [(1, 2)]),
        ("a b new c d", (2, 4), [(2, 3)]),
        ("a b new c d", (3, 3), []),
        ("a b c d", (3, 99), [(3, 4)]),
        ("", (1, 1), []),
    ],
)
def test_lines_are_found_in_the_committed_file(now, span, expected):
    assert map_spans(now.replace(" ", "\n"), "a\nb\nc\nd\n", [span]) == expected


def test_a_revert_and_what_it_undid_are_both_called_out(scene, client):
    tried = commit(scene, "Try a discount", {"shop/rates.py": HEAVY.replace("base *", "0.9 * base *") + OTHER})
    scene.git("revert", "--no-edit", "HEAD")
    revert = scene.git("rev-parse", "HEAD").strip()
    for max_commits in (100, 1):
        scene.configure(f"[history]\nmax_commits = {max_commits}")
        text = history(client, "compute_tariff")["text"]
        assert f'[reverts {tried[:9]}] “Revert "Try a discount"”' in text
        assert f"[REVERTED by {revert[:9]}] “Try a discount”" in text


def test_the_files_that_usually_change_with_it_are_named_without_sweeps_or_deleted_files(scene, client):
    for number in range(3):
        files = {"shop/rates.py": HEAVY + OTHER + "#\n" * (number + 1), "test_rates.py": f"n = {number}"}
        commit(scene, "Adjust", files | {"gone.py": f"g = {number}"})
    for number in range(3):
        sweep = {f"many/{each}.txt": str(number) for each in range(40)}
        commit(scene, "Reformat", sweep | {"shop/rates.py": HEAVY + OTHER + f"# {number}\n", "once.py": "a = 1"})
    commit(scene, "Delete", {"gone.py": None})
    for ref in ("shop/rates.py", "shop", "compute_tariff"):
        answer = history(client, ref)
        assert answer["changes_with"] == [{"path": "test_rates.py", "together": 3, "out_of": 6}]
        assert "\nUsually changed with it (of 6 commits): test_rates.py (3)\n" in answer["text"]


def test_a_file_that_is_older_than_the_index_is_asked_of_git(scene, client):
    scene.configure("[history]\nmax_commits = 1")
    assert subjects(client, "shop/rates.py") == ["Add another", *SHAPED]
    assert history(client, "guide.md")["remarks"] == [
        "History is indexed for the latest 1 commit only (`history.max_commits`)."
    ]


def test_a_nested_repository_has_its_own_history(scene, client):
    inner = scene.project({"zones.py": "def zone():\n    return 1\n"}, scene.root / "library")
    commit(scene, "Renumber the zone", {"zones.py": "def zone():\n    return 2\n"}, inner)
    for ref in ("library/zones.py zone", "library/zones.py", "library"):
        assert subjects(client, ref) == ["Renumber the zone", "change"]


def test_when_git_runs_out_of_time_the_answer_says_so(client, monkeypatch):
    monkeypatch.setattr(handler, "_TRACE_SECONDS", 1e-9)
    answer = history(client, "compute_tariff")
    assert [each["subject"] for each in answer["commits"]] == ["Add another", *SHAPED]
    assert answer["remarks"][0].startswith(
        "These are the whole file's commits. Its lines were not followed: git gave no"
    )
