import _winapi


def test_a_junction_is_not_followed_out_of_the_project(shop):
    shop.put({"outside/secret.py": "def compute_secret():\n    return 1\n"}, shop.base)
    _winapi.CreateJunction(str(shop.base / "outside"), str(shop.root / "linked"))
    client = shop.local({})
    assert client.cited("compute_tariff") == ["Shop/Rates.py:1"]
    assert client.cited("compute_secret") == []
