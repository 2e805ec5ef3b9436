"""Real VS Code with the packaged extension: code-server, in a browser that Playwright drives."""

import json
import os
import re
import secrets
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

import psutil
from playwright.sync_api import TimeoutError as TimedOut
from playwright.sync_api import expect, sync_playwright

from support.network import loopback_only
from support.scene import eventually

EXTENSION = Path(__file__).parents[2] / "editors" / "vscode"
START_SECONDS = 600
STEP_SECONDS = 120
_RETRY_SECONDS = 15
SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.fontFamily": "DejaVu Sans Mono, monospace",
    "editor.minimap.enabled": False,
    "editor.scrollBeyondLastLine": False,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "git.enabled": False,
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
# Lines are drawn in any order, each at the same height as its number.
DRAWN_LINES = """editor => Object.fromEntries([...editor.querySelectorAll('.line-numbers')].map(number => [
    number.textContent,
    [...editor.querySelectorAll('.view-line')].find(line => line.style.top == number.parentNode.style.top)?.textContent,
]))"""


class Window:
    def __init__(self, page, data):
        self.page = page
        self.editor = page.locator(".editor-group-container.active .editor-instance .monaco-editor").first
        self.hover = page.locator(".monaco-resizable-hover .monaco-hover:visible")
        self.status = page.locator('[id="postil.postil.status"]')
        self.picks = page.locator(".quick-input-list .monaco-list-row")
        self._input = page.locator(".quick-input-box input")
        self._data = data

    def configure(self, settings):
        _write_json(self._data / "Machine" / "settings.json", settings)

    def run(self, command):
        self.page.keyboard.press("F1")
        self._input.fill(f">{command}")
        self.picks.filter(has_text=command).first.click()

    def fill(self, placeholder, text):
        self.page.get_by_placeholder(placeholder).fill(text)

    def answer(self, placeholder, text):
        self.fill(placeholder, text)
        self.page.keyboard.press("Enter")

    def go_to(self, line, column=1):
        self.editor.get_by_role("textbox").first.focus()
        self.page.keyboard.press("Control+g")
        self._input.fill(f":{line}:{column}")
        expect(self.picks.first).to_contain_text(f"line {line}")
        self.page.keyboard.press("Enter")
        self.expect_cursor(line)

    def expect_cursor(self, line):
        expect(self.page.locator('[id="status.editor.selection"]')).to_contain_text(f"Ln {line},")

    def show_hover(self, line, column, text):
        self.go_to(line, column)
        self._press_until(self.hover.filter(has_text=text), "Control+k", "Control+i")

    def take_only_code_action(self, title):
        self._press_until(self.page.locator(".action-widget .monaco-list-row").filter(has_text=title), "Control+.")
        self.page.keyboard.press("Enter")

    def widen_side_bar(self, pixels):
        box = self.page.locator(".part.sidebar").bounding_box()
        edge, middle = box["x"] + box["width"], box["height"] / 2
        self.page.mouse.move(edge, middle)
        self.page.mouse.down()
        self.page.mouse.move(edge + pixels, middle)
        self.page.mouse.up()
        self.page.mouse.move(0, 0)

    def lines_with(self, text):
        """The numbers of the lines on which this is drawn, inlay hints included."""
        lines = self.editor.evaluate(DRAWN_LINES)
        return [int(number) for number, line in lines.items() if text in (line or "").replace("\xa0", " ")]

    def expect_drawn(self, text, lines):
        eventually(lambda: self.lines_with(text), lines)

    def rows(self, text):
        return self.page.locator(".part.sidebar .monaco-list-row").filter(has_text=text)

    def act_on(self, title, action):
        row = self.rows(title).first
        row.hover()
        row.get_by_role("button", name=action).click()

    @contextmanager
    def pictured_on_failure(self):
        try:
            yield
        except Exception as failure:
            picture = self._data.parent / "failure.png"
            with suppress(Exception):
                self.page.screenshot(path=picture)
                failure.add_note(f"The window is shown in {picture}")
            raise

    def _press_until(self, popup, *keys):
        """VS Code drops a pending popup when the editor is redrawn, so a user would ask again too."""
        for _ in range(STEP_SECONDS // _RETRY_SECONDS):
            self.page.keyboard.press("Escape")
            for key in keys:
                self.page.keyboard.press(key)
            with suppress(TimedOut):
                popup.wait_for(timeout=_RETRY_SECONDS * 1000)
                return
        expect(popup).to_be_visible()


@contextmanager
def open_window(base, tools, browser, *, folders, file, settings, env):
    """Everything that VS Code writes goes under `base`, and so does a screenshot of a failure."""
    data = base / "data"
    password = secrets.token_hex()
    env = {
        **{name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "VSCODE_"))},
        **env,
        "HOME": str(base),
        "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}",
        "PASSWORD": password,
        "EXTENSIONS_GALLERY": "{}",
    }
    _write_json(data / "User" / "settings.json", SETTINGS)
    _write_json(data / "Machine" / "settings.json", settings)
    workspace = base / "store.code-workspace"
    _write_json(workspace, {"folders": [{"path": str(folder)} for folder in folders]})
    code_server = [tools / "code-server", "--user-data-dir", data, "--extensions-dir", base / "extensions"]

    with loopback_only():
        _run([*code_server, "--install-extension", _package(base, env)], base, env)
        with _serving(code_server, base, env) as address, sync_playwright() as playwright:
            expect.set_options(timeout=STEP_SECONDS * 1000)
            chromium = playwright.chromium.launch(executable_path=browser, timeout=START_SECONDS * 1000)
            page = chromium.new_page(viewport={"width": 1200, "height": 680}, reduced_motion="reduce")
            page.set_default_timeout(STEP_SECONDS * 1000)
            page.request.post(f"http://{address}/login", form={"password": password})
            payload = json.dumps([["openFile", f"vscode-remote://{address}{file}"]])
            query = urlencode({"workspace": workspace, "payload": payload})
            page.goto(f"http://{address}/?{query}", wait_until="commit")
            window = Window(page, data)
            with window.pictured_on_failure():
                expect(window.status).to_be_visible(timeout=START_SECONDS * 1000)
            yield window
            chromium.close()


def _package(base, env):
    """Built from a copy, which leaves the checkout as it is."""
    source = base / "source"
    shutil.copytree(EXTENSION, source, ignore=shutil.ignore_patterns("node_modules", "dist", "*.vsix"))
    (source / "node_modules").symlink_to(EXTENSION / "node_modules")
    _run(["npm", "run", "package"], source, {**env, "npm_config_update_notifier": "false"})
    [vsix] = source.glob("*.vsix")
    return vsix


@contextmanager
def _serving(code_server, base, env):
    log = base / "code-server.log"
    unwanted = ("telemetry", "update-check", "proxy", "workspace-trust", "getting-started-override")
    command = [*code_server, "--bind-addr", "127.0.0.1:0", *(f"--disable-{name}" for name in unwanted)]
    with log.open("w") as output:
        process = psutil.Popen(command, cwd=base, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    deadline = time.monotonic() + START_SECONDS
    try:
        while not (address := re.search(r"listening on http://(127\.0\.0\.1:\d+)/", log.read_text())):
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield address[1]
    finally:
        _end_all_at_home(env["HOME"])


def _end_all_at_home(home):
    """This scratch home marks every descendant of our code-server, even one that has lost its parent."""
    while ours := [
        each for each in psutil.process_iter(["environ"]) if (each.info["environ"] or {}).get("HOME") == home
    ]:
        for process in ours:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(ours, timeout=1)


def _run(command, cwd, env):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=START_SECONDS, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def _write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
