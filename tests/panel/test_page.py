"""The standalone panel in Chromium. `memory` is a second process on the same stores."""

import json
import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from panel.browsing import MARKUP, button, card, field, go, submit, titles, window
from support.endpoint import Endpoint
from support.pdf import build_pdf

AGENT = {"session": "agent"}
PRICES = '''\
def compute_tariff(zone, weight):
    """The price in cents."""
    base = ZONES[zone].base_price
    return round(base * 1.1)


def insurance(value):
    return max(150, value // 100)


def customs(value):
    return value * DUTY_RATE
'''
FILES = {"prices.py": PRICES, "guide.md": "# Tariffs\n\n`compute_tariff` prices a parcel.\n", "broken.pdf": b"%PDF-1.4"}


@pytest.fixture
def memory(scene):
    return scene.local(FILES, index=False)


def test_a_notes_life_from_writing_to_deleting(page, memory):
    expect(page.get_by_text("No notes yet")).to_be_visible()
    button(page, "New note").click()
    form = page.get_by_role("dialog")
    field(form, "Title").fill(MARKUP)
    field(form, "Text").fill("The token is ghp_" + "a1B2" * 9)
    button(form.get_by_role("group", name="Steps"), "Add").click()
    page.keyboard.type("Drain the queue")
    form.get_by_text("Evidence").click()
    button(form.get_by_role("group", name="Attempts"), "Add").click()
    page.keyboard.type("A longer time-out")
    form.get_by_text("Trigger").click()
    field(form, "On operations").fill("deploy")
    button(form, "Save").click()
    expect(form.get_by_role("alert")).to_contain_text("looks like a credential")
    field(form, "Text").fill(f"First {MARKUP}")
    submit(page)

    note = card(page, MARKUP)
    expect(note).to_contain_text(f"First {MARKUP}")
    expect(page.locator("main :is(img, script, b)")).to_have_count(0)
    expect(page).to_have_title("Postil")
    stored = memory.request("read_memory", ref=MARKUP)["note"]
    assert (stored["reads"], stored["steps"]) == (1, ["Drain the queue"])
    assert stored["evidence"] == {"attempts": [{"action": "A longer time-out", "outcome": "failed"}]}
    assert stored["trigger"]["when"] == {"ops": ["deploy"]}

    button(note, "Edit").click()
    field(form, "Text").fill("Mine")
    memory.request("revise_memory", id=stored["id"], action="edit", body="Theirs", tags=["queue"], _meta=AGENT)
    button(form, "Save").click()
    expect(form.get_by_role("alert")).to_contain_text("Theirs")
    page.keyboard.press("Escape")
    button(form, "Keep editing").click()
    expect(field(form, "Text")).to_have_value("Mine")
    submit(page, "Overwrite with mine")
    expect(note.get_by_role("paragraph")).to_have_text("Mine")
    expect(note).to_contain_text("queue")
    note.get_by_text("History").click()
    button(note, "Undo the last change").click()
    expect(note.get_by_role("paragraph")).to_have_text("Theirs")

    button(note, "Promote").click()
    expect(note.locator("header")).to_contain_text("global")
    button(note, "Demote").click()
    expect(note.locator("header")).not_to_contain_text("global")
    button(note, "Archive").click()
    expect(titles(page)).to_have_count(0)
    button(note, "Restore").click()
    expect(titles(page)).to_have_text([MARKUP])
    expect(button(note, "Archive")).to_be_visible()  # The card may be refreshed after the list.
    button(note, "Delete").click()
    submit(page, "Delete")
    expect(page.get_by_text("No notes yet")).to_be_visible()
    assert memory.hits("", type="note", status="all") == []


