"""The panel while another process changes what is being edited, deleted or confirmed. No text may be lost."""

import re

from playwright.sync_api import expect

from panel.browsing import button, card, field, go, submit, titles
from support.learned import learn_pitfall
from support.refactoring import TWIN, USER, play

AGENT = {"session": "agent"}
RATE = "def rate(zone):\n    return ZONES[zone] * {}\n"


def read(memory, ref):
    return memory.request("read_memory", ref=ref)["note"]


def begin_edit(page, title, text, opener="Edit"):
    titles(page).get_by_text(title, exact=True).click()
    button(card(page, title), opener).click()
    form = page.get_by_role("dialog")
    field(form, "Text").fill(text)
    return form


def share(scene, memory, id):
    memory.request("revise_memory", id=id, action="share")
    return scene.root / ".postil" / "notes" / f"{id}.md"


def test_an_edit_outlives_its_note(scene, page, memory):
    scene.put({"a.py": RATE.format(1)})
    ids = {
        title: memory.request("remember", title=title, body=body, files=["a.py:1"], tags=["fees"])["id"]
        for title, body in [("Replaced", "Flat."), ("Shelved", "By zone."), ("Erased", "In cents.")]
    }
    scene.put({"a.py": RATE.format(2)})
    expect(page.get_by_role("list", name="Notes").get_by_text("code changed")).to_have_count(3)

    form = begin_edit(page, "Shelved", "Twice the zone's price.", "Correct")
    memory.request("forget", ids=[ids["Shelved"]])
    button(form, "Save and confirm").click()
    expect(form.get_by_role("alert")).to_contain_text("It became archived")
    submit(page, "Overwrite with mine")
    expect(page.get_by_role("status")).to_contain_text("stays out of use")
    assert read(memory, "Shelved")["body"] == "Twice the zone's price."

    successor = {"action": "supersede", "title": "Successor", "body": "Ask the carrier."}
    for title, method, params, reason in [
        ("Replaced", "revise_memory", {"id": ids["Replaced"], **successor}, "It became superseded"),
        ("Erased", "forget", {"ids": [ids["Erased"]], "purge": True}, "It was deleted"),
    ]:
        form = begin_edit(page, title, f"{title} twice.", "Correct")
        memory.request(method, **params)
        button(form, "Save and confirm").click()
        expect(form.get_by_role("alert")).to_contain_text(reason)
        submit(page, "Save as a new note")
        expect(card(page, title)).to_contain_text(f"{title} twice.")
        note = read(memory, title)
        assert (note["status"], note["tags"]) == ("active", ["fees"])
        assert [(anchor["symbol"], anchor["state"]) for anchor in note["anchors"]] == [("rate", "current")]


def test_saving_over_another_writer_keeps_their_items_and_the_expiry(page, memory):
    fields = {"steps": ["Build", "Ship"], "tags": ["old", "ops"], "expires_at": "2099-01-02T03:00:00Z"}
    id = memory.request("remember", title="Release", body="Weekly.", **fields)["id"]
    form = begin_edit(page, "Release", "Mine")
    field(form, "Tags").fill("ops\nsession")
    field(form, "Kind").select_option("goal")
    field(form, "Wording").first.fill("Build twice")
    theirs = {"body": "Theirs", "steps": ["Build", "Sign", "Ship"], "tags": ["old", "ops", "signing"]}
    memory.request("revise_memory", id=id, action="edit", **theirs, _meta=AGENT)
    button(form, "Save").focus()
    page.keyboard.press("Enter")
    expect(form.get_by_role("alert")).to_be_focused()
    page.keyboard.press("Enter")
    submit(page, "Overwrite with mine")
    note = read(memory, id)
    assert (note["steps"], note["tags"]) == (["Build twice", "Sign", "Ship"], ["ops", "session", "signing"])
    assert note["expires_at"] == fields["expires_at"]
    page.get_by_text("History").click()
    expect(page.locator(".history dl").first).to_have_text(re.compile("Theirs.*BuildSignShip.*old, ops, signing"))

    button(page, "New note").click()
    for label, text in {"Title": "Scratch", "Text": "For today.", "Tags": "session"}.items():
        field(form, label).fill(text)
    submit(page)
    expect(page.get_by_role("status")).to_contain_text("it expires on")


