"""An edit to the code around a symbol does not count as a change to the symbol."""

from itertools import permutations

import pytest

# An extension; a file, with `@` where the members go; a member; and the separator between two.
SCOPES = [
    ("py", "class K:\n@", "    def NAME(self):\n        if self.a:\n            return {1: 2}\n", "\n"),
    ("py", "class K:\n@", "    @cache\n    def NAME(self): return 1\n", "    # Next.\n"),
    ("py", "class K:\n@", "    NAME = {1: 2}\n", ""),
    ("py", "class K:\n@", "    class NAME:\n        size = 1\n", ""),
    ("py", "if WINDOWS:\n@", "    def NAME():\n        return 1\n", ""),
    ("js", "const k = {\n@\n}\n", "  NAME: (a) => a + 1", ",\n"),
    ("ts", "interface K {\n@\n}\n", "  NAME(a: A): B", ";\n"),
    ("go", "package p\nconst (\n@)\n", "\tNAME = 1 << 2\n", ""),
    ("rs", "impl K {\n@}\n", "    #[inline]\n    fn NAME() -> u8 { 1 + 2 }\n", ""),
    ("java", "enum K {\n@\n}\n", "  NAME(1)", ",\n"),
    ("c", "enum k {\n@\n};\n", "  NAME = 1 << 2", ",\n"),
    ("cs", "class K {\n@}\n", "  int NAME() => 1 + 2;\n", ""),
    ("rb", "class K\n@end\n", '  def NAME\n    each { |a| "#{a}" }\n  end\n', ""),
    ("kt", "class K {\n@}\n", "    fun NAME() = 1 + 2\n", "\n"),
    ("swift", "struct K {\n@}\n", "    func NAME() -> Int { 1 + 2 }\n", "\n"),
]


@pytest.mark.parametrize(("extension", "frame", "member", "separator"), SCOPES)
def test_a_member_is_the_same_first_last_or_alone(scene, code, extension, frame, member, separator):
    def file(*names):
        return {f"a.{extension}": frame.replace("@", separator.join(member.replace("NAME", name) for name in names))}

    scene.project(file("OWN"))
    [anchor] = code.place(f"a.{extension}", symbols=["OWN"])
    for order in permutations(("OWN", "ONE", "TWO")):
        scene.put(file(*order))
        assert code.locate(anchor).state == "current", order


def test_a_class_is_the_same_with_a_docstring_but_not_with_a_member_less(scene, code):
    source = "class Cart:\n    def add(self):\n        pass\n\n    def clear(self):\n        pass\n"
    scene.project({"a.py": source})
    [anchor] = code.place("a.py:1")
    code.check(anchor, {"a.py": source.replace("Cart:\n", 'Cart:\n    """Items."""\n')}, "current a.py:1 Cart")
    code.check(anchor, {"a.py": source.replace("    def clear", "def clear")}, "changed a.py:1 Cart")


def test_a_test_macro_is_followed_like_a_function(scene, code):
    source = "TEST(Cart, Adds) {\n  Cart cart;\n  cart.add(apple, 3);\n  EXPECT_EQ(cart.total(), 12);\n}\n"
    scene.project({"a.cc": source})
    [anchor] = code.place("a.cc:3")
    code.check(anchor, {"a.cc": "\n" + source.replace(" Adds", "\n     Adds")}, "current a.cc:2 TEST(Cart, Adds)")
    code.check(anchor, {"a.cc": source.replace("Adds", "Sums")}, "current a.cc:1 TEST(Cart, Sums)")
    code.check(anchor, {"a.cc": source.replace("12", "13")}, "changed a.cc:1 TEST(Cart, Adds)")
