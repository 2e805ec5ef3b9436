from support.scene import TARIFF

SHEBANG = "#!/usr/bin/env python3\n"


def test_a_symbol_is_followed_into_and_within_scripts_with_no_extension(scene, code):
    scene.project({"bin/deploy": SHEBANG + TARIFF, "LICENSE": "Free.\n"})
    [anchor] = code.place(symbols=["compute_tariff"])
    assert code.place("bin/deploy:3") == [anchor]
    code.check(anchor, {"bin/deploy": SHEBANG + "\n" + TARIFF}, "current bin/deploy:3 compute_tariff")
    code.check(anchor, {"bin/deploy": SHEBANG, "bin/quote": SHEBANG + TARIFF}, "current bin/quote:2 compute_tariff")
