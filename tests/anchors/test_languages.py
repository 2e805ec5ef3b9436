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
# For each extension: a file, with `@` where its functions go; a function; and one more parameter.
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
    first, copy, new = (f"{stem}.{extension}" for stem in ("first", "copy", "deep/new"))

    def function(name, extra=""):
        return template.replace("NAME", name).replace("EXTRA", extra)

    def file(*functions):
        return frame.replace("@", "\n".join(functions))

    tariff, lookalike = function("tariff"), function("rebate").replace("100", "50")
    original = {first: file(lookalike, tariff), copy: file(tariff), new: file()}

    def line_of(name, text):
        return text[: text.index(f"{name}(")].count("\n") + 1

    def check(edits, state, path=first, name="tariff"):
        scene.put(original | edits)
        location = code.locate(anchor)
        line = None if state == "missing" else line_of(name, (original | edits)[path])
        assert (location.state, location.path, location.line, location.symbol.rpartition(".")[2]) == (
            state,
            path,
            line,
            name,
        )

    scene.project({first: original[first], copy: original[copy]})
    [anchor] = code.place(f"{first}:{line_of('tariff', original[first]) + 2}")
    comment = "#" if extension in ("py", "sh", "rb") else "//"
    reformatted = tariff.replace("    ", "\t").replace(", ", ",").replace("\n", f"  {comment} Why.\r\n\r\n")

    check({first: file("\n\n", lookalike, "\n", tariff)}, "current")
    check({first: file(reformatted, lookalike)}, "current")
    check({first: file(lookalike), new: file(tariff)}, "current", new)
    check({first: file(lookalike, function("quote"))}, "current", name="quote")
    check({first: file(lookalike, function("tariff", extra))}, "changed")
    check({first: file(lookalike, function("quote").replace("20", "30"))}, "changed", name="quote")
    check({first: file(lookalike), new: file(function("quote").replace("20", "30"))}, "changed", new, "quote")
    check({first: file(lookalike)}, "missing")
    check({first: file(lookalike), copy: file("\n", tariff)}, "missing")
    check({first: file(lookalike.replace("rebate", "refund"))}, "missing")
    check({first: file(), new: file(lookalike)}, "missing")
    check({}, "current")
