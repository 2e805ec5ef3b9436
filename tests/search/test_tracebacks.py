"""The frames of tracebacks, as each language's runtime prints them."""

import json

import pytest

from postil.ranking.reports.cleaning import clean_lines
from postil.ranking.reports.tracebacks import find_frames

# Each has `price` at line 14 of a file named rates as its innermost frame, called by `total` at line 7 of cart.
TRACEBACKS = {
    "python": """Traceback (most recent call last):
  File "/srv/app/shop/cart.py", line 7, in total
    return price(zone)
  File "C:\\Users\\Jo Doe\\shop\\rates.py", line 14, in price
    return RATES[zone]
KeyError: 'x'""",
    "pytest": """shop/cart.py:7: in total
    return price(zone)
shop/rates.py:14: in price
E   KeyError: 'x'""",
    "ipython 7": """~/env/shop/cart.py in total(zone)
      6 def total(zone):
----> 7     return price(zone)

~/env/shop/rates.py in price(zone)
---> 14     return RATES[zone]""",
    "ipython 8": """File ~/env/shop/cart.py:7, in Cart.total(self)
----> 7     return price(zone)
File ~/env/shop/rates.py:14, in price(zone)
---> 14     return RATES[zone]""",
    "node": """TypeError: Cannot read properties of undefined (reading 'cents')
    at price (/srv/app/shop/rates.ts:14:9)
    at async Cart.total (file:///srv/app/shop/cart.ts:7:3)""",
    "firefox": """price@http://localhost:5173/shop/rates.js?t=1712:14:9
total@http://localhost:5173/shop/cart.js:7:3""",
    "java": """java.lang.NullPointerException: zone
\tat app//com.acme.shop.Rates.price(Rates.java:14)
\tat com.acme.shop.Cart.total(Cart.kt:7) ~[shop-1.2.jar:1.2]""",
    "c#": """System.NullReferenceException: Object reference not set to an instance of an object.
   at Shop.Rates.price(String zone) in C:\\src\\shop\\Rates.cs:line 14
   at Shop.Cart.total() in /src/shop/Cart.cs:line 7""",
    "go": """panic: runtime error: index out of range [3] with length 3

goroutine 1 [running]:
example.com/shop.(*Rates).price(0xc000010000, {0x4b, 0x1})
\t/home/jo/go/pkg/mod/example.com/shop@v1.2.0/rates.go:14 +0x1d
example.com/shop.total(...)
\t/home/jo/shop/cart.go:7""",
    "rust": """stack backtrace:
   0: shop::rates::price
             at ./src/rates.rs:14:5
   1: shop::cart::total
             at ./src/cart.rs:7:9""",
    "ruby": """/app/shop/rates.rb:14:in 'Shop::Rates#price': undefined method 'cents' for nil (NoMethodError)
\tfrom /app/shop/cart.rb:7:in `total'""",
    "php": """PHP Fatal error:  Uncaught TypeError: price(): bad zone in /var/www/shop/Rates.php:14
Stack trace:
#0 /var/www/shop/Cart.php(7): Shop\\Rates->price()
#1 /var/www/index.php(3): Shop\\Cart->total()""",
    "sanitizer": """==12==ERROR: AddressSanitizer: heap-buffer-overflow
    #0 0x55d0 in price /src/shop/rates.c:14:12
    #1 0x55e8 in total /src/shop/cart.c:7:5""",
    "gdb": """#0  price (zone=0x0) at shop/rates.cc:14
#1  0x00005555 in total () at shop/cart.cc:7""",
    "elixir": """** (KeyError) key :x not found
    (shop 0.1.0) lib/shop/rates.ex:14: Shop.Rates.price/1
    (shop 0.1.0) lib/shop/cart.ex:7: Shop.Cart.total/1""",
    "dart": """#0      Rates.price (package:shop/rates.dart:14:5)
#1      Cart.total (package:shop/cart.dart:7:12)""",
}


def read(text):
    frames = find_frames(clean_lines(text))
    return [(frame.path.rpartition("/")[2].partition(".")[0].lower(), frame.line) for frame in frames], frames


@pytest.mark.parametrize("language", TRACEBACKS)
@pytest.mark.parametrize(
    "paste",
    [
        lambda text: text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "> " + text.replace("\n", "\n> "),
        lambda text: "\n".join(f"web-1  | \x1b[31m{line}\x1b[0m" for line in text.split("\n")),
        lambda text: "\n".join(f"2024-05-01T10:00:00.1234567Z {line}" for line in text.split("\n")),
    ],
    ids=["plain", "crlf", "quoted", "compose log", "ci log"],
)
def test_the_innermost_frame_comes_first(language, paste):
    places, frames = read(paste(TRACEBACKS[language]))
    assert places[:2] == [("rates", 14), ("cart", 7)]
    assert "price" in frames[0].names


@pytest.mark.parametrize("language", ["python", "node", "java"])
@pytest.mark.parametrize(
    "fold", [lambda text: json.dumps({"stack": text}), lambda text: " ".join(text.split())], ids=["json log", "chat"]
)
def test_a_traceback_on_one_line_keeps_its_frames(language, fold):
    assert read(fold(TRACEBACKS[language]))[0] == [("rates", 14), ("cart", 7)]


def test_a_jvm_frame_takes_its_folders_from_the_package():
    assert read(TRACEBACKS["java"])[1][0].path == "com/acme/shop/Rates.java"


def test_chained_tracebacks_are_told_apart_and_recursion_counts_once():
    again = '  File "loop.py", line 2, in loop\n    loop()\n' * 500
    _, frames = read(f"{TRACEBACKS['python']}\n\nTraceback (most recent call last):\n{again}")
    assert [(frame.line, frame.traceback) for frame in frames] == [(14, 1), (7, 1), (2, 2)]


@pytest.mark.parametrize(
    "text", ["np.zeros(10)", "python:3.11", "at 10:30 a.m.", "the ratio is 1.5:1", "image.png:1.2"]
)
def test_other_numbers_are_no_lines(text):
    assert read(text)[0] == []
