import pytest

from postil.extractors.documents.sections import split_into_sections
from postil.protocol.extracted.entries import Mention


def mentions(text, format="markdown"):
    return [mention for section in split_into_sections(format, text, 3000) for mention in section.mentions]


def check(text, form, expected, format="markdown"):
    """`expected` lists each mention as `qualifier.name`, with `(` if it is called."""
    found = mentions(text, format)
    assert [f"{one.qualifier}.{one.name}".lstrip(".") + "(" * one.called for one in found] == expected.split()
    assert all(one.form == form for one in found)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("add", "add"),
        ("httpx.Client.send()", "httpx.Client httpx.Client.send("),
        (".json()", "json("),
        ("Response.json", "Response Response.json"),
        ("foo(a, max_size=1)", "foo( max_size"),
        ("Foo<T>", "Foo"),
        ("@decorator", "decorator"),
        ("new Foo()", "Foo("),
        ("$var", "var"),
        ("io::Read#read", "io.Read io.Read.read"),
        ("loop->data", "loop.data"),
        ("println!()", "println("),
        ("计算关税", "计算关税"),
        ("x = compute_tariff(a) + add", "compute_tariff("),
    ],
)
def test_inline_code_that_names_something(code, expected):
    check(f"Use `{code}` here.", "span", expected)


@pytest.mark.parametrize(
    "code",
    [
        *("my_setup.py", "package.json", "Node.js", ".gitignore", "src/my_module", "https://example.com/a_b"),
        *("--dry_run", "-v", "npm run build", "true", "None", "1.2.3", "1_000", "me_too@example.com"),
    ],
)
def test_inline_code_that_names_nothing(code):
    assert mentions(f"Use `{code}` here.") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Add and run the file(s) on GitHub with its URLs.", ""),
        ("Call run() or getUser, then HTTPTransport.", "run( getUser HTTPTransport"),
        ("调用compute_tariff即可，见https://example.com/a_b，或MAX_SIZE", "compute_tariff MAX_SIZE"),
        ("_max_size_ and min\\_size and größe_ändern", "max_size min_size größe_ändern"),
        ("[get_user](#get_user_1) ![alt_text](a_b) my_file.py a_b@example.com docs/a_b", "get_user"),
        ('<a id="an_id"></a> <!-- old_name -->\n\n[a_ref]: a_target', ""),
    ],
)
def test_prose_yields_only_what_cannot_be_a_plain_word(text, expected):
    check(text, "prose", expected)


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        ("py", "r = httpx.get(base_url)\nprint(r.text)", "httpx.get( base_url"),
        ("js", "fetch('https://example.com/a_b', './my_dir/x')", ""),
        ("json", '{"max_size": 1}', ""),
        ("yaml", "max_size: 1", ""),
        ("", '{\n"max_size": 1}', ""),
    ],
)
def test_code_blocks(language, code, expected):
    check(f"```{language}\n{code}\n```", "block", expected)


@pytest.mark.parametrize(
    ("text", "form", "expected"),
    [
        ("``add`` :func:`~a.b` :c:type:`the loop <loop>` :ref:`run` `run`", "span", "add a.b loop"),
        (".. autoclass:: httpx.Client\n   :members: a_b", "span", "httpx.Client"),
        (".. c:function:: int uv_run(uv_loop_t* loop)", "span", "uv_run("),
        (".. c:type:: void (*uv_close_cb)(uv_handle_t* handle)", "span", "uv_close_cb"),
        ("So::\n\n  a_b(run)\n\n.. code-block:: c\n\n  c_d\n\n.. code:: json\n\n  e_f", "block", "a_b( c_d"),
        (".. _a_target:\n\n.. a_comment\n\n.. note:: Use max_size.", "prose", "max_size"),
    ],
)
def test_restructuredtext(text, form, expected):
    check(text, form, expected, "rst")


def test_a_repeated_mention_keeps_its_first_line():
    assert mentions("# A\n\n`a(x,\ny)` b_c\n`d` b_c `d`") == [
        Mention("a", "", "span", True, 3),
        Mention("b_c", "", "prose", False, 4),
        Mention("d", "", "span", False, 5),
    ]
