"""Time the panel in Chromium, from a click or a key to the frame that shows its outcome.

    python benchmarks/browser.py REPOSITORY [NOTES]

It works on a scratch clone. Notes are written from the repository's own words; two in three are anchored to a symbol.
Then a line is added at the top of every tenth source file, so that those anchors have to be found again.
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(1, str(Path(__file__).parents[1] / "tests"))
from notes import report, save_in_bulk

from panel.browsing import button, chromium, field, serve_panel, window
from support.sidecar import Sidecar

SAMPLES = 20
# The page times itself, since Playwright's own waits are coarser than what is measured.
UNTIL_REDRAWN = """([selector, event]) => {
  const text = () => document.querySelector(selector)?.textContent
  const before = text()
  window.took = new Promise((resolve, reject) => addEventListener(event, ({ timeStamp }) => {
    setTimeout(() => reject(new Error(`${selector} was not redrawn`)), 30000)
    const isRedrawn = () => text() && text() !== before
    const look = () => isRedrawn() ? resolve(performance.now() - timeStamp) : requestAnimationFrame(look)
    look()
  }, { once: true, capture: true }))
}"""


def main(repository, count="10000"):
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        root, home = Path(scratch, "project"), Path(scratch, "home")
        subprocess.run(["git", "clone", "-q", "--shared", repository, root], check=True)
        words = fill(root, home, int(count), chance)
        with serve_panel(root, home) as panel, chromium() as browser, window(browser) as page:
            for label in ("first page after a start", "reload"):
                page.goto("about:blank")
                page.goto(panel.url)
                drawn = page.wait_for_function("() => document.querySelector('article') && performance.now()")
                report(label, [drawn.json_value()])
            measure(page, chance.sample(sorted({word for word in words if len(word) > 5}), SAMPLES))
            times = []
            for _ in range(SAMPLES):
                start = time.perf_counter()
                panel.call("panel/overview")
                times.append((time.perf_counter() - start) * 1000)
            report("one check for changes", times)


def fill(root, home, count, chance):
    sidecar = Sidecar(root, home)
    sidecar.request("index_path", path=".")
    words = re.findall(r"\b[a-z]{3,}\b", " ".join(path.read_text(errors="replace") for path in root.rglob("*.md")))
    symbols = [hit for word in chance.sample(words, 200) for hit in sidecar.hits(word, type="symbol", limit=20)]
    sidecar.close()

    def note(number):
        title, body = (" ".join(chance.choices(words, k=length)) for length in (7, 40))
        return {"title": title, "body": body, "files": [chance.choice(symbols)["citation"]] if number % 3 else []}

    save_in_bulk(root, home, map(note, range(count)))
    for path in sorted({hit["path"] for hit in symbols})[::10]:
        (root / path).write_bytes(b"\n" + (root / path).read_bytes())
    return words


def measure(page, queries):
    def timed(selector, event, act, *arguments):
        page.evaluate(UNTIL_REDRAWN, [selector, event])
        act(*arguments)
        return page.evaluate("window.took")

    def edit(number):
        button(page, "Edit").or_(button(page, "Correct")).click()
        field(page, "Title").fill(f"Edit {number}")
        return timed("article h2", "click", page.locator("dialog [type=submit]").click)

    report("next page", [timed(".list", "click", button(page, "Next").click) for _ in range(SAMPLES)])
    rows = page.locator(".list button")
    report("open a note", [timed("article h2", "click", rows.nth(number).click) for number in range(SAMPLES)])
    report("save an edit", [edit(number) for number in range(SAMPLES)])
    search = page.get_by_role("searchbox").fill
    report("search, with its pause for typing", [timed(".list, .empty", "input", search, query) for query in queries])


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
