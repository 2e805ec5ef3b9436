"""Which uses are found in the languages whose rules the resolver follows in part."""

import pytest

from support.uses import check_uses

RUST = {
    "Cargo.toml": '[package]\nname = "the-shop"\n',
    "src/lib.rs": """\
mod cart;
pub use crate::cart::{self as carts, Cart, open as start};
pub trait Adder { fn add(&self); }
pub struct Sum;
impl Sum { fn add(&self) {} }
fn run(sum: Sum, boxed: Box<Cart>, any: &dyn Adder) -> Option<()> {
    let cart = start()?; // sure: open
    cart.add(); // sure: add
    assert!(boxed.add()); // sure: add
    sum.add();
    any.add(); // possible: add
    elsewhere().add(); // possible: add
    std::fs::open();
}
""",
    "src/cart.rs": """\
pub struct Cart;
impl super::Adder for Cart { fn add(&self) {} }
pub fn open() -> Option<Cart> { None }
mod tests {
    use super::*;
    fn check() { open(); } // sure: open
}
""",
    "tests/use.rs": "fn main() { the_shop::carts::open(); } // sure: open\n",
}
CSHARP = {
    "Cart.cs": """\
namespace Shop;
public partial class Cart {
    public void Add(string name) {}
    public void Add(string name, int count) {}
    public static Cart Open() => new Cart();
}
public static class Texts { public static void Shout(this string text) {} }
""",
    "Run.cs": """\
using System.Collections.Generic;
namespace Shop.Web {
    class Run {
        Cart Held { get; }
        void Go(List<string> names) {
            var cart = Cart.Open(); // sure: open
            cart.Add("a"); // sure: add
            cart.Add("a", 2);
            Held?.Add("a"); // sure: add
            names.Add("a");
            "a".Shout(); // possible: shout
        }
    }
}
""",
}
C = {
    "cart.h": """\
struct cart { int total; };
enum state { OPEN };
int add(struct cart *cart);
static int once(struct cart *cart) { return add(cart); } // sure: add
#define TWICE(c) add(c) // possible: add
""",
    "cart.c": """\
static int check(void) { return 1; }
int add(struct cart *cart) {
    check(); // sure: check
    return cart->total; // sure: total
}
""",
    "run.c": """\
struct sum { int total; };
static int check(void) { return 2; }
int main(struct sum *sum) {
    check();
    return OPEN; // sure: open
    sum->total = add(0); // sure: add
}
""",
}
CPP = {
    "cart.h": """\
namespace shop::core {
class Cart { public: Cart(int n); void add(int n = 1); void add(int n, int m); };
}
""",
    "cart.cpp": """\
namespace shop::core {
Cart::Cart(int n) {}
void Cart::add(int n) {}
void Cart::add(int n, int m) { add(n); } // sure: add
}
namespace shop {
struct Sum { void add(); };
void run(std::unique_ptr<core::Cart> held, Sum &sum) {
    shop::core::Cart cart(1); // sure: new
    cart.add(); // sure: add
    cart.add(1, 2);
    held->add(2); // sure: add
    sum.add();
}
}
""",
}
KOTLIN = {
    "Cart.kt": """\
package shop

class Cart {
    fun add(n: Int = 1) {}
}
fun Cart.empty() {
    add() // sure: add
}
""",
    "Run.kt": """\
package web

import shop.Cart as Basket
import shop.empty

class Run(val held: Basket) {
    fun add() {}
    fun go() {
        val cart = Basket()
        cart.add(2) // sure: add
        held.empty() // sure: empty, held
        Run(held = cart) // sure: held
        add()
        cart.apply { add() } // sure: add
        elsewhere { it.add() } // possible: add
    }
}
""",
}
RUBY = {
    "cart.rb": """\
module Shop
  class Cart
    def initialize; end
    def add; end
    def total=(n); end
  end
  class Sum
    def add; end
  end
end
""",
    "run.rb": """\
module Shop
  class Big < Cart
    after :add # possible: add
    def go(other)
      add # sure: add
      cart = Shop::Cart.new # sure: new
      cart.add # sure: add
      cart.total = 1 # possible: total
      Sum.new.add
      Cart.add # possible: add
      other.add # possible: add
    end
  end
end
""",
}
PHP = {
    "Cart.php": """\
<?php
namespace Shop;
class Cart {
    function add() {}
    static function open(): self {}
}
class Sum { function add() {} }
""",
    "Run.php": """\
<?php
namespace Web;
use Shop\\{Cart as Basket, Sum};
class Run extends \\Shop\\Cart {
    function __construct(private Basket $held) {}
    function go(Sum $sum, $other) {
        $cart = Basket::open(); // sure: open
        $cart->add(); // sure: add
        $this->held?->add(); // sure: add
        parent::add(); // sure: add
        $sum->add();
        $other->add(); // possible: add
    }
}
""",
}
SWIFT = {
    "Cart.swift": """\
class Cart {
    func add(name: String) {}
    func add(count: Int) {}
}
""",
    "Run.swift": """\
extension Cart {
    init(size: Int) {}
    func fill() { add(name: "a") } // sure: add
}
func run(held: Cart?) {
    let cart = Cart(size: 1) // sure: new
    cart.add(name: "a") // sure: add
    cart.add(count: 1)
    held?.add(name: "a") // sure: add
    elsewhere { $0.add(name: "a") } // possible: add
}
""",
}
SCALA = {
    "Cart.scala": """\
package shop
class Cart { def add(n: Int): Unit = () }
object Cart { def open(): Cart = new Cart }
class Sum { def add(n: Int): Unit = () }
case class Box(size: Int) {
  def size(n: Int): Box = this
  def big = size > 1 // possible: size
}
""",
    "Run.scala": """\
package web
import shop.{Cart => Basket, Sum}
import Basket._
class Run(held: Basket, sum: Sum) {
  def go(): Unit = {
    val cart = open() // sure: open
    cart.add(1) // sure: add
    held add 2 // sure: add
    sum.add(1)
    elsewhere(_.add(1)) // possible: add
  }
}
""",
}
DART = {
    "pubspec.yaml": "name: shop\n",
    "lib/cart.dart": "class Cart {\n  Cart();\n  Cart.empty();\n  void add() {}\n}\nclass Sum { void add() {} }\n",
    "bin/run.dart": """\
import 'package:shop/cart.dart';
class Run {
  final Cart held;
  void go(Sum sum, other) {
    var cart = Cart();
    Cart.empty(); // sure: empty
    cart.add(); // sure: add
    this.held.add(); // sure: add
    sum.add();
    other..add(); // possible: add
  }
}
""",
}
LUA = {
    "lua/shop/cart.lua": """\
local M = {}
local function add() end
function M.add() add() end
function M:fill() self:add() end -- sure: add
return M
""",
    "lua/run.lua": """\
local cart = require("shop.cart")
local add = cart.add -- sure: add
local function go(other)
  add() -- sure: add
  require("shop.cart").add() -- sure: add
  other.add() -- possible: add
end
""",
}
ELIXIR = {
    "cart.ex": """\
defmodule Shop.Cart do
  @spec add(list) :: list
  def add(cart), do: add(cart, 1)
  def add(cart, 0), do: cart
  def add(cart, n), do: add(cart, n - 1)
  def fill(cart, n \\\\ 1)
  def fill(cart, n), do: add(cart) # sure: add
end
""",
    "run.ex": """\
defmodule Run do
  alias Shop.{Cart}
  def go(cart, module) do
    cart |> Cart.add() # sure: add
    cart |> Cart.add(2)
    Shop.Cart.add(cart) # sure: add
    Cart.fill(cart) # sure: fill
    Date.add(cart)
    module.add(cart) # possible: add
  end
end
""",
}
SHELL = {
    "lib/cart.sh": "add() { :; }\n",
    "run.sh": '. "$HERE/lib/cart.sh"\nadd 1 # sure: add\ntrap add EXIT # possible: add\n',
    "own.sh": "add() { :; }\nadd 1\n",
    "other.sh": "add 1 # possible: add\n",
}
PROJECTS = {
    "rust": (RUST, {"add": ("src/cart.rs", "Cart.add"), "open": ("src/cart.rs", "open")}),
    "csharp": (
        CSHARP,
        {
            "add": ("Cart.cs", "Shop.Cart.Add"),
            "open": ("Cart.cs", "Shop.Cart.Open"),
            "shout": ("Cart.cs", "Shop.Texts.Shout"),
        },
    ),
    "c": (
        C,
        {
            "add": ("cart.c", "add"),
            "check": ("cart.c", "check"),
            "total": ("cart.h", "cart.total"),
            "open": ("cart.h", "state.OPEN"),
        },
    ),
    "cpp": (CPP, {"add": ("cart.cpp", "shop.core.Cart.add"), "new": ("cart.cpp", "shop.core.Cart.Cart")}),
    "kotlin": (
        KOTLIN,
        {"add": ("Cart.kt", "Cart.add"), "empty": ("Cart.kt", "Cart.empty"), "held": ("Run.kt", "Run.held")},
    ),
    "ruby": (
        RUBY,
        {
            "add": ("cart.rb", "Shop.Cart.add"),
            "new": ("cart.rb", "Shop.Cart.initialize"),
            "total": ("cart.rb", "Shop.Cart.total="),
        },
    ),
    "php": (PHP, {"add": ("Cart.php", "Shop.Cart.add"), "open": ("Cart.php", "Shop.Cart.open")}),
    "swift": (SWIFT, {"add": ("Cart.swift", "Cart.add"), "new": ("Run.swift", "Cart.init")}),
    "scala": (
        SCALA,
        {"add": ("Cart.scala", "Cart.add"), "open": ("Cart.scala", "Cart.open"), "size": ("Cart.scala", "Box.size", 1)},
    ),
    "dart": (DART, {"add": ("lib/cart.dart", "Cart.add"), "empty": ("lib/cart.dart", "Cart.empty")}),
    "lua": (LUA, {"add": ("lua/shop/cart.lua", "M.add")}),
    "elixir": (ELIXIR, {"add": ("cart.ex", "Shop.Cart.add"), "fill": ("cart.ex", "Shop.Cart.fill", 1)}),
    "shell": (SHELL, {"add": ("lib/cart.sh", "add")}),
}


@pytest.mark.parametrize("language", PROJECTS)
def test_uses_are_sure_possible_or_ruled_out(scene, language):
    files, symbols = PROJECTS[language]
    check_uses(scene, files, **symbols)
