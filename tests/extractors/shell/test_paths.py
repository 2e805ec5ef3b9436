import pytest

from postil.extractors.shell.effects import find_effects

# A path is marked + when written, - when deleted and < when read.
CASES = {
    "echo a > b 2>> c &> d >| e": "+b +c +d +e",
    "cat > a <<END\nrm b > c\nEND": "+a",
    "cat <<END > a\nb\nEND": "+a",
    "cd a && echo b > c": "+a/c",
    "{ cd a; ls; } > b": "+b",
    "(cd a; touch b); touch c": "+a/b +c",
    "cd a | cat; touch b": "+b",
    "cd a; cd ../b; touch c /d ~/e; cd -; touch f": "+b/c +/d +~/e +a/f",
    "pushd a; touch b; popd; touch c": "+a/b +c",
    "cd $X; touch a /b": "+/b",
    "bash -c 'cd a; touch b'; touch c": "+a/b +c",
    "ls | sudo tee -a a /dev/null": "+a",
    "sed -i 's/a/b/' c d": "+c +d",
    "sed -i '' -e s/a/b/ c": "+c",
    "sed -Ei.before s/a/b/ c": "+c",
    "perl -pi -e 's/a/b/' c": "+c",
    "cp a b": "+b",
    "cp a/b.py c/": "+c/b.py",
    "cp a.py b": "+b +b/a.py",
    "cp -t a b c": "+a/b +a/c",
    "mv a.py b.py": "+b.py -a.py",
    "install -m 755 a b": "+b",
    "ln -s ../a b": "+b",
    "rsync -a --exclude c a/ b/": "+b",
    "rsync -a a host:b": "",
    "truncate -s 0 a; touch -d now b": "+a +b",
    "dd if=a of=b": "+b <a",
    "curl -sSo a example.com; curl -O https://example.com/b.zip?c": "+a +b.zip",
    "git checkout main -- a; git checkout b.py; git checkout origin/main": "+a +b.py",
    "git -C a restore --source HEAD b": "+a/b",
    "git mv a b": "+b -a",
    "git rm -r a; git rm --cached b; git clean -fd c": "-a -c",
    "rm -rf a 2>/dev/null b -- -c": "-a -b --c",
    "unlink a; rmdir b; shred -n 3 c": "-a -b -c",
    "rm a/{b,c}.py d{1..2} '{e,f}' g/*.log": "-a/b.py -a/c.py -d1 -d2 -{e,f} -g/*.log",
    'rm "a"/\'b\' \\c "$X/d" $(ls) ${Y:-e} 说明.md': "-a/b -c -说明.md",
    'D=a; rm "$D/b" ${D}/c; D=$(pwd); rm $D/d': "-a/b -a/c",
    'for f in a b; do rm "$f"; done': "-a -b",
    "f=a; while read f; do rm $f; done": "",
    "find a -name '*.log' -delete": "-a/*.log",
    "find a ! -name b -exec rm {} +": "-a/*",
    "find a -name '*.py' | xargs sed -i s/b/c/": "+a/*.py",
    "ssh host 'rm /a'; docker exec b rm c": "",
    "ssh host cat a > b": "+b",
    "cat a; head -n 5 b; tail -f c; less d; sed -n 1,5p e; wc < f": "<a <b <c <d <e <f",
    "diff <(cat a) b > >(tee c)": "+c <a",
    "touch a a ./a": "+a",
    'rm a "b': "-a",
}


@pytest.mark.parametrize(("command", "expected"), CASES.items())
def test_paths(command, expected):
    effects = find_effects(command)
    marked = {"+": effects.writes, "-": effects.deletes, "<": effects.reads}
    assert [mark + path for mark, paths in marked.items() for path in paths] == expected.split()


def test_a_path_may_hold_spaces():
    assert find_effects("touch 'a b' c\\ d").writes == ["a b", "c d"]
