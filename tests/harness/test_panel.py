"""The panel inside real `dsh web`, in Chromium. The host is slow to start, so this is one test, made of steps."""

import re

from playwright.sync_api import expect

from harness.dsh import eventually
from harness.model import call
from panel.browsing import MARKUP, button, card, chromium, field, submit, window

STEPS = [{"content": "Port the mailer", "status": "in_progress"}, {"content": "Drop the relay", "status": "pending"}]


def test_the_memory_tab_the_task_panel_and_the_settings_card(harness):
    (harness.project / "mailer.py").write_text("def send_mail():\n    pass\n")
    harness.postil("setup", "dsh", "--profile", "web")
    harness.configure("web")
    with chromium() as browser, window(browser) as page:
        with harness.web() as web:
            session = begin(web, page)
            use_the_memory_tab(web, session, page)
            edit_the_task(web, session, page)
            arrange_the_task_panel(web, session, page)
            keep_two_tabs_in_step(web, session, page)
            change_the_toolset(web, session, page)
            check_the_channel(web, session, harness)
            assert web.told == []
            page.goto("about:blank")
        with harness.web() as web:  # A session of an earlier run is looked at before it is resumed.
            assert web.panel(session, "panel/overview")["result"]["notes"] == 1


def begin(web, page):
    session = web.session_in_workspace()
    web.turn(
        session,
        "Let us begin",
        todos=call("todo_write", todos=STEPS),
        read=call("read", file_path="mailer.py"),
        note=call("remember", title=MARKUP, body=MARKUP, files=["mailer.py:1"]),
        summary=call("end_session", summary="Began the port."),
    )
    load(page, web.url)
    button(page, "Continue").click()
    page.get_by_role("treeitem").filter(has_text="Some work").last.click()
    return session


def tasks_of(page):
    return page.get_by_role("complementary", name="Tasks")


def load(page, url):
    """It returns once the page has begun to listen for summons, since it passes over earlier ones."""
    page.goto("about:blank")
    with page.expect_response(lambda response: "summons" in (response.request.post_data or "")):
        page.goto(url, wait_until="commit")


def use_the_memory_tab(web, session, page):
    page.get_by_role("tab", name="Memory").click()
    note = card(page, MARKUP)
    expect(note).to_contain_text("send_mail")
    expect(page.locator("postil-panel :is(img, script, b)")).to_have_count(0)
    button(note, "Edit").click()
    field(page, "Text").clear()
    page.keyboard.type("Relays drop mail / over 10 MB.")
    submit(page)
    assert "mail / over 10 MB" in web.command(session, "/insight find relays")["text"]
    page.get_by_role("tab", name="Chat").click()


def edit_the_task(web, session, page):
    tasks = tasks_of(page)
    expect(tasks).to_have_count(0)
    web.command(session, "/task new Tune the queue")
    expect(card(tasks, "Port the mailer")).to_be_visible()
    button(card(tasks, "Port the mailer"), "Steps and files").click()
    expect(button(tasks, "Drop the relay: to do")).to_be_disabled()
    button(tasks, "mailer.py").click()
    assert page.evaluate("navigator.clipboard.readText()") == "mailer.py"

    button(tasks, "Switch to it").click()
    button(tasks, "Port the mailer: in progress").click()
    expect(button(tasks, "Port the mailer: done")).to_be_visible()
    button(tasks, "Drop the relay").click()
    field(tasks, "Step").fill("Keep the relay")
    button(tasks, "Close").click()
    web.command(session, "/tasks")
    expect(field(tasks, "Step")).to_have_value("Keep the relay")
    page.keyboard.press("Enter")
    expect(button(tasks, "Keep the relay")).to_be_visible()
    edited = [{"content": "Port the mailer", "status": "completed"}, {"content": "Keep the relay", "status": "pending"}]
    assert web.events(session, "todo/write")[-1] == {"todos": edited}
    button(tasks.locator("header"), "Port the mailer").click()
    field(tasks, "Title").fill("Mail")
    page.keyboard.press("Enter")
    expect(card(tasks, "Mail")).to_be_visible()

    summary = call("end_session", summary="Went on.")
    sent = web.turn(session, "Carry on", todos=call("todo_write", todos=STEPS[:1]), summary=summary)
    assert "[ ] Keep the relay" in sent["first"].new_text
    expect(card(tasks, "Mail")).to_contain_text("0/1")
    button(card(tasks, "Tune the queue"), "Archive").click()
    expect(tasks.get_by_role("article")).to_have_count(1)
    button(tasks, "Leave task").click()
    expect(button(tasks, "Switch to it")).to_be_visible()
    assert web.events(session, "todo/write")[-1] == {"todos": []}


