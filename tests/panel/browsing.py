"""A real `postil panel`, and real Chromium to look at it."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from support.sidecar import POSTIL, TIMEOUT

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script> <b>bold</b> & {{x}}'


class PanelProcess:
    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().strip()
        self.address = urlsplit(self.url).netloc
        self.token = self.url.partition("token=")[2]

    def send(self, body=None, path="/rpc", **headers):
        """The status, the headers and the body. Without a body it is a GET."""
        connection = HTTPConnection(self.address, timeout=TIMEOUT)
        try:
            headers = {"Authorization": f"Bearer {self.token}", **headers}
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read()
        finally:
            connection.close()

    def call(self, method, /, **params):
        return json.loads(self.send(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))[2])


@contextmanager
def serve_panel(root, home):
    env = {**os.environ, "POSTIL_HOME": str(home)}
    with subprocess.Popen([*POSTIL, "panel", "--no-open"], cwd=root, env=env, stdout=subprocess.PIPE, text=True) as run:
        try:
            yield PanelProcess(run)
        finally:
            run.terminate()


@contextmanager
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Chromium is missing. Install it, or run `bash .ci/install-vscode`.")
    with sync_playwright() as playwright:
        expect.set_options(timeout=TIMEOUT * 1000)
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])
        yield browser
        browser.close()


@contextmanager
def window(browser, **options):
    """A page in a profile of its own, in which no script may throw."""
    options = {"viewport": {"width": 1280, "height": 800}, "locale": "en-US", **options}
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options) as context:
        context.set_default_timeout(TIMEOUT * 1000)
        errors = []
        context.on("weberror", lambda event: errors.append(event.error.stack))
        yield context.new_page()
        assert errors == []


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def field(within, label):
    return within.get_by_label(label, exact=True)


def card(within, title):
    return within.get_by_role("article", name=title, exact=True)


def titles(page, of="Notes"):
    return page.get_by_role("list", name=of).locator("strong")


def go(page, tab):
    page.get_by_role("tab", name=tab).click()


def submit(page, name="Save"):
    button(page.get_by_role("dialog"), name).click()
    expect(page.get_by_role("dialog")).to_have_count(0)
