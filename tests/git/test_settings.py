"""Users' settings and ignore files."""

import random

from postil.memory.workspace.git import Git
from postil.memory.workspace.listing import list_files
from support.scene import TARIFF
from support.stale import RENAMED

SETTINGS = {
    "submodule.recurse": "true", "color.ui": "always", "color.grep": "always", "color.diff": "always",
    "grep.patternType": "perl", "grep.lineNumber": "true", "grep.column": "true", "diff.noprefix": "true",
    "diff.mnemonicPrefix": "true", "diff.renames": "copies", "diff.renameLimit": "1", "diff.external": "false",
    "diff.orderFile": "no-such-file", "diff.context": "9", "log.showSignature": "true", "log.decorate": "full",
    "log.follow": "true", "format.pretty": "fuller", "i18n.logOutputEncoding": "UTF-16", "core.abbrev": "5",
    "status.showUntrackedFiles": "no", "status.showStash": "true", "core.quotePath": "true",
}  # fmt: skip
PIECES = [
    "a", "b", "1", ".py", "*", "**", "/", "/", "?", "[ab]", "[!a]", "[a-c]", "[[:digit:]]", "{a,b}", "\\", "[", "]",
    " ", "\\ ", "\t", "#", "é",
]  # fmt: skip


def test_no_setting_changes_an_answer(scene, any_git, monkeypatch):
    other = "".join(f"RATE_{number} = {number}\n" for number in range(20))
    scene.project({"运费.py": TARIFF * 9, "tax.py": other})
    scene.put({"运费.py": None, "shop.py": TARIFF * 8 + RENAMED, "tax.py": None, "vat.py": other + "x = 1\n"})
    scene.commit()
    scene.put({"new.py": RENAMED, "vat.py": other})
    old, new = scene.git("rev-parse", "HEAD~1", "HEAD").split()

    def ask():
        git, pairs = Git(str(scene.root)), [(old, new)]
        present = git.status(), git.head(), git.list_files(["shop.py"]), git.files_with_word("price_parcel")
        past = git.blob_changes(pairs, []), git.commit_changes(pairs), git.commit_patches(pairs, ["*.py"])
        return *present, *past, git.work_tree_changes(old), git.last_commit_before(0), git.failure

    plain = ask()
    assert (all(plain[:-1]), plain[-1]) == (True, None)
    for name, value in SETTINGS.items():
        scene.git("config", name, value)
    scene.put({".git/info/attributes": "*.py -diff\n"})
    for name, value in {"GIT_GLOB_PATHSPECS": "1", "GIT_ICASE_PATHSPECS": "1", "GIT_DIFF_OPTS": "-u9"}.items():
        monkeypatch.setenv(name, value)
    assert ask() == plain


def assert_listed_as_by_git(scene):
    outside = list_files(str(scene.root), [""])
    git_folder = scene.base / "elsewhere.git"
    if not git_folder.exists():
        scene.git("init", "-q", "--bare", git_folder)
    listed = scene.git(f"--git-dir={git_folder}", "--work-tree=.", "ls-files", "-zo", "--exclude-standard")
    assert outside == sorted(listed.split("\0")[:-1]), (scene.root / ".gitignore").read_bytes()


def test_an_ignore_file_outside_git_counts_however_it_was_saved(scene):
    scene.put({"generated/out.py": "", "a.log": "", "keep/a.log": "", "keep/.gitignore": "!*.log"})
    for start in ("# 日志\n".encode("gbk"), b"\xef\xbb\xbf", b"caf\xe9\r\n", b"[\n", b"*a" * 40 + b"b\n"):
        scene.put({".gitignore": start + b"generated/\r\n*.log  \r\n", "a" * 100: ""})
        assert list_files(str(scene.root), ["generated", "a.log", "keep/a.log"]) == ["keep/a.log"]
        assert_listed_as_by_git(scene)


def test_patterns_outside_git_mean_what_they_do_in_git(scene):
    names = ["1", "a.py", "b.py", "ab", "{a,b}", "a ", "é", "[", "#"]
    scene.put({f"{folder}{name}": "" for folder in ("", "a/", "a/b/", "b/a/a/") for name in names})
    chance = random.Random(1)

    def rules():
        lines = (
            chance.choice(["", "", "!"]) + "".join(chance.choices(PIECES, k=chance.randint(1, 4))) for _ in range(6)
        )
        return "\n".join(lines)

    for _ in range(200):
        scene.put({".gitignore": rules(), "a/.gitignore": rules()})
        assert_listed_as_by_git(scene)