def test_an_edit_keeps_what_it_did_not_touch(scene, browser, panel, memory):
    scene.put({"a.py": "def pack():\n    return 1\n\n\ndef ship():\n    return 2\n", "b.py": "def pack():\n    pass\n"})
    fields = {"files": ["prices.py:11", "a.py:1", "a.py:5", "b.py"], "expires_at": "2099-01-02T03:00:00Z"}
    id = memory.request("remember", title="Packing", body="In order.", **fields)["id"]
    scene.put({"prices.py": PRICES.partition("def customs")[0]})
    with window(browser, timezone_id="America/New_York") as page:
        page.goto(panel.url)
        button(page, "Correct").click()
        form = page.get_by_role("dialog")
        expect(field(form, "Before")).to_contain_text("DUTY_RATE")
        expect(field(form, "Expires")).to_have_value("2099-01-01")
        field(form, "Expires").fill("2099-03-01")
        button(form.locator(".anchor", has_text="ship"), "Remove").click()
        field(form, "More files").fill("guide.md")
        form.get_by_text("Evidence").click()
        field(form, "Verified by").fill("A dry run")
        theirs = {"symptoms": ["Crushed boxes"]}
        memory.request("revise_memory", id=id, action="edit", evidence=theirs, _meta=AGENT)
        button(form, "Save and confirm").click()
        submit(page, "Overwrite with mine")
        expect(card(page, "Packing")).to_contain_text("Expires: Mar 1, 2099")
        expect(field(page, "Before")).to_contain_text("DUTY_RATE")
    note = memory.request("read_memory", ref=id)["note"]
    assert note["evidence"] == {**theirs, "verification": "A dry run"}
    anchors = [(anchor["path"], anchor["symbol"]) for anchor in note["anchors"]]
    assert anchors == [("prices.py", "customs"), ("a.py", "pack"), ("b.py", None), ("guide.md", None)]


def test_typing_outlasts_escapes_and_other_views(page):
    button(page, "New note").click()
    form = page.get_by_role("dialog")
    page.keyboard.type("Half a")
    page.keyboard.press("Escape")
    expect(button(form, "Keep editing")).to_be_focused()
    page.keyboard.press("Enter")
    expect(field(form, "Title")).to_be_focused()
    field(form, "Title").blur()
    for _ in range(4):
        page.keyboard.press("Escape")
    button(form, "Keep editing").click()
    expect(field(form, "Title")).to_have_value("Half a")
    button(form, "Cancel").click()
    submit(page, "Discard")
    expect(button(page, "New note")).to_be_focused()

    fields = {"Notes": "Search notes", "Code": "Search code and documents", "Settings": "Recency"}
    for tab, label in fields.items():
        go(page, tab)
        field(page, label).fill("0.5")
        expect(page.get_by_text(re.compile("No note matches|Nothing found|Discard"))).to_be_visible()
    for tab, label in fields.items():
        go(page, tab)
        expect(field(page, label)).to_have_value("0.5")


def test_the_open_note_follows_filters_links_and_one_click_of_two(page, memory):
    first = memory.request("remember", title="Weigh first", body="Then price.")["id"]
    memory.request("remember", title="Round last", body="To cents.", related=[first])
    expect(titles(page)).to_have_count(2)
    for _ in range(2):
        titles(page).get_by_text("Round last").click()
        button(page, f"Related to {first}").click()
        expect(card(page, "Weigh first")).to_be_visible()
    field(page, "Kind").select_option("lesson")  # The same two are found.
    note = card(page, "Round last")
    button(note, "Archive").click()
    button(note, "Restore").dispatch_event("click", {"detail": 2})
    button(note, "Delete").click()
    submit(page, "Cancel")
    assert memory.request("memory_audit", action="restore")["events"] == []


def test_finding_notes_that_another_process_writes(page, memory):
    expect(page.get_by_text("No notes yet")).to_be_visible()
    for number in range(55):
        memory.request("remember", title=f"Depot {number}", body=f"It has {number} bays.", kind="fact")
    memory.request("remember", title="Round once", body="At the end.", kind="decision", files=["prices.py:1"])
    memory.request("remember", title="Prefer tabs", body="Everywhere.", scope="global")
    expect(page.get_by_text("1–50 of 57")).to_be_visible()
    button(page, "Next").click()
    expect(titles(page)).to_have_count(7)
    for hit in memory.hits("", type="note", offset=50, limit=50):
        memory.request("forget", ids=[hit["id"]])
    expect(titles(page)).to_have_count(50)
    filters = [
        ("Kind", "decision", "Round once"),
        ("Scope", "global", "Prefer tabs"),
        ("Anchor", "current", "Round once"),
    ]
    for label, value, title in filters:
        field(page, label).select_option(value)
        expect(titles(page)).to_have_text([title])
        field(page, label).select_option("")
        expect(titles(page)).to_have_count(50)

    titles(page).first.click()
    page.keyboard.press("ArrowDown")
    expect(card(page, "Round once")).to_be_visible()
    button(page, "prices.py:1").click()
    assert page.evaluate("navigator.clipboard.readText()") == "prices.py:1"
    page.keyboard.press("/")
    page.keyboard.type("tabs")
    expect(titles(page)).to_have_text(["Prefer tabs"])
    expect(page.get_by_text("by words only")).to_be_visible()
    field(page, "Status").select_option("archived")
    expect(page.get_by_text("No note matches")).to_be_visible()


