"""The extension in real VS Code. A window is slow to start, so this is one test, made of steps in order."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from editors.vscode_window import EXTENSION, open_window
from support.scene import eventually

PROGRAM = str(Path(sys.executable).with_name("postil"))
PRICES = '''\
"""Shipping prices, in cents."""

from .carriers import fuel_factor
from .zones import ZONES

HEAVY_KG = 20


def heavy_surcharge(zone, weight):
    extra = weight - HEAVY_KG
    return extra * ZONES[zone].price_per_kg


def insurance(value):
    return max(150, value // 100)


def billable_weight(parcel):
    bulk = parcel.volume / 5000
    return max(parcel.weight, bulk)


def compute_tariff(zone, weight):
    base = ZONES[zone].base_price
    if weight > HEAVY_KG:
        base += heavy_surcharge(zone, weight)
    return round(base * fuel_factor())
'''
SHOP = {
    "shipping/prices.py": PRICES,
    "shipping/carriers.py": "FUEL = 1.07\n\n\ndef fuel_factor():\n    return FUEL\n",
    "docs/pricing.md": "# Pricing\n\n## Tariffs\n\n`compute_tariff` prices one parcel.\n",
}
BILLING = {"invoices.py": "import itertools\n\n\ndef next_number(series):\n    return next(series)\n"}
ROUNDING = "Round once, after the fuel factor"
SURCHARGE = "Carriers bill each started kilogram"
FUEL = "The fuel factor changes on Mondays"
GAPS = "Invoice numbers must have no gaps"
MARKUP = "$(zap) [run](command:postil.ui.log) <b>bold</b>"


@pytest.fixture
def window(scene):
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    tools = Path(os.environ.get("POSTIL_VSCODE") or cache / "postil-vscode").absolute() / "code-server" / "bin"
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    needed = {
        "Chromium": browser,
        "code-server": (tools / "code-server").exists(),
        "the extension's build tools": (EXTENSION / "node_modules" / ".bin" / "vsce").exists(),
    }
    if missing := [name for name, found in needed.items() if not found]:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"Missing: {', '.join(missing)}. Run `bash .ci/install-vscode`.")
    scene.root = scene.base / "shop"
    with open_window(
        scene.base / "vscode",
        tools,
        browser,
        folders=[scene.project(SHOP), scene.project(BILLING, scene.base / "billing")],
        file=scene.root / "shipping" / "prices.py",
        settings={"postil.path": "no-such-postil"},
        env={"POSTIL_HOME": str(scene.home)},
    ) as window:
        yield window


def test_a_session_in_vscode(scene, window):
    for step in (
        a_missing_program_is_explained,
        a_note_from_another_process_is_drawn,
        the_view_lists_each_folders_notes,
        the_code_action_adds_a_note,
        the_hover_tells_the_rest,
        a_note_moves_with_an_unsaved_edit,
        changed_code_puts_a_note_in_doubt_until_it_is_confirmed,
        search_opens_code_and_notes,
        a_notes_text_stays_text,
        the_view_edits_and_archives,
        a_second_folder_is_a_project_of_its_own,
    ):
        with window.pictured_on_failure():
            step(scene, window)


def a_missing_program_is_explained(scene, window):
    expect(window.status).to_contain_text("Postil not found")
    window.status.click()
    expect(window.page.locator(".part.sidebar")).to_contain_text("The postil command was not found")
    window.run("Notifications: Show Notifications")
    expect(window.page.locator(".notifications-center")).to_contain_text('"no-such-postil" was not found')
    window.run("Notifications: Clear All Notifications")
    window.configure({"postil.path": PROGRAM})
    expect(window.rows("No notes yet")).to_have_count(3)


def a_note_from_another_process_is_drawn(scene, window):
    body = "Rounding the base first puts invoices a cent off the carrier's."
    failed = "Using Decimal throughout: the totals still differed"
    postil(scene, "note", "add", ROUNDING, body, "--file", "shipping/prices.py:24", "--failed", failed)
    window.expect_drawn(ROUNDING, [23])
    expect(window.status).to_have_text("1 note")


def the_view_lists_each_folders_notes(scene, window):
    postil(scene, "note", "add", FUEL, "Never cache it for longer than a day.", "--file", "shipping/carriers.py:4")
    expect(window.rows(FUEL)).to_have_count(1)
    expect(window.rows(ROUNDING)).to_have_count(2)
    button = window.rows(FUEL).locator(".codicon-archive").element_handle()
    postil(scene, "note", "add", GAPS, "Void one instead.", "--file", "invoices.py:4", cwd=scene.base / "billing")
    expect(window.rows(GAPS)).to_have_count(1)
    assert button.evaluate("button => button.isConnected"), "A row that had not changed was redrawn."


def the_code_action_adds_a_note(scene, window):
    window.go_to(10, 6)
    window.take_only_code_action("Add a note here")
    window.answer("One line that states the conclusion", SURCHARGE)
    window.answer("The cause, and what to do about it", "Round the weight up before calling this.")
    window.expect_drawn(SURCHARGE, [9])
    assert note(scene, SURCHARGE)["body"] == "Round the weight up before calling this."


def the_hover_tells_the_rest(scene, window):
    postil(scene, "index")
    window.widen_side_bar(100)
    window.show_hover(23, 8, ROUNDING)
    for text in ("a cent off", "Using Decimal throughout", "docs/pricing.md"):
        expect(window.hover).to_contain_text(text)
    expect(window.rows(SURCHARGE)).to_have_count(2)
    window.page.screenshot(path=scene.base / "vscode.png", animations="disabled")  # The picture in docs/images.
    window.page.keyboard.press("Escape")


def a_note_moves_with_an_unsaved_edit(scene, window):
    window.go_to(7)
    window.page.keyboard.press("Enter")
    window.expect_drawn(ROUNDING, [24])
    assert (scene.root / "shipping/prices.py").read_text() == PRICES


def changed_code_puts_a_note_in_doubt_until_it_is_confirmed(scene, window):
    squiggle = window.editor.locator(".squiggly-hint")
    expect(squiggle).to_have_count(0)
    window.go_to(28)
    window.page.keyboard.press("End")
    window.page.keyboard.insert_text(" + 35")
    expect(squiggle).to_have_count(1)
    window.page.keyboard.press("Control+s")
    expect(window.status).to_have_text("2 notes, 1 in doubt")
    expect(window.rows(ROUNDING).first).to_contain_text("code changed")

    window.show_hover(24, 8, "its code has changed")
    window.hover.locator("a", has_text=re.compile("^confirm$", re.IGNORECASE)).click()
    expect(squiggle).to_have_count(0)
    expect(window.status).to_have_text("2 notes")
    assert [anchor["state"] for anchor in note(scene, ROUNDING)["anchors"]] == ["current"]


def search_opens_code_and_notes(scene, window):
    window.run("Postil: Search Memory")
    expect(window.picks.filter(has_text=SURCHARGE)).to_have_count(1)
    window.fill("Search notes", "cache longer")
    expect(window.picks.filter(has_text=SURCHARGE)).to_have_count(0)
    window.picks.filter(has_text=FUEL).click()
    eventually(lambda: len(window.lines_with("Never cache it")), 1)

    window.run("Postil: Search Memory")
    window.picks.filter(has_text="shop").first.click()
    window.fill("Search notes", "fuel_factor")
    window.picks.filter(has_text="shipping/carriers.py:4").click()
    window.expect_drawn(FUEL, [4])
    window.expect_cursor(4)


def a_notes_text_stays_text(scene, window):
    window.run("Postil: Add a Note Here")
    window.answer("One line that states the conclusion", MARKUP)
    window.answer("The cause, and what to do about it", MARKUP)
    expect(window.rows(MARKUP)).to_have_count(2)

    window.show_hover(4, 8, MARKUP)
    expect(window.hover.locator('b, .codicon-zap, [data-href*="postil.ui.log"]')).to_have_count(0)

    window.run("Postil: Search Memory")
    window.fill("Search notes", "zap bold")
    expect(window.picks.filter(has_text=MARKUP)).to_have_count(1)
    window.page.keyboard.press("Escape")

    window.configure({"postil.path": PROGRAM, "postil.codeLenses": True})
    lenses = window.editor.locator(".codelens-decoration a")
    expect(lenses).to_have_count(2)
    expect(window.page.locator(".codicon-zap")).to_have_count(0)
    lenses.filter(has_text="(zap)").click()
    eventually(lambda: bool(window.lines_with(MARKUP)), True)


def the_view_edits_and_archives(scene, window):
    # The row under the last file goes once that file is left, and a click on it meanwhile would be lost.
    expect(window.rows(MARKUP)).to_have_count(1)
    window.act_on(MARKUP, "Archive")
    expect(window.rows(MARKUP)).to_have_count(0)

    window.act_on(FUEL, "Edit")
    window.expect_drawn(FUEL, [1])
    window.go_to(1)
    window.page.keyboard.press("End")
    window.page.keyboard.insert_text(" at noon")
    window.page.keyboard.press("Control+s")
    expect(window.rows(f"{FUEL} at noon").first).to_be_visible()


def a_second_folder_is_a_project_of_its_own(scene, window):
    window.rows(GAPS).click()
    window.expect_drawn(GAPS, [4])
    scene.put(
        {"invoices.py": BILLING["invoices.py"].replace("next(series)", "max(series) + 1")}, scene.base / "billing"
    )
    expect(window.status).to_have_text("1 note, 1 in doubt")
    expect(window.rows(GAPS).filter(has_text="code changed")).to_have_count(2)
    window.act_on(GAPS, "Confirm")
    expect(window.status).to_have_text("1 note")


def postil(scene, *arguments, cwd=None):
    done = scene.run(*arguments, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout


def note(scene, title):
    return json.loads(postil(scene, "note", "show", title, "--json"))["note"]
