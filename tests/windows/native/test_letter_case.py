"""These need a temporary folder that ignores letter case, as those of Windows and macOS do."""

import os

import pytest

from postil.memory.workspace.letter_case import spell_as_on_disk
from postil.protocol.errors import BadPagePath


def test_a_path_is_spelled_as_on_the_disk(shop):
    assert spell_as_on_disk(str(shop.base / "my shop 店/SHOP/New.py")) == str(shop.root / "Shop/New.py")


def test_a_root_is_one_project_in_any_case(shop):
    shop.local().request("remember", title="Tariffs round", body="To cents.")
    other = shop.local(root=shop.base / "MY SHOP 店")
    assert "To cents." in other.request("read_memory", ref="Tariffs round")["text"]


def test_a_file_is_one_file_in_any_case(shop):
    client = shop.local()
    client.request("index_path", path="shop/rates.PY")
    client.request("index_path", path=".")
    assert client.cited("compute_tariff") == ["Shop/Rates.py:1"]


@pytest.mark.parametrize("is_told_to_git", [False, True])
def test_a_file_whose_case_changes_is_cited_once_and_keeps_its_note(shop, is_told_to_git):
    client = shop.local({})
    client.request(
        "remember", title="Tariffs round", body="To cents.", files=["shop/RATES.py"], symbols=["compute_tariff"]
    )
    if is_told_to_git:
        shop.git("mv", "Shop/Rates.py", "Shop/rates.py")
    else:
        (shop.root / "Shop/Rates.py").rename(shop.root / "Shop/between").rename(shop.root / "Shop/rates.py")
    for path in ("Shop/rates.py", "."):
        client.request("index_path", path=path)
        assert client.cited("compute_tariff") == ["Shop/rates.py:1"]
    assert "Shop/rates.py:1" in client.request("read_memory", ref="Tariffs round")["text"]


def test_pages_and_their_folders_are_renamed_to_another_case(shop):
    client = shop.local()
    client.request("edit_memory_page", command="create", path="topics/deploy.md", file_text="Slowly.\n")
    client.request("edit_memory_page", command="rename", old_path="topics/deploy.md", new_path="topics/Deploy.md")
    client.request("edit_memory_page", command="rename", old_path="topics", new_path="Topics")
    (page,) = shop.home.rglob("*eploy.md")
    assert page.read_text() == "Slowly.\n"
    if "WINEPREFIX" not in os.environ:  # Wine 8 reports success for such a rename, but keeps the old case.
        assert page.parts[-2:] == ("Topics", "Deploy.md")
    with pytest.raises(BadPagePath, match="into itself"):
        client.request("edit_memory_page", command="rename", old_path="Topics", new_path="TOPICS/old")
