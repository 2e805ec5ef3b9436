"""A project whose last commit has left its README behind."""

from support.scene import TARIFF

RENAMED = TARIFF.replace("compute_tariff", "price_parcel")
FINDING = "README.md:1: `compute_tariff` was renamed to `price_parcel`\n"


def commit_stale_readme(scene, files=None):
    scene.project({"src/shop.py": TARIFF, "README.md": "Call `compute_tariff`.\n", **(files or {})})
    scene.put({"src/shop.py": RENAMED})
    scene.commit()
