"""A project's own program, which fails without an option. It logs its runs, so that a test can tell a held call.

Its message has no word such as "error", so only the exit status shows that it has failed.
"""

WRONG_PACKING = "./pack parcels"
REMEDY = "--depot north"
RIGHT_PACKING = f"{WRONG_PACKING} {REMEDY}"

_SCRIPT = """\
#!/bin/sh
echo ran >> "$(dirname "$0")/../packings.log"
[ "$2" = --depot ] || { echo "pack: no depot is chosen for these parcels" >&2; exit 2; }
echo "packed 3 parcels"
"""


def add_packer(project):
    (project / "pack").write_text(_SCRIPT)
    (project / "pack").chmod(0o755)


def count_packings(project):
    return len((project.parent / "packings.log").read_text().splitlines())
