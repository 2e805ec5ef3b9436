"""A small shop, and bug reports about it."""

FILES = {
    "README.md": """# Shop

## Printing a label

A label holds the address. If the address is too wide for the sticker, printing is refused,
and the parcel waits at the counter until somebody shortens it.
""",
    "shop/cart.py": """from shop import rates


class Cart:
    def add(self, parcel):
        self.parcels.append(parcel)

    def total(self):
        return sum(rates.look_up(parcel.zone) for parcel in self.parcels)
""",
    "shop/rates.py": """TABLE = {"north": 100}


def look_up(zone):
    if not zone:
        return 0
    return TABLE[zone]


def round_up(cents):
    return -(-cents // 5) * 5
""",
    "shop/printing.py": """def feed(tray):
    if tray.is_empty:
        raise OSError("打印机缺纸，请放入纸张后重试")


def check(text, width):
    if len(text) > width:
        raise ValueError(f"address {text!r} is too wide for the sticker")
""",
    "shop/refunds.py": '''def refund_invoice(invoice, customer):
    """Send a refund for an invoice, when a customer was charged for a parcel that never left the depot."""
    customer.balance += invoice.amount
    invoice.sent = False
''',
    "shop/utils.py": "def wrap(call):\n    return call()\n",
    "tests/test_printing.py": """def test_a_wide_address_is_refused():
    with raises(ValueError, match="too wide for the sticker"):
        check("a very long address on a label", 5)
""",
}

TRACEBACK_REPORT = """Checkout crashes for a parcel to the islands

```
Traceback (most recent call last):
  File "/env/site-packages/flask/utils.py", line 2, in dispatch
  File "/env/site-packages/shop/cart.py", line 31, in total
  File "/env/site-packages/shop/rates.py", line 11, in look_up
KeyError: 'islands'
```
"""
LABEL_REPORT = """Labels are refused since last week

Each time I get `ValueError: address 'Hauptstrasse 100' is too wide for the sticker`, though it fits.
"""
VAGUE_REPORT = """Overseas customers overcharged on weekend shipments

Overseas customers are overcharged on weekend shipments: each parcel to the north costs twice the weekday
surcharge, which is wrong. Overseas weekend shipments were overcharged last spring, too.
"""
PAST_FIX = "Stop weekend shipments to overseas customers being overcharged\n\nThe weekday surcharge was counted twice."
