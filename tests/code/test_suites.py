"""Tests that have titles, the test files that are paired with code, and queries that ask for a test."""

import pytest

from postil.extractors.code.suites import find_blocks

CART = "export function total(items) {\n  return roundCents(items)\n}\nexport function discount(coupon) {}\n"
SUITE = """\
import { total } from './cart'

describe('Cart', () => {
  it('adds up the total of all items', () => {
    const items = () => [1]
    expect(total(items())).toBe(1)
  })

  it('starts empty', () => get('/'))
  it('takes a discount coupon', async () => {
    await post('/coupon')
  })
})
"""


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("RSpec.describe A::B do\n  it 'is \\'b\\'' do\n  end\nend", [("A::B", 1, 4, 0), ("is 'b'", 2, 3, 1)]),
        ('func TestA(t *T) {\n\tt.Run("a", func(t *T) {\n\t\tb(`\n}\n`)\n\t})\n}', [("a", 2, 6, 0)]),
        ("it.each([\n  [1],\n])('a %s', (n) => {\n  b()\n})\nc()", [("a %s", 1, 5, 0)]),
        ("test(\n  'a',\n  () => {\n  }\n)", [("a", 1, 5, 0)]),
        ("test('a', {\n  skip: true\n}, () => {\n  b()\n})", [("a", 1, 5, 0)]),
        ("it('never closed', () => {\n  a()\nit('b', c)\n", [("never closed", 1, 2, 0), ("b", 3, 3, 0)]),
        ("// it('a')\npattern.test('b')\nitem('c')\ntest.step", []),
    ],
)
def test_blocks_end_where_their_indentation_says(text, blocks):
    assert find_blocks(text) == blocks


def test_a_suite_has_an_outline_and_a_line_gives_its_block(scene):
    client = scene.local({"cart.js": CART, "cart.test.js": SUITE.replace("\n", "\r\n").encode()})
    assert client.request("read_code", ref="cart.test.js")["text"].splitlines()[1:] == [
        "3-13 Cart",
        " 4-7 adds up the total of all items",
        " 9 starts empty",
        " 10-12 takes a discount coupon",
    ]
    for line, lines in [(3, [3, 13]), (6, [4, 7]), (9, [9, 9])]:
        assert client.request("read_code", ref=f"cart.test.js:{line}")["source_ranges"] == [lines]


def test_the_paired_file_comes_first_with_its_closest_test(scene):
    other = "import { discount } from './shop/cart'\ntest('sells', () => {\n  discount()\n})\n"
    files = {"shop/cart.js": CART, "shop/cart.test.js": SUITE, "a.test.js": other}
    client = scene.local({**files, "old/cart.js": "function pay() {}\n", "shop/till.js": "function ring() {}\n"})
    lines = client.request("read_code", ref="discount", show=["tests"])["text"].splitlines()
    assert lines[2] == "shop/cart.test.js:10-12 takes a discount coupon (paired by file)"
    assert lines[-1] == "a.test.js:2-4 sells"
    for unpaired in ("pay", "ring"):
        assert client.request("read_code", ref=unpaired, show=["tests"])["tests"] == []


def test_a_query_may_name_a_test_and_is_told_of_a_name_that_no_file_has(scene):
    java = {
        "Rate.java": "class Rate {\n  int hash() {}\n}\n",
        "RateTest.java": "class RateTest {\n  void hash() {}\n}\n",
    }
    client = scene.local({"cart.js": f"// It adds up the total of all items.\n{CART}", "cart.test.js": SUITE, **java})
    assert client.hits("adds up the total of all items")[0]["citation"] == "cart.test.js:4"
    assert client.hits("RateTest hash")[0]["path"] == "RateTest.java"
    assert "has the name totalItems." in client.request("query_memory", query="totalItems")["text"]
    assert client.request("query_memory", query="roundCents")["remarks"] == []