def test_a_page_is_overwritten_only_on_purpose_and_outlives_a_rename(page, memory):
    def text_of(path):
        return memory.request("read_memory", ref=path)["page"]["text"]

    memory.request("edit_memory_page", command="create", path="plan.md", file_text="Start\n")
    go(page, "Pages")
    button(page, "Edit").click()
    form = page.get_by_role("dialog")
    field(form, "Text").fill("Mine")
    memory.request("edit_memory_page", command="insert", path="plan.md", insert_line=0, insert_text="Theirs")
    saves = []
    page.on("request", lambda request: "save_page" in (request.post_data or "") and saves.append(request))
    page.keyboard.press("Control+Enter")
    expect(form.get_by_role("alert")).to_contain_text("Theirs")
    field(form, "Text").press("Control+Enter")
    memory.request("edit_memory_page", command="rename", path="plan.md", new_path="roadmap.md")
    button(form, "Overwrite with mine").click()
    expect(form.get_by_role("alert")).to_contain_text("renamed or deleted")
    assert len(saves) == 2
    field(form, "Path").fill("roadmap.md")
    button(form, "Save as a new page").click()
    expect(form.get_by_role("alert").last).to_contain_text("named roadmap.md already. Choose another name.")
    field(form, "Path").fill("mine")
    submit(page, "Save as a new page")
    assert (text_of("mine.md"), text_of("roadmap.md")) == ("Mine", "Theirs\nStart\n")


def test_delete_erases_only_text_that_it_has_shown(page, memory):
    id = memory.request("remember", title="Doomed", body="Stale.")["id"]
    memory.request("edit_memory_page", command="create", path="old.md", file_text="Stale.\n")
    form = page.get_by_role("dialog")
    insertion = {"command": "insert", "path": "old.md", "insert_line": 0, "insert_text": "Precious"}
    for tab, empty, method, params in [
        ("Notes", "No notes yet", "revise_memory", {"id": id, "action": "edit", "steps": ["Precious"]}),
        ("Pages", "No pages yet", "edit_memory_page", insertion),
    ]:
        go(page, tab)
        button(page, "Delete").click()
        expect(form).to_contain_text("Stale.")
        memory.request(method, **params)
        button(form, "Delete").click()
        expect(form.get_by_role("alert")).to_contain_text("it was not deleted")
        expect(form).to_contain_text("Precious")
        submit(page, "Delete it anyway")
        expect(page.get_by_text(empty)).to_be_visible()

    learn_pitfall(memory)
    go(page, "Learned")
    button(page, "Delete all").click()
    learn_pitfall(memory, "sunday", "loom weave", "Error: no warp given", "loom weave --warp 3")
    button(form, "Delete").click()
    expect(form.get_by_role("alert")).to_contain_text("nothing was deleted")
    assert len(memory.request("panel/learned")["pitfalls"]) == 2


