"""The Code view: from a hit or a typed ref to source, and on along its links."""

from playwright.sync_api import expect

from panel.browsing import MARKUP, button, card, field, go, window
from support.commits import commit

FILES = {
    "shop/prices.py": f"def round_up(n):\n    return n\n\n\ndef tariff(zone):\n    '''Price it.'''\n"
    f"    banner = '{MARKUP}'\n    return round_up(zone)\n",
    "shop/cart.py": "from shop.prices import tariff\n\n\nclass Cart:\n    def total(self):\n        return tariff(1)\n",
    "shop/order.py": "class Order:\n    def total(self):\n        return 1\n\n\ndef bill(x):\n    return x.total()\n",
    "shop/table.py": "def rates():\n" + "".join(f"    rate_{n} = {n} * 1000000\n" for n in range(400)),
    "tests/test_cart.py": "from shop.cart import Cart\n\n\ndef test_sum():\n    assert Cart().total()\n",
    "guide.md": "# Pricing\n\nCall `tariff()`.\n",
}


def links(page, section):
    return page.get_by_role("region", name=section, exact=True).locator("button.link")


def read(page, ref, label="A name, path:line, file or folder"):
    field(page, label).fill(ref)
    page.keyboard.press("Enter")


def test_code_is_read_from_a_hit_or_a_ref_and_along_its_links(scene, browser, panel, page, memory):
    scene.put(FILES)
    memory.request("index_path", path=".")
    memory.request("remember", title="Zones start at one", body=MARKUP, symbols=["tariff"])
    go(page, "Code")
    page.get_by_role("searchbox").fill("banner")
    lines = page.locator(".source > span")
    expect(lines).to_have_attribute("data-line", "7")
    button(page, "def tariff(zone)").click()
    expect(lines).to_have_text(
        ["def tariff(zone):", "'''Price it.'''", f"banner = '{MARKUP}'", "return round_up(zone)"]
    )
    expect(lines.first).to_have_attribute("data-line", "5")
    expect(links(page, "Notes")).to_have_text(["Zones start at one"])
    expect(links(page, "Documents")).to_have_text(["Pricing"])
    expect(links(page, "Calls")).to_have_text(["round_up"])
    expect(links(page, "Tests")).to_have_text(["test_sum"])
    expect(page.get_by_role("article").locator("img, b, script")).to_have_count(0)

    links(page, "Callers").get_by_text("Cart.total").click()
    expect(links(page, "Possible callers")).to_have_text(["bill"])
    page.go_back()
    links(page, "Notes").click()
    expect(card(page, "Zones start at one")).to_be_visible()
    page.go_back()
    button(page, "Back to the results").click()
    expect(button(page, "def tariff(zone)")).to_be_visible()

    read(page, "total")
    expect(links(page, "Which one?")).to_have_text(["Cart.total", "Order.total"])
    read(page, "nowhere/x.py")
    expect(page.get_by_text("There is no file or folder")).to_be_visible()
    read(page, "rates")
    last = int(lines.last.get_attribute("data-line"))
    button(page, "Go on").click()
    expect(lines.first).to_have_attribute("data-line", str(last + 1))

    button(page, "shop").click()
    button(page.locator(".map"), "cart.py").click()
    expect(links(page, "Outline")).to_have_text(["Cart", "total"])
    button(page, "Show the source").click()
    expect(lines).to_have_count(6)
    scene.put({"shop/cart.py": "class Basket:\n    pass\n"})
    expect(links(page, "Outline")).to_have_text(["Basket"])

    with window(browser, locale="zh-CN") as chinese:
        chinese.goto(panel.url)
        go(chinese, "代码")
        read(chinese, "round_up", "名称、路径:行号、文件或文件夹")
        expect(links(chinese, "调用方")).to_have_text(["tariff"])


def test_a_symbols_commits_are_shown_with_reverts_and_the_files_that_change_with_it(scene, page, memory):
    commit(scene, "Open the shop", FILES)
    edited = {path: FILES[path].replace("(zone)", "(area)") + "\n" for path in ("shop/prices.py", "guide.md")}
    commit(scene, f"Call it an area\n\n{MARKUP}", edited)
    scene.git("revert", "--no-edit", "HEAD")
    go(page, "Code")
    read(page, "shop/prices.py tariff")
    button(page, "Show the commits").click()
    commits = page.get_by_role("region", name="Commits", exact=True).locator("li")
    expect(commits.locator("strong")).to_have_text(['Revert "Call it an area"', "Call it an area", "Open the shop"])
    expect(commits.nth(1)).to_contain_text("reverted by")
    expect(commits.nth(1).locator("p")).to_have_text(MARKUP)
    expect(links(page, "Usually changed with it")).to_have_text(["guide.md"])
