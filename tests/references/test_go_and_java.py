"""Which uses are found in Go and Java."""

from support.uses import check_uses


def test_go_packages_methods_and_fields(scene):
    files = {
        "go.mod": "module example.com/shop/v2\n",
        "cart.go": """\
package shop

type Adder interface{ Add(n int) }
type Cart struct{ Total int }
type Big struct{ *Cart }

func Open() (*Cart, error) { return &Cart{Total: 1}, nil } // sure: total
""",
        "add.go": "package shop\n\nfunc (c *Cart) Add(n int) { c.Total += n } // sure: total\n",
        "cmd/main.go": """\
package main

import (
	"sync"

	"example.com/shop/v2"
	other "example.org/shop"
)

func run(adder shop.Adder, big shop.Big, group sync.Map) {
	cart, _ := shop.Open() // sure: open
	other.Open()
	cart.Add(1) // sure: add
	big.Add(1) // sure: add
	adder.Add(1) // possible: add
	group.Add(1, 2)
	for _, row := range []struct{ cart shop.Cart }{} {
		row.cart.Add(1) // sure: add
	}
}
""",
    }
    check_uses(scene, files, add=("add.go", "Cart.Add"), open=("cart.go", "Open"), total=("cart.go", "Cart.Total"))


def test_java_imports_overloads_and_nested_types(scene):
    files = {
        "a/Cart.java": """\
package a;

public class Cart {
  public void add(int count) {}
  public void add(String name) {}
  public void add(Object thing) {}
  public static Cart empty() { return new Cart(); }
  static class Line { Line(int n) {} Line() { this(1); } } // sure: line
  Line first() { return new Line(2); } // sure: line
  Line blank() { return new Line(); }
}
""",
        "b/Cart.java": "package b;\n\npublic class Cart { public void add(String name) {} }\n",
        "c/Shop.java": """\
package c;

import static a.Cart.empty;
import a.*;
import java.util.List;

class Shop extends Cart {
  List<Cart> carts;
  void sell(b.Cart other, String add, List<String> names) {
    add(add); // sure: named
    empty().add("x"); // sure: named
    carts.get(0).add("x" + 1); // sure: named
    add(1);
    add(this);
    other.add("x");
    names.add("x");
    add(System.getenv("x")); // possible: named
  }
}
""",
    }
    check_uses(scene, files, named=("a/Cart.java", "Cart.add", 1), line=("a/Cart.java", "Cart.Line.Line"))


def test_java_overloads_on_arrays_are_told_apart_by_their_elements(scene):
    source = """\
class Arrays {
  static void clear(int[] all) {}
  static void clear(long[] all) {}
  static void clear(Object[] all) {}
  void run(int[] counts, long[] sizes, String[] names) {
    clear(counts); // sure: ints
    clear(sizes);
    clear(names); // sure: objects
  }
}
"""
    symbols = {"ints": ("Arrays.java", "Arrays.clear"), "objects": ("Arrays.java", "Arrays.clear", 2)}
    check_uses(scene, {"Arrays.java": source}, **symbols)