def test_an_edit_is_never_hidden_by_a_shared_file(scene, page, memory):
    id = memory.request("remember", title="Deploys", body="On Monday.")["id"]
    file = share(scene, memory, id)
    clean = file.read_text()
    file.write_text(clean.replace("On Monday.", "<<<<<<< ours\nOn Monday.\n=======\nOn Friday.\n>>>>>>> theirs"))
    form = begin_edit(page, "Deploys", "On Tuesday.")
    button(form, "Save").click()
    expect(form.get_by_role("alert")).to_contain_text("conflict markers")
    file.write_text(clean.replace("Monday", "Friday"))
    button(form, "Save again").click()
    expect(form.get_by_role("alert")).to_contain_text("On Friday.")
    submit(page, "Overwrite with mine")
    assert "On Tuesday." in file.read_text()

    file.unlink()  # As on another branch.
    memory.request("revise_memory", id=id, action="edit", body="Never at night.")
    file.write_text(clean)
    hidden = card(page, "Deploys").locator(".notice", has_text="its shared file does not have it")
    expect(hidden).to_contain_text("Never at night.")
    button(hidden, "Edit from this text").click()
    submit(page)
    assert "Never at night." in file.read_text()
    expect(hidden).to_have_count(0)
    file.write_text(clean)  # As `git reset --hard` does.
    expect(hidden).to_contain_text("Never at night.")


def test_a_teammates_rule_is_declined_without_touching_its_file(scene, page, memory):
    file = share(scene, memory, memory.request("add_rule", kind="never", text="Push to trunk")["id"])
    theirs = file.read_text().replace("trunk", "main")
    file.write_text(theirs)
    go(page, "Needs review")
    button(page, "Archive").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"rewrites its shared file .postil/notes/{file.name}")
    submit(page, "Cancel")
    button(page, "Decline").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert file.read_text() == theirs
    assert "Push to" not in memory.request("session/context", _meta=AGENT)["system"]
    file.write_text(theirs.replace("main", "master"))
    expect(button(card(page, "Push to master"), "Decline")).to_be_visible()


def test_a_review_shows_the_change_however_long_the_code(scene, page, memory):
    def code(name, last):
        lines = [f"    total += weigh(parcel, {number}) * ZONES[{number}]" for number in range(700)]
        return "\n".join([f"def {name}(parcel, total):", *lines, f"    return total * {last}", ""])

    scene.put({"a.py": code("price", 1)})
    scene.commit()
    scene.put({"b.py": code("quote", 1)})
    for title, file in (("Committed", "a.py:1"), ("Uncommitted", "b.py:1")):
        memory.request("remember", title=title, body=f"{title} code.", files=[file])
    scene.put({"a.py": code("price", 2), "b.py": code("quote", 2)})
    form = begin_edit(page, "Committed", "Doubled.", "Correct")
    expect(field(form, "Before").locator("del")).to_have_text("return total * 1")
    expect(field(form, "Now").locator("ins")).to_be_in_viewport()
    button(field(form, "Now"), "⋯ 698 unchanged lines").click()
    expect(field(form, "Now")).to_contain_text("def price")
    expect(field(form, "Now").locator("ins")).to_be_in_viewport()

    scene.put({"a.py": code("price", 3)})
    expect(page.get_by_text("changed again while this was open")).to_be_attached()
    button(form, "Save and confirm").click()
    expect(form.get_by_role("alert")).to_contain_text("Its code changed again")
    expect(form.get_by_role("alert").locator("ins")).to_have_text("return total * 3")
    assert read(memory, "Committed")["anchors"][0]["state"] == "changed"
    submit(page, "Save and confirm")
    assert read(memory, "Committed")["anchors"][0]["state"] == "current"
    go(page, "Needs review")
    expect(card(page, "Uncommitted")).to_contain_text("Only the start of this long code was kept")
    expect(field(card(page, "Uncommitted"), "Now")).to_contain_text("return total * 2")


def test_a_missing_anchor_is_tied_to_the_candidate_that_the_user_picks(scene, page, memory):
    play(scene, [{"a.py": USER}])
    id = memory.request("remember", title="Tenants", body="Filter by tenant.", files=["a.py:1"])["id"]
    play(scene, [{"b.py": TWIN}, {"a.py": None}])
    go(page, "Needs review")
    button(card(page, "Tenants").locator(".candidate", has_text="b.py:1"), "Tie it here").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert [(anchor["path"], anchor["symbol"]) for anchor in read(memory, id)["anchors"]] == [("b.py", "load_order")]