def test_reviewing_changed_code_and_drafts(scene, page, memory):
    for name in ("compute_tariff", "insurance", "customs"):
        memory.request("remember", title=f"On {name}", body="It holds.", files=["prices.py"], symbols=[name])
    memory.request("remember", title="A guess", body="Perhaps.", draft=True, _meta=AGENT)
    page.get_by_role("tab", name="Notes").press("ArrowRight")
    button(card(page, "A guess"), "Confirm").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()

    scene.put({"prices.py": PRICES.replace("1.1", "1.25").replace("150", "200").partition("def customs")[0]})
    tariff = card(page, "On compute_tariff")
    expect(field(tariff, "Before").locator("del")).to_have_text("return round(base * 1.1)")
    expect(field(tariff, "Now").locator("ins")).to_have_text("return round(base * 1.25)")
    button(tariff, "Confirm").click()
    expect(tariff).to_have_count(0)
    button(card(page, "On insurance"), "Correct").click()
    field(page, "Text").fill("The least is 200.")
    submit(page, "Save and confirm")
    expect(card(page, "On insurance")).to_have_count(0)
    button(card(page, "On customs"), "Archive").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert memory.request("read_memory", ref="On insurance")["note"]["body"] == "The least is 200."


def test_rules_settings_and_what_agents_were_told(scene, page, memory):
    shared = memory.request("add_rule", kind="never", text="Push to trunk")["id"]
    memory.request("revise_memory", id=shared, action="share")
    (file,) = (scene.root / ".postil" / "notes").iterdir()
    file.write_text(file.read_text().replace("trunk", "main"))
    memory.request("add_rule", kind="must", text="Sort imports", _meta=AGENT)
    go(page, "Rules")
    button(page, "New rule").click()
    field(page, "Rule").fill(MARKUP)
    submit(page)
    rows, injected = page.get_by_role("listitem"), field(page, "What agents are told").locator("pre")
    expect(rows.filter(has_text="Sort imports")).to_contain_text("by an agent")
    expect(injected).not_to_contain_text("Push to")
    rows.filter(has_text="awaits acceptance").click()
    button(page, "Accept").click()
    expect(injected).to_contain_text("NEVER: Push to main")
    assert injected.text_content() in memory.request("session/context", _meta=AGENT)["system"]

    go(page, "Settings")
    field(page, "Rules, in every request").uncheck()
    field(page, "Recency").fill("0.05")
    button(page, "Save").click()
    expect(page.get_by_text("Saved. It applies")).to_be_visible()
    assert "Sort imports" not in memory.request("session/context", _meta=AGENT)["system"]
    assert "recency_weight = 0.05" in (scene.home / "config.toml").read_text()

    for number in range(4):
        trigger = {"when": {"intents": ["ship it"]}}
        memory.request("remember", title=f"Check {number}", body="Before a release.", trigger=trigger)
    memory.request("session/context", message="Please ship it", _meta=AGENT)
    memory.request("end_session", summary="Shipped the tariffs.", _meta=AGENT)
    go(page, "Sessions")
    expect(rows.filter(has_text="Shipped the tariffs.")).to_contain_text("Writes: 1")
    go(page, "Recall log")
    expect(rows.filter(has=page.get_by_text("shown", exact=True)).filter(has_text="ship it")).to_have_count(3)
    field(page, "Outcome").select_option("withheld")
    lost = page.get_by_role("tabpanel").get_by_role("listitem")
    expect(lost).to_have_count(1)
    expect(lost).to_contain_text("the step was full")
    title = lost.get_by_role("button").inner_text()
    lost.get_by_role("button").click()
    expect(card(page, title)).to_be_visible()


