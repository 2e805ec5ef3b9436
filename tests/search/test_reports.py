"""Pasting a bug report into a search."""

import pytest
from hypothesis import given

from postil.ranking.reports.report import is_report, tells_of_fault
from support.commits import commit
from support.fuzzing import joined, seeded
from support.reports import FILES, LABEL_REPORT, PAST_FIX, TRACEBACK_REPORT, VAGUE_REPORT

VERSIONS = "\n".join(f"courier-{name}=={number}.2.0" for number, name in enumerate(["invoice", "refund"] * 400))
LOG = "\n".join(f"2024-05-01 10:00:{number % 60:02} INFO refund invoice {number} sent" for number in range(300))


def first(client, report, **params):
    hit = client.hits(report, **params)[0]
    return hit["path"], hit["title"]


@pytest.fixture
def client(scene):
    return scene.local(FILES)


@pytest.mark.parametrize(
    ("report", "wanted"),
    [
        (TRACEBACK_REPORT, ("shop/rates.py", "look_up")),
        (LABEL_REPORT, ("shop/printing.py", "check")),
        (
            "The sum is off by one\n\nIt happens whenever I call `Cart.total()` twice, and I cannot tell you why.",
            ("shop/cart.py", "Cart.total"),
        ),
        (
            "Nothing happens\n\nI believe that the fault is in shop.refunds, though I have not looked at it closely.",
            ("shop/refunds.py", "refund_invoice"),
        ),
        (
            "Nothing happens\n\nSee https://example.com/shop/blob/main/shop/rates.py#L11 for the very line meant.",
            ("shop/rates.py", "round_up"),
        ),
        ("打印时报错\n\n每次打印都提示“打印机缺纸，请放入纸张后重试”，但是纸盒是满的。", ("shop/printing.py", "feed")),
        ("https://example.com/shop/blob/main/shop/rates.py#L11", ("shop/rates.py", "round_up")),
        ('File "/srv/shop/rates.py", line 90, in round_up', ("shop/rates.py", "round_up")),
    ],
    ids=["traceback", "message", "name", "module", "link", "chinese", "only a link", "one frame"],
)
def test_what_a_report_points_at_comes_first(client, report, wanted):
    assert first(client, report) == wanted


@pytest.mark.parametrize(
    "wrap",
    [
        "<!-- Did you search the refund and invoice issues first? -->\n{}\n- [x] I have read the refund guide",
        "{}\n\n### Environment\n\nRefund service: yes\nInvoice mode: paper",
        "{}\n```\n" + VERSIONS + "\n```",
        "Labels are refused\n```\n" + LOG + "\n```\n{}",
        "Please fix this issue:\n\n{}",
        "{}\n\nI have no idea how to test this, or which example in the docs would show it.",
    ],
    ids=["template", "environment", "versions", "log", "lead-in", "stray words"],
)
def test_what_surrounds_a_report_does_not_count(client, wrap):
    paths = [hit["path"] for hit in client.hits(wrap.format(LABEL_REPORT))]
    assert paths[0] == "shop/printing.py"
    assert "shop/refunds.py" not in paths[:2]


def test_a_title_can_ask_for_a_document(client):
    report = "Typo in the README\n\nThe part on printing a label says that the address is too wide for the sticker."
    assert first(client, report)[0] == "README.md"


def test_a_librarys_frame_is_not_taken_for_a_file_of_the_same_name(client):
    hits = client.hits(TRACEBACK_REPORT, explain=True, limit=50)
    assert {hit["path"] for hit in hits if "traceback" in hit["why"]} == {"shop/rates.py", "shop/cart.py"}


@pytest.mark.parametrize("path", ["tests/test_printing.py", "README.md", "shop/refunds.py"])
def test_a_piece_of_a_file_finds_that_file(client, path):
    assert first(client, FILES[path])[0] == path


def test_a_ruled_line_in_the_middle_does_not_make_a_text_a_copy(client):
    hits = client.hits("invoice\n" + "- " * 400 + "\ndepot", explain=True)
    assert hits[0]["path"] == "shop/refunds.py"
    assert "copied from" not in hits[0]["why"]


def test_a_report_on_something_else_finds_nothing(client):
    assert client.hits("Kettle whistles loudly\n\nEvery morning our copper kettle whistles before water boils.") == []


def test_a_report_that_starts_like_a_listing_is_searched_whole(client):
    assert first(client, "All rules are ignored\n" + "blah " * 200 + LABEL_REPORT)[0] == "shop/printing.py"


def test_type_files_and_pages_apply(client):
    everything = client.hits(TRACEBACK_REPORT, limit=50)
    assert [*client.hits(TRACEBACK_REPORT, limit=2), *client.hits(TRACEBACK_REPORT, limit=48, offset=2)] == everything
    assert {hit["path"] for hit in client.hits(TRACEBACK_REPORT, files=["shop/cart.py"])} == {"shop/cart.py"}
    assert {hit["type"] for hit in client.hits(LABEL_REPORT, type="symbol")} == {"symbol"}


