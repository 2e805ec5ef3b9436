"""Chinese and Japanese words are found across a line end, and where radicals stand for their characters."""

import pytest

from postil.ranking.radicals import replace_radicals
from postil.ranking.words import wrapped_bigrams


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\n先清\n空\n缓存", [(1, "清空"), (2, "空缓")]),
        ("- 先清 \r\n  空", [(0, "清空")]),
        ("x = 1  # 先清\n       # 空", [(0, "清空")]),
        ("/** キャッ\n * シュ */", [(0, "ッシ")]),
        ("/// 先清\n/// 空", [(0, "清空")]),
        ("> 用\n> \u2f3e", [(0, "用户")]),
        ("先清\n\n空", []),
        ("先清。\n空", []),
        ("先清\n# 空", []),
        ("# 先清\n空", []),
        ("* 先清\n* 空", []),
        ("- 先清\n- 空", []),
    ],
)
def test_only_one_run_of_text_is_joined(text, expected):
    assert list(wrapped_bigrams(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\u2f64\u2f3e登录\u2eda\u2faf，常\u2ec5\u2ed3度", "用户登录页面，常见长度"),
        ("\u2f64\u2f3e登錄這裡", "用戶登錄這裡"),
        ("\u2f3e籍の読み込み", "戸籍の読み込み"),
    ],
)
def test_radicals_become_the_characters_of_the_texts_writing_system(text, expected):
    assert replace_radicals(text) == expected


def test_files_and_notes_are_found(scene):
    client = scene.local(
        {
            "guide.md": "# 简介\n\n你好。\n\n# 发布\n\n请先清\n空缓存。\n",
            "run.py": "import os\n\n# 失败以后回\n# 滚数据\nos.sync()\n",
            "pasted.md": "\u2f64\u2f3e的\u2eda\u2faf\n",
        }
    )
    note = client.request("remember", title="Deploy", body="上线以前先备\n份。")["id"]
    found = {
        query: [hit.get("citation") or hit["id"] for hit in client.hits(query)] for query in ("清空", "回滚", "备份")
    }
    assert found == {"清空": ["guide.md:5"], "回滚": ["run.py:3"], "备份": [note]}
    for query in ("用户", "用戶", "页面"):
        assert [hit["path"] for hit in client.hits(query)] == ["pasted.md"]
