"""Which uses are found in Python."""

import json

from support.uses import check_uses, uses_of

CART = """\
class Cart:
    def __init__(self):
        self.items = []

    def add(self, item) -> "Cart":
        return self


class Wishlist:
    def add(self, item):
        pass
"""


def test_a_function_is_followed_through_imports_aliases_and_packages(scene):
    files = {
        "src/shop/rates.py": "def tariff():\n    pass\n",
        "src/shop/__init__.py": "from .rates import tariff as price\n",
        "src/shop/other.py": "def tariff():\n    pass\n\n\ntariff()\n",
        "src/shop/star.py": "from .rates import *\n\ntariff()  # sure: it\n",
        "app.py": """\
import shop.rates
import vendor
from shop import other, rates as r
from shop.rates import tariff

shop.rates.tariff()  # sure: it
r.tariff()  # sure: it
other.tariff()
vendor.tariff()
handlers = [tariff]  # sure: it


def shadowed(tariff):
    tariff()  # tariff()
    return [tariff for tariff in "tariff()"]
""",
        "renamed.py": "from shop import price\n\nprice()  # sure: it\n",
    }
    check_uses(scene, files, it=("src/shop/rates.py", "tariff"))


def test_a_method_is_told_from_its_namesakes_by_the_receiver(scene):
    use = """\
from contextlib import contextmanager
from typing import Iterator, Optional
from cart import Cart, Wishlist


@contextmanager
def opened() -> Iterator[Cart]: ...
def made():
    return Cart()


class Shop:
    def __init__(self, spare: Optional[Cart]):
        self.cart = Cart()
        self.spare = spare

    def sell(self, carts: list[Cart], unknown, flag):
        self.cart.add(1)  # sure: add
        self.spare.add(1)  # sure: add
        made().add(1)  # sure: add
        Wishlist().add(1)
        {1}.add(1)
        unknown.add(1)  # possible: add
        for cart in carts:
            chained = cart.add(1)  # sure: add
            chained.add(2)  # sure: add
        with opened() as held:
            held.add(1)  # sure: add
        either = Cart()
        if flag:
            either = Wishlist()
            either.add(1)
        either.add(1)  # possible: add
"""
    check_uses(scene, {"cart.py": CART, "use.py": use}, add=("cart.py", "Cart.add"))


def test_inheritance_and_constructors(scene):
    files = {
        "base.py": "class Base:\n    def __init__(self): ...\n    def run(self): ...\n",
        "kinds.py": """\
from base import Base


class Plain(Base):
    pass


class Fancy(Base):
    def __init__(self):
        super().__init__()  # sure: init

    def run(self): ...


def start(job: Base):
    job.run()  # possible: fancy
    Base()  # sure: init
    Fancy().run()  # sure: fancy
""",
        "main.py": "from kinds import Plain\n\nPlain()  # sure: init\n",
    }
    check_uses(scene, files, init=("base.py", "Base.__init__"), fancy=("kinds.py", "Fancy.run"))


def test_a_name_that_the_index_leaves_out_is_still_found(scene):
    files = {"a.py": "def of():\n    pass\n", "b.py": "from a import of\n\nof()  # sure: it\n"}
    check_uses(scene, files, it=("a.py", "of"))


def test_a_use_in_a_notebook_cites_the_files_line(scene):
    cell = {"cell_type": "code", "source": ["from cart import Cart\n", "Cart().add(1)"]}
    notebook = json.dumps({"cells": [cell], "nbformat": 4}, indent=1)
    line = notebook[: notebook.index("Cart().add")].count("\n") + 1
    client = scene.local({"cart.py": CART, "demo.ipynb": notebook})
    assert uses_of(client, "cart.py", "Cart.add") == {f"demo.ipynb:{line}": "sure"}
