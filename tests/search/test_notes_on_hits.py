from support.scene import TARIFF


def anchor(client, symbol):
    return client.request("remember", title="Round last", body="Or cents are lost.", symbols=[symbol])["id"]


def notes_by_name(hits):
    return {hit["name"]: [note["id"] for note in hit["notes"]] for hit in hits}


def test_two_symbols_on_a_line_keep_their_own_notes(scene):
    client = scene.local({"a.js": "function taxNet() { return 1 } function taxGross() { return 2 }\n"})
    for name, other in (("taxNet", "taxGross"), ("taxGross", "taxNet")):
        id = anchor(client, name)
        assert notes_by_name(client.hits("tax", type="symbol")) == {name: [id], other: []}
        client.request("forget", ids=[id], purge=True)


def test_a_note_comes_along_with_code_that_was_moved_and_renamed(scene):
    client = scene.local({"a.py": TARIFF})
    id = anchor(client, "compute_tariff")
    scene.put({"a.py": "", "b.py": "def price_tag():\n    pass\n" + TARIFF.replace("compute_tariff", "price_for")})
    client.request("index_path", path=".")
    for name, notes in (("price_tag", []), ("price_for", [id])):
        assert notes_by_name(client.hits(name, type="symbol", limit=1)) == {name: notes}