def arrange_the_task_panel(web, session, page):
    tasks = tasks_of(page)
    before = tasks.bounding_box()
    button(tasks, "Tasks").hover()
    page.mouse.down()
    page.mouse.move(500, 300, steps=3)
    page.mouse.up()
    assert eventually(tasks.bounding_box)["y"] > before["y"] + 100
    button(tasks, "Fold").click()
    expect(tasks.get_by_role("article")).to_have_count(0)
    button(tasks, "Tasks").click()
    for look in ("native", "glass", "brutalist"):
        button(tasks, look).click()
    tooltips = tasks.get_by_title(re.compile("."))
    expect(tooltips).not_to_have_count(0)
    button(tasks, "Tooltips").click()
    expect(tooltips).to_have_count(0)

    load(page, web.url)
    expect(page.get_by_role("tab", name="Memory")).to_be_visible()
    expect(tasks).to_have_count(0)
    web.turn(session, "Show me", show=call("manage_task", action="show"))
    expect(tasks).to_have_attribute("data-look", "terminal")
    expect(card(tasks, "Mail")).to_be_visible()

    def spoil(route):
        if "panel/tasks" not in route.request.post_data:
            return route.continue_()
        return route.fulfill(json=_with_null_tasks(route.fetch().json()))

    page.route("**/postil/call", spoil)
    expect(tasks.get_by_role("alert")).to_contain_text("could not be displayed")
    page.unroute_all(behavior="wait")
    expect(page.get_by_role("tab", name="Memory")).to_be_visible()
    button(tasks, "Try again").click()
    expect(card(tasks, "Mail")).to_be_visible()


def keep_two_tabs_in_step(web, session, page):
    with page.context.new_page() as other:
        load(other, web.url)
        expect(other.get_by_role("tab", name="Memory")).to_be_visible()
        web.command(session, "/tasks")
        button(tasks_of(other), "Switch to it").click()
        button(tasks_of(other), "terminal").click()
        expect(button(tasks_of(page), "Leave task")).to_be_visible()
        expect(tasks_of(page)).to_have_attribute("data-look", "native")
    button(tasks_of(page), "Close").click()


def _with_null_tasks(reply):
    reply["result"]["value"]["result"]["tasks"] = None
    return reply


def change_the_toolset(web, session, page):
    button(page, "Settings").click()
    page.get_by_role("button", name=re.compile("^Plugins")).click()
    page.get_by_text("What agents remember").click()
    settings = page.locator("postil-panel form")
    expect(settings).to_contain_text("Embeddings")
    for toolset in ("full", "core"):
        field(settings, "Toolset").select_option(toolset)
        button(settings, "Save").click()
        expect(settings).to_contain_text("Saved. It applies")
        request = web.turn(session, f"Now with the {toolset} set")["first"]
        assert ("memory_audit" in request.tools) == (toolset == "full")
        assert ("explain" in request.parameters("query_memory")) == (toolset == "full")


def check_the_channel(web, session, harness):
    elsewhere = {"root": str(harness.home), "session": "agent"}
    assert web.panel(session, "panel/overview", _meta=elsewhere)["result"]["root"] == str(harness.project)
    assert web.panel(str(harness.project), "panel/overview")["error"]["message"].startswith("[NO_PROJECT]")
    assert web.panel(session, "host/command", name="tasks")["error"]["message"].startswith("[UNKNOWN_METHOD]")