def test_a_file_that_changed_unseen_is_cited_as_it_is_now(scene, client):
    scene.put({"shop/rates.py": "\n\n\n" + FILES["shop/rates.py"], "shop/cart.py": None})
    hits = client.hits(TRACEBACK_REPORT)
    assert hits[0]["citation"] == "shop/rates.py:7"
    assert "shop/cart.py" not in [hit["path"] for hit in hits]


def test_the_end_of_a_long_report_counts_and_a_longer_one_says_so(client):
    padded = "Checkout stops\n" + "blah\n" * 5800 + TRACEBACK_REPORT
    answer = client.request("query_memory", query=padded)
    assert (answer["hits"][0]["title"], answer["remarks"]) == ("look_up", [])
    answer = client.request("query_memory", query=TRACEBACK_REPORT + "blah\n" * 7000)
    assert answer["remarks"] == ["Only the first 30,000 characters of the query were read."]


def test_a_similar_past_fix_lifts_its_file_and_is_named(scene, client):
    assert first(client, VAGUE_REPORT)[0] != "shop/rates.py"
    fix = commit(scene, PAST_FIX, {"shop/rates.py": FILES["shop/rates.py"] + "\n"})
    client.hits("", type="commit")
    answer = client.request("query_memory", query=VAGUE_REPORT, explain=True)
    assert answer["hits"][0]["path"] == "shop/rates.py"
    assert answer["hits"][0]["why"]["commit history"] > 0
    assert fix[:9] in answer["remarks"][0]
    assert not answer["partial"]
    scene.git("revert", "--no-edit", fix)
    client.hits("", type="commit")
    assert "REVERTED" in client.request("query_memory", query=VAGUE_REPORT)["remarks"][0]


def test_the_command_reads_a_report_from_standard_input(scene):
    scene.project(FILES)
    done = scene.run("query", "-", input=TRACEBACK_REPORT)
    assert done.stdout.startswith("shop/rates.py:4-7 def look_up")
    assert "`postil index` reads them" in done.stderr
    scene.run("index")
    assert scene.run("query", "-", input=TRACEBACK_REPORT).stderr == ""


@pytest.mark.parametrize(
    "text", ["compute_tariff", "shop/rates.py:12", "where is the label checked", "a = b\nreturn a"]
)
def test_a_short_query_is_no_report(text):
    assert not is_report(text)


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        (
            "Where are the tests of a wide address?\nI want to add one for the sticker of a label.",
            "tests/test_printing.py",
        ),
        ("I am new to labels.\nWhat does the documentation say about an address that is too wide?", "README.md"),
        ("How do I print a label?\nThe parcel waits at the counter, and its address is wide.", "README.md"),
    ],
    ids=["tests", "documentation", "how"],
)
def test_a_question_on_several_lines_may_be_answered_by_a_test_or_a_document(client, question, wanted):
    assert first(client, question)[0] == wanted


@pytest.mark.parametrize(
    "text",
    [
        "How do I print a label?\nIt crashes each time that the address is wide.",
        "What is this?\nIt came up today, when I was at the counter\n```\ntoo wide for the sticker\n```",
        "### What happened?\nMy label was refused at the counter, with a short address. Is that intended?",
    ],
    ids=["fault", "pasted", "form"],
)
def test_a_question_can_still_be_a_report(text):
    assert is_report(text)


@pytest.mark.parametrize(
    "text", ["It doesn’t work", "Segmentation fault", "java.lang.NullPointerException\n\tat a.B.c(B.java:1)"]
)
def test_ways_to_tell_of_a_fault(text):
    assert tells_of_fault(text)


def test_a_compilers_message_finds_its_line_whatever_its_words(scene):
    code = "def first():\n    x = 1\n\n\ndef assign_local_variable(name):\n    return 'local variable is assigned'\n"
    text = "# Start\n\nHello.\n\n# Trailing spaces\n\nWe allow no trailing spaces in a guide.\n"
    client = scene.local({"shop/names.py": code, "guide.md": text})
    assert first(client, "shop/names.py:2:5: F841 local variable is assigned") == ("shop/names.py", "first")
    assert client.hits("guide.md:3:7 MD009 trailing spaces")[0]["citation"] == "guide.md:1"


def test_a_report_on_one_line_is_read_to_its_end(client):
    assert first(client, "blah " * 400 + LABEL_REPORT.replace("\n", " ")) == ("shop/printing.py", "check")


def test_any_text_gets_an_answer_that_cites_real_lines(client):
    pieces = [
        *TRACEBACK_REPORT.split("\n"),
        "```",
        "<!--",
        "../",
        "rates.py:0",
        "..py:1",
        "打印",
        "\0",
        "\n",
        "\n",
        " ",
    ]

    @seeded(60)
    @given(joined(pieces))
    def check(text):
        for hit in client.hits(f"{text}\n{'a ' * 12}"):
            assert 1 <= hit["line"] <= hit["match"]["line"] <= FILES[hit["path"]].count("\n")

    check()


def test_a_frame_in_a_built_script_finds_its_source(scene):
    files = {f"src/{folder}/rates.ts": "export function price() {}\nexport function zone() {}\n" for folder in "ab"}
    report = "It throws\n    at zone (/app/node_modules/shop/dist/b/rates.js:140:9)"
    assert first(scene.local(files), report) == ("src/b/rates.ts", "zone")
