"""The programs that a shell command runs."""

import pytest

from postil.extractors.shell.effects import find_effects


def test_each_has_its_words_variables_and_folder_and_a_wrapper_is_followed_by_what_it_runs():
    found = find_effects("export A=1; cd sub && B='x y' timeout 60 pytest -x").invocations
    assert [(each.words, each.variables, each.folder, each.text) for each in found] == [
        (("export",), ("A=1",), "", "export A=1"),
        (("cd", "sub"), (), "", "cd sub"),
        (("timeout", "60", "pytest", "-x"), ("B='x y'",), "sub", "B='x y' timeout 60 pytest -x"),
        (("pytest", "-x"), (), "sub", ""),
    ]


@pytest.mark.parametrize(
    ("command", "hidden"),
    [("a && b", ""), ("a 2>&1 | b", "a"), ("a; b # c", "a"), ("a || b", "ab"), ("a &", "a"), ("b $(a)", "a")],
)
def test_it_is_known_whose_failure_the_exit_status_would_hide(command, hidden):
    assert "".join(each.text for each in find_effects(command).invocations if each.is_status_hidden) == hidden
