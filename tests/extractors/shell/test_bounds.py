from contextlib import closing

import pytest

from postil.extractors import pool
from postil.extractors.pool import ParserPool
from postil.extractors.shell.effects import find_effects
from postil.protocol.extracted.effects import OPS, Effects

SCRIPT = """cd "a b" && for f in {a,b}.py; do sed -i '' "s/$f/é/" $f 2>&1; done
find . -name '*.c' -exec sh -c 'mv {} b' \\; | xargs -I{} git -C {} checkout -- c
cat <<END | ssh -p 1 host sudo bash -s > log
rm $(ls `pwd`)
END
yarn prisma migrate dev; curl -o a b; cp -t a b <<< $'c\\n'
"""
HUGE = {
    "chain": "ls && " * 5000 + "git push",
    "pipeline": "cat | " * 5000 + "git push",
    "subshells": "( " * 5000 + "git push" + " )" * 5000,
    "substitutions": "echo $(" * 2000 + "git push" + ")" * 2000,
    "here-document": "cat <<END\n" + "rm -rf a\n" * 50_000 + "END\ngit push",
    "wrappers": "sudo " * 5000 + "ls; git push",
    "braces": "echo " + "{a,b}" * 200 + "; git push",
    "variables": "A=aa; " + "A=$A$A; " * 200 + "git push",
}


def test_every_half_typed_script_has_an_answer():
    for cut in range(len(SCRIPT)):
        for part in (SCRIPT[:cut], SCRIPT[cut:]):
            effects = find_effects(part)
            assert set() < effects.ops <= OPS
            assert "\0" not in "".join(effects.writes + effects.deletes + effects.reads)


@pytest.mark.parametrize("name", HUGE)
def test_a_huge_command_is_read_to_its_end(name):
    assert find_effects(HUGE[name]).ops == {"git-push"}


def test_paths_are_bounded():
    assert len(find_effects("rm " + " ".join(f"a{number}" for number in range(5000))).deletes) == 1000


def test_the_pool_answers_from_a_parser_process():
    with closing(ParserPool()) as pool:
        effects = pool.effects("cd a && rm b # \ud800")
    assert (effects.ops, effects.deletes) == ({"file-delete"}, ["a/b"])


def test_the_pool_gives_up_on_an_endless_command_and_goes_on():
    with closing(ParserPool()) as pool:
        assert pool.effects("a;" * 3_000_000 + "git push") == Effects(ops={"shell-run"}, is_unread=True)
        assert pool.effects("git push").ops == {"git-push"}


def test_a_closed_pool_still_answers():
    pool = ParserPool()
    pool.close()
    assert pool.effects("git push") == Effects(ops={"shell-run"}, is_unread=True)


def test_a_command_that_gets_no_parser_in_time_counts_as_unread(monkeypatch):
    monkeypatch.setattr(pool, "CORES", -pool._SPARE_PROCESSES)
    assert pool.ParserPool().effects("rm -r data", deadline=0).is_unread
