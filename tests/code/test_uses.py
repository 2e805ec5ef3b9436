"""The callers, callees and tests that `read_code` gives with a symbol."""

RATES = """\
LIMIT = 20


def tariff(weight):
    return weight * fuel() if weight > LIMIT else fuel()


def fuel():
    return 2
"""
SHOP = """\
from rates import tariff


def checkout(cart):
    first = tariff(cart.first)
    return first + tariff(cart.second)


def order(cart):
    return checkout(cart)


PRICERS = [tariff]
"""
TESTS = """\
from rates import tariff
from shop import order


def place():
    return order(None)


def test_heavy():
    assert tariff(30) + tariff(40)


def test_order():
    place()


def test_nothing():
    assert True
"""
FILES = {"rates.py": RATES, "shop.py": SHOP, "tests/test_shop.py": TESTS}


def test_callers_are_grouped_by_file_with_their_functions_and_lines(scene):
    client = scene.local(FILES)
    scene.put({"shop.py": "\n" + SHOP})
    assert client.request("read_code", ref="tariff")["text"].splitlines()[3:] == [
        "Callers and uses (4, sure; complete):",
        "shop.py:6 checkout: first = tariff(cart.first)",
        " :7: return first + tariff(cart.second)",
        "tests/test_shop.py:10 test_heavy: assert tariff(30) + tariff(40)",
        "Not calls:",
        "shop.py:14 PRICERS: PRICERS = [tariff]",
    ]


def test_a_limit_says_what_it_leaves_out(scene):
    answer = scene.local(FILES).request("read_code", ref="tariff", show=["callers"], limit=1, offset=1)
    assert ([site["line"] for site in answer["callers"]], answer["totals"]["callers"]) == ([6], 4)
    assert answer["text"].endswith('(2 more; ask with show=["callers"] offset=2.)')


def test_possible_callers_stand_apart(scene):
    classes = "class A:\n    def total(self): ...\nclass B:\n    def total(self): ...\n"
    client = scene.local({"a.py": classes + "def guess(cart):\n    cart.total()\ndef know():\n    A().total()\n"})
    assert client.request("read_code", ref="A.total", show=["callers"])["text"].splitlines()[1:] == [
        "Callers and uses (1 sure, 1 possible; complete):",
        "a.py:8 know: A().total()",
        "Possible:",
        "a.py:6 guess: cart.total()",
    ]


def test_of_many_possible_callers_the_likely_are_shown_and_the_rest_counted(scene):
    files = {f"far_{number}.py": "def go(thing):\n    thing.total()\n" for number in range(5)}
    files["cart.py"] = "class Cart:\n    def total(self): ...\nclass Bill:\n    def total(self): ...\nCart().total()\n"
    client = scene.local({**files, "till.py": "from cart import Cart\ndef pay(thing):\n    thing.total()\n"})
    answer = client.request("read_code", ref="Cart.total")
    assert [site["path"] for site in answer["callers"]] == ["cart.py", "till.py"]
    assert answer["text"].endswith('(5 more; ask with show=["callers"] offset=2.)')
    rest = client.request("read_code", ref="Cart.total", show=["callers"], offset=2)["callers"]
    assert [site["path"] for site in rest] == [f"far_{number}.py" for number in range(5)]


def test_callees_and_the_tests_that_reach_a_symbol(scene):
    answer = scene.local(FILES).request("read_code", ref="tariff", show=["callees", "tests"])
    assert answer["text"].splitlines()[1:] == [
        "It calls (1):",
        "rates.py:8 fuel",
        "Tests (2):",
        "tests/test_shop.py:9-10 test_heavy",
        " :13-14 test_order via place > order > checkout",
    ]


def test_a_test_is_a_function_in_test_code_that_nothing_calls_and_far_ones_are_owned_up_to(scene):
    chain = "def step_0(): ...\n" + "".join(f"def step_{n}():\n    step_{n - 1}()\n" for n in range(1, 6))
    client = scene.local({"a.py": chain, "tests/test_a.py": "from a import step_5\ndef it_works():\n    step_5()\n"})
    near = client.request("read_code", ref="step_4", show=["tests"])
    assert ([test["symbol"] for test in near["tests"]], near["remarks"]) == (["it_works"], [])
    far = client.request("read_code", ref="step_0", show=["tests"])
    assert (far["tests"], len(far["remarks"])) == ([], 1)


def test_callers_from_a_partial_index_say_so(scene):
    scene.configure("[index]\nlazy = false")
    answer = scene.local(FILES, index=False).request("read_code", ref="rates.py:4")
    assert (answer["callers"], answer["complete"], answer["partial"]) == ([], False, True)
    scene.configure("")
    answer = scene.local().request("read_code", ref="rates.py:4")
    assert (len(answer["callers"]), answer["complete"], answer["partial"]) == (4, True, False)
