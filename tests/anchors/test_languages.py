"""The same edits in every language, each beside look-alikes that the anchor must not take."""

import pytest

BRACES = """\
    LET base = lookup_price(zone, 100);
    if (weight > 20) {
        base = base + heavy_surcharge(zone, weight);
    }
    return round_cents(base * fuel_factor(zone));
}
"""
BARE = BRACES.replace(";", "").replace("(weight > 20)", "weight > 20")
PYTHON = """\
    base = lookup_price(zone, 100)
    if weight > 20:
        base = base + heavy_surcharge(zone, weight)
    return round_cents(base * fuel_factor(zone))
"""
RUBY = PYTHON.replace("20:", "20").replace("    return", "    end\n    return") + "end\n"
PHP = BRACES.replace("LET ", "").replace("base", "$base").replace("zone", "$zone").replace("weight", "$weight")
SHELL = """\
    local zone=$1 weight=$2EXTRA
    base=$(lookup_price "$zone" 100)
    if [ "$weight" -gt 20 ]; then
        heavy_surcharge "$zone" "$weight"
    fi
    round_cents "$base" fuel_factor
}
"""
# Extension: the file round its functions, a function, and one more parameter.
LANGUAGES = {
    "py": ("@", "def NAME(zone, weightEXTRA):\n" + PYTHON, ", rush"),
    "js": ("@", "function NAME(zone, weightEXTRA) {\n" + BRACES.replace("LET", "let"), ", rush"),
    "ts": ("@", "function NAME(zone: Zone, weight: KgEXTRA) {\n" + BRACES.replace("LET", "let"), ", rush: boolean"),
    "go": ("package p\n@", "func NAME(zone, weight intEXTRA) int {\n" + BARE.replace("LET", "var"), ", rush bool"),
    "rs": ("@", "fn NAME(zone: u8, weight: u8EXTRA) -> u8 {\n" + BRACES.replace("LET", "let mut"), ", rush: bool"),
    "java": ("class K {\n@}\n", "int NAME(int zone, int weightEXTRA) {\n" + BRACES.replace("LET", "int"), ", int rush"),
    "c": ("@", "int NAME(int zone, int weightEXTRA) {\n" + BRACES.replace("LET", "int"), ", int rush"),
    "cpp": ("@", "int K::NAME(int zone, int weightEXTRA) {\n" + BRACES.replace("LET", "auto"), ", bool rush"),
    "cs": ("class K {\n@}\n", "int NAME(int zone, int weightEXTRA) {\n" + BRACES.replace("LET", "var"), ", bool rush"),
    "sh": ("@", "NAME() {\n" + SHELL, " rush=$3"),
    "rb": ("@", "def NAME(zone, weightEXTRA)\n" + RUBY, ", rush"),
    "php": ("<?php\n@", "function NAME($zone, $weightEXTRA) {\n" + PHP, ", $rush"),
    "kt": ("@", "fun NAME(zone: Int, weight: IntEXTRA): Int {\n" + BRACES.replace("LET", "var"), ", rush: Int"),
    "swift": ("@", "func NAME(zone: Int, weight: IntEXTRA) -> Int {\n" + BARE.replace("LET", "var"), ", rush: Int"),
}


@pytest.mark.parametrize("extension", LANGUAGES)
def test_an_anchor_follows_its_function_and_no_other(scene, code, extension):
    frame, template, extra = LANGUAGES[extension]
    home, twin, new = (f"{stem}.{extension}" for stem in ("home", "twin", "deep/new"))

    def function(name, extra=""):
        return template.replace("NAME", name).replace("EXTRA", extra)

    def file(*functions):
        return frame.replace("@", "\n".join(functions))

    tariff, lookalike = function("tariff"), function("rebate").replace("100", "50")
    original = {home: file(lookalike, tariff), twin: file(tariff), new: file()}

    def line_of(name, text):
        return text[: text.index(f"{name}(")].count("\n") + 1

    def check(edits, state, path=home, name="tariff"):
        scene.put(original | edits)
        found = code.locate(anchor)
        line = None if state == "missing" else line_of(name, (original | edits)[path])
        assert (found.state, found.path, found.line, found.symbol.rpartition(".")[2]) == (state, path, line, name)

    scene.project({home: original[home], twin: original[twin]})
    [anchor] = code.place(f"{home}:{line_of('tariff', original[home]) + 2}")
    comment = "#" if extension in ("py", "sh", "rb") else "//"
    reformatted = tariff.replace("    ", "\t").replace(", ", ",").replace("\n", f"  {comment} Why.\r\n\r\n")

    check({home: file("\n\n", lookalike, "\n", tariff)}, "current")
    check({home: file(reformatted, lookalike)}, "current")
    check({home: file(lookalike), new: file(tariff)}, "current", new)
    check({home: file(lookalike, function("quote"))}, "current", name="quote")
    check({home: file(lookalike, function("tariff", extra))}, "changed")
    check({home: file(lookalike, function("quote").replace("20", "30"))}, "changed", name="quote")
    check({home: file(lookalike), new: file(function("quote").replace("20", "30"))}, "changed", new, "quote")
    check({home: file(lookalike)}, "missing")
    check({home: file(lookalike), twin: file("\n", tariff)}, "missing")
    check({home: file(lookalike.replace("rebate", "refund"))}, "missing")
    check({home: file(), new: file(lookalike)}, "missing")
    check({}, "current")
