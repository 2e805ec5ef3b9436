from support.scene import TARIFF

GUIDE = "# Guide\n\nHow parcels are priced.\n"


def test_a_moved_file_keeps_the_form_in_which_it_was_written(scene, checker):
    text = "[a](../shop/rates.py#L2) `shop/rates.py:2`\n[b](./guide.md) `rates.py`\n\n[c]: /shop/rates.py\n"
    scene.project({"shop/rates.py": TARIFF, "docs/guide.md": GUIDE, "docs/index.md": text})
    scene.put({"shop/rates.py": None, "shop/prices.py": TARIFF, "docs/guide.md": None, "docs/a b/use.md": GUIDE})
    unstaged = checker.findings("HEAD")
    scene.commit()
    assert checker.findings() == unstaged
    assert checker.report(fixing=True).findings == []
    assert (scene.root / "docs/index.md").read_text() == (
        "[a](../shop/prices.py#L2) `shop/prices.py:2`\n[b](./a%20b/use.md) `prices.py`\n\n[c]: /shop/prices.py\n"
    )


def test_a_moved_folder_is_followed_though_caches_keep_it_on_the_disk(scene, checker):
    scene.project({".gitignore": "*.pyc\n", "shop/tax/a.py": TARIFF, "AGENTS.md": "Rates are in `shop/tax/`.\n"})
    scene.put({"shop/tax/a.py": None, "shop/tax/a.pyc": "", "shop/duty/a.py": TARIFF})
    assert checker.findings() == [("AGENTS.md", 1, "shop/tax/", "shop/duty/")]


def test_the_links_of_a_moved_document_are_mended(scene, checker):
    text = GUIDE + "[rates](rates.py) [never](never.py)\n"
    scene.project({"rates.py": TARIFF, "guide.md": text})
    scene.put({"guide.md": None, "docs/guide.md": text})
    assert checker.findings() == [("docs/guide.md", 4, "rates.py", "../rates.py")]


def test_paths_that_are_the_readers_or_a_builds_or_still_found_are_no_finding(scene, checker):
    text = "`setup.py` `out/table.js` `rates.py` `never/ours.py` https://example.com/tools/sync.sh\n`tools/sync.sh`\n"
    gone = {"setup.py": "a", "out/table.js": "b", "rates.py": TARIFF, "tools/sync.sh": "c"}
    scene.project({**gone, "README.md": text})
    scene.put({**dict.fromkeys(gone), ".gitignore": "out/\n", "shop/rates.py": TARIFF})
    assert checker.findings() == [("README.md", 2, "tools/sync.sh", None)]


def test_names_need_not_be_ascii(scene, checker):
    scene.project({"文档/指南.md": GUIDE, "README.md": "见[指南](文档/指南.md)和`文档/指南.md`。\n"})
    scene.put({"文档/指南.md": None, "文档/手册.md": GUIDE})
    scene.commit()
    assert checker.findings() == [("README.md", 1, "文档/指南.md", "文档/手册.md")] * 2


def test_a_sentence_with_the_old_path_and_the_new_is_about_the_move(scene, checker):
    scene.project({"shop/rates.py": TARIFF, "README.md": "| `rates.py` | `prices.py` |\n\nEdit `rates.py`.\n"})
    scene.put({"shop/rates.py": None, "shop/prices.py": TARIFF})
    assert checker.findings() == [("README.md", 3, "rates.py", "prices.py")]