def test_pages_code_import_and_export(scene, page, memory):
    scene.put({"manual.pdf": build_pdf(["Welcome aboard", "Calibrate the scales"])})
    go(page, "Pages")
    button(page, "New page").click()
    field(page, "Path").fill("MEMORY.md")
    field(page, "Text").fill(MARKUP)
    submit(page)
    expect(card(page, "MEMORY.md").locator("pre")).to_have_text(MARKUP)
    button(page, "Edit").click()
    field(page, "Text").fill("Mine")
    memory.request("edit_memory_page", command="insert", path="MEMORY.md", insert_line=0, insert_text="Theirs")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Theirs")
    submit(page, "Overwrite with mine")
    assert memory.request("read_memory", ref="MEMORY.md")["page"]["text"] == "Mine"

    go(page, "Code")
    button(page, "Index the whole project").click()
    page.get_by_role("searchbox").fill("compute_tariff")
    hit = page.get_by_role("listitem").filter(has_text="def compute_tariff")
    expect(hit.get_by_title("Click to copy")).to_have_text(["prices.py:1", "guide.md:1"])
    field(page, "In").select_option("doc")
    page.get_by_role("searchbox").fill("calibrate")
    expect(button(page, "manual.pdf page 2")).to_be_visible()
    go(page, "Index")
    expect(button(page, "broken.pdf")).to_be_visible()
    expect(button(page, "Rebuild embeddings")).to_be_disabled()

    go(page, "Import and export")
    instructions = b"## Never\n\n- Commit build output\n\n## Layout\n\nPrices live in one module.\n"
    upload = {"name": "AGENTS.md", "mimeType": "text/markdown", "buffer": instructions}
    with page.expect_file_chooser() as chooser:
        button(page, "Choose a file…").click()
    chooser.value.set_files(upload)
    expect(page.get_by_role("dialog")).to_contain_text("New notes: 1. New rules: 1.")
    assert memory.hits("", type="rule") == []
    submit(page, "Import")
    with page.expect_download() as download:
        button(page, "Export JSON").click()
    exported = json.loads(download.value.path().read_bytes())
    assert {note["title"] for note in exported["notes"]} == {"Commit build output", "Layout"}


def test_searching_by_meaning_and_rebuilding_vectors(scene, page, memory):
    memory.request("remember", title="Service each lorry", body="In spring.")
    with closing(Endpoint()) as endpoint:
        scene.configure(endpoint.settings())
        go(page, "Index")
        button(page, "Rebuild embeddings").click()
        submit(page, "Rebuild")
        expect(page.get_by_role("listitem").filter(has_text="Embeddings")).to_have_text("1 Embeddings")
        go(page, "Notes")
        expect(page.get_by_text("by words and meaning")).to_be_visible()
        with page.expect_response(lambda response: "truck" in response.request.post_data) as answer:
            page.get_by_role("searchbox").fill("truck")
        assert [hit["title"] for hit in answer.value.json()["result"]["hits"]] == ["Service each lorry"]


def test_language_theme_and_outages(scene, panel, page):
    other = page.context.new_page()
    other.goto(f"http://{panel.address}/")
    expect(other.get_by_role("alert")).to_contain_text("with its token")
    other.goto(panel.url)
    field(page, "Theme").select_option("dark")
    expect(other.locator("html")).to_have_css("color-scheme", "dark")
    field(other, "Language").select_option("zh-CN")
    assert "token" not in page.url
    page.reload()
    expect(page.get_by_text("还没有笔记")).to_be_visible()

    scene.configure("[prompt]\nrules = maybe\n")
    expect(page.get_by_role("alert").first).to_contain_text("config.toml")
    scene.configure("")
    expect(page.get_by_role("alert")).to_have_count(0)
    panel.process.terminate()
    expect(page.get_by_role("alert")).to_contain_text("Postil 没有响应")
