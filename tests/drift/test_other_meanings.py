"""An application's documents name much that is not the project's. Each case has a twin that is stale."""

import pytest

from support.scene import TARIFF

GONE = {
    "references/style.md": "# Style\n",
    ".shop/plugins/tax.md": "# Tax\n",
    "shop/channels/mail.py": TARIFF,
    "tools/upload.py": 'API_KEY = load("other")\nSHOP_REGION = "eu"\nSHOP_TOKEN = os.environ["SHOP_TOKEN"]\n',
    ".agents/skills/pack/template.py": "class ContentBlock: ...\n",
}
CASES = [
    ("A skill's folder may hold `references/`.", "The style guide is in `references/`."),
    ("```\npdf/\n  snippets/\n  references/\n```", "```\nshop/\n  core/\nreferences/\n```"),
    ("Plugins are loaded from `.shop/plugins/`.", "Read `.shop/plugins/tax.md`."),
    (
        "Create `shop/channels/mail.py`. Then open `shop/channels/mail.py`.",
        "Create a class in `shop/channels/mail.py`.",
    ),
    ("If `shop/channels/mail.py` exists, stop.", "If it fails, see `shop/channels/mail.py`."),
    ("```\ncp draft.py shop/channels/mail.py\n```", "```\ncp shop/channels/mail.py draft.py\n```"),
    ("Pass the provider's `API_KEY`.", "Set `API_KEY` in upload.py."),
    ("Set the environment variable `SHOP_REGION`.", "Set the environment variable `SHOP_TOKEN`."),
    ("Run it as `SHOP_REGION=us shop`.", "The default is `SHOP_REGION`."),
    ("The SDK returns a `ContentBlock`.", "It calls `compute_tariff`."),
    ("This replaces the old `compute_tariff`.", "`compute_tariff` replaces the old price."),
    ("These were removed:\n\n- `compute_tariff`", "These are public:\n\n- `compute_tariff`"),
    ("## Files to delete\n\n`shop/channels/mail.py`", "## Files to read\n\n`shop/channels/mail.py`"),
    ("```diff\n-x = compute_tariff(a)\n```", "```diff\n+x = compute_tariff(a)\n```"),
    ("# Mail\n\n**Status:** Implemented\n\n`compute_tariff`", "# Mail\n\nStatus: see below\n\n`compute_tariff`"),
]


def stale_documents(scene, checker, before, after=None):
    scene.project({**GONE, "shop/core/cart.py": "x = 1\n", **before})
    scene.git("rm", "-q", *GONE)
    scene.commit()
    scene.put(after or {})
    scene.commit()
    return {path for path, *_ in checker.findings()}


@pytest.mark.parametrize(("other", "stale"), CASES)
def test_only_the_mention_that_meant_the_project_is_stale(scene, checker, other, stale):
    assert stale_documents(scene, checker, {"docs/a.md": other, "docs/b.md": stale}) == {"docs/b.md"}


def test_plans_and_proposals_are_records(scene, checker):
    records = ["docs/plans/mail.md", "MAIL_PLAN.md", "ships/ship-12-mail.md", "docs/CHANGE_SUMMARY.md", "old/a.md"]
    manuals = ["docs/SUMMARY.md", "docs/pricing-plans.md", "steps/step-1-mail.md"]
    assert stale_documents(scene, checker, dict.fromkeys(records + manuals, "`compute_tariff`")) == set(manuals)


def test_a_common_name_written_after_the_removal_counts_only_for_contributors(scene, checker):
    text = "`references/` `SHOP_REGION`"
    after = {"docs/new.md": text, "AGENTS.md": text, "docs/path.md": "`shop/channels/mail.py`"}
    assert stale_documents(scene, checker, {}, after) == {"docs/path.md", "AGENTS.md"}
