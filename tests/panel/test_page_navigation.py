"""Finding one's way in the panel: search, the address, filters, narrow windows, refusals and imports."""

from playwright.sync_api import expect

from panel.browsing import button, card, field, go, serve_panel, submit, titles, window

AGENT = {"session": "agent"}


def test_one_search_finds_notes_rules_and_pages_by_part_of_a_word(page, memory):
    memory.request("remember", title="Invoices", body="Reconciliation runs at night.")
    memory.request("remember", title="Parcels", body="Weigh them.")
    memory.request("add_rule", kind="never", text="Reconcile by hand")
    for path in ("topics/money.md", "ledger"):
        memory.request("edit_memory_page", command="create", path=path, file_text="# Books\n\nWe reconciled in May.\n")
    memory.request("edit_memory_page", command="create", path="vans.md", file_text="Two of them.\n")
    field(page, "Search notes").fill("CONCIL")
    expect(titles(page)).to_have_text(["Reconcile by hand", "Invoices"])
    expect(titles(page, "Pages")).to_have_text(["ledger", "topics/money.md"])
    page.get_by_role("button").filter(has_text="We reconciled in May.").first.click()
    expect(card(page, "ledger")).to_contain_text("agents are not shown it")
    button(page, "Add .md").click()
    expect(card(page, "ledger.md")).to_contain_text("We reconciled")
    assert "We reconciled" in str(memory.request("session/context", _meta=AGENT))
    field(page, "Search pages").fill("two o")
    expect(titles(page, "Pages")).to_have_text(["vans.md"])
    button(card(page, "vans.md"), "Edit").click()
    field(page, "Text").fill("Two of them. " * 3000)
    submit(page)
    expect(page.get_by_role("status")).to_contain_text("Saved. The top-level pages now hold")


def test_the_view_outlasts_a_reload_and_the_looks_a_restart(scene, page, memory):
    for title in ("Crates", "Pallets"):
        memory.request("remember", title=title, body=f"{title} are wooden.")
    titles(page).get_by_text("Crates").click()
    go(page, "Recall log")
    page.reload()
    expect(page.get_by_role("tab", selected=True)).to_have_text("Recall log")
    page.go_back()
    expect(card(page, "Crates")).to_be_visible()
    field(page, "Search notes").fill("pall")
    expect(card(page, "Pallets")).to_be_visible()
    page.reload()
    expect(titles(page)).to_have_text(["Pallets"])

    field(page, "Theme").select_option("dark")
    field(page, "Language").select_option("zh-CN")
    with serve_panel(scene.root, scene.home) as restarted:
        page.goto(restarted.url)
        expect(button(page, "新建笔记")).to_be_visible()
        expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_a_narrow_window_scrolls_to_what_was_chosen(browser, panel, memory):
    for number in range(9):
        memory.request("remember", title=f"Depot {number}", body=f"It has {number} bays.")
        memory.request("edit_memory_page", command="create", path=f"{number}.md", file_text="Bays")
    with window(browser, viewport={"width": 380, "height": 600}) as page:
        page.goto(panel.url)
        for tab, title in (("Notes", "Depot 7"), ("Pages", "1.md")):
            go(page, tab)
            titles(page, tab).get_by_text(title).click()
            expect(button(card(page, title), "Edit")).to_be_in_viewport()
            assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_a_command_trigger_holds_a_call_and_the_log_says_only_that(page, memory):
    button(page, "New note").click()
    form = page.get_by_role("dialog")
    field(form, "Title").fill("x" * 501)
    field(form, "Text").fill("The cache goes stale.")
    form.get_by_text("Trigger").click()
    field(form, "On commands").fill("npm run build\nmake && ls")
    refusal = form.get_by_role("alert").locator("span")
    button(form, "Save").click()
    expect(refusal).to_have_text("“Title” is too long. The limit is 500 characters.")
    field(form, "Title").fill("Clean first")
    submit(page)
    expect(card(page, "Clean first")).to_contain_text("may never fire: the command 'make && ls'")
    button(page, "Edit").click()
    form.get_by_text("Trigger").click()
    field(form, "On commands").fill("npm run build\n" + "y" * 1001)
    button(form, "Save").click()
    expect(refusal).to_have_text("“On commands” is too long. The limit is 1,000 characters.")
    field(form, "On commands").fill("npm run build")
    submit(page)
    expect(card(page, "Clean first").get_by_role("definition")).to_have_text(["npm run build"])

    memory.request("remember", title="Tag it", body="Before a release.", trigger={"when": {"intents": ["ship it"]}})
    call = {"tool": "bash", "command": "npm run build"}
    assert memory.request("session/context", calls=[{**call, "pending": True}], _meta=AGENT)["hold"]
    memory.request("session/context", calls=[call], _meta=AGENT)
    assert memory.request("memory_audit", action="withhold")["events"]
    memory.request("session/context", message="Please ship it", _meta={"session": "other"})
    go(page, "Recall log")
    rows = page.get_by_role("tabpanel").get_by_role("listitem").filter(has=page.get_by_role("button"))
    expect(rows.locator(".badge")).to_have_text(["shown", "stopped a call"])
    field(page, "Session").select_option("other")
    expect(rows.get_by_role("button")).to_have_text(["Tag it"])
    field(page, "Session").select_option("")
    field(page, "Filter by note").fill("clea")
    expect(rows.get_by_role("button")).to_have_text(["Clean first"])


def test_an_import_lists_its_rules_is_undone_and_comes_back_from_an_export(page, memory):
    def upload(name, content):
        page.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})

    go(page, "Import and export")
    upload("AGENTS.md", b"## Rules\n\n- Never commit build output\n- Always run the tests\n")
    rules = page.get_by_role("dialog").get_by_role("listitem")
    expect(rules.locator(".badge")).to_have_text(["never", "must"])
    expect(rules).to_contain_text(["commit build output", "run the tests"])
    submit(page, "Import")
    with page.expect_download() as download:
        button(page, "Export JSON").click()
    button(page, "Undo the last import").click()
    expect(page.get_by_role("dialog")).to_contain_text("rule × 2")
    submit(page, "Undo the import")
    assert memory.hits("", type="rule") == []
    upload(download.value.suggested_filename, download.value.path().read_bytes())
    submit(page, "Import")
    assert len(memory.hits("", type="rule")) == 2
