from postil.memory.features.drift.environment import find_declared_variables, find_read_variables
from postil.memory.workspace.source import Source

READER = 'import os\n\ndef connect():\n    return open_pool(os.environ["DEPOT_URL"], retries=3)\n'


def test_how_variables_are_read_and_declared():
    having = {
        "a.py": 'url = os.environ.get(\n    "DEPOT_URL")',
        "b.py": "on = env_bool('DEPOT_URL', False)",
        "a.go": 'type C struct { URL string `env:"DEPOT_URL,required"` }',
        "b.go": 'var url = os.Getenv("DEPOT_URL")',
        "a.rs": 'let url = std::env::var("DEPOT_URL");',
        "a.rb": "url = ENV.fetch('DEPOT_URL')",
        "a.cs": 'Environment.GetEnvironmentVariable("DEPOT_URL");',
        "a.ts": "const url = process.env.DEPOT_URL",
        "b.ts": "const { DEPOT_URL } = import.meta.env",
        "a.sh": 'DEPOT_URL="${DEPOT_URL:-local}"',
        "application.yml": "url: ${DEPOT_URL:local}",
        "Makefile": "DEPOT_URL ?= local",
        ".env.example": "# DEPOT_URL=OTHER_WORD",
        "Dockerfile": "ENV lower=1 \\\n    DEPOT_URL=OTHER_WORD",
        "compose.yaml": "services:\n  web:\n    environment:\n      - DEPOT_URL=OTHER_WORD\n",
    }
    lacking = {
        "c.ts": "const text = `${DEPOT_URL}`",
        "c.py": '# os.getenv("DEPOT_URL")\nstate = states["DEPOT_URL"]',
        "c.sh": "DEPOT_URL=local\necho $DEPOT_URL",
    }
    sources = [Source(path, text.encode(), ()) for path, text in (having | lacking).items()]
    found = {source.path: find_read_variables(source) | find_declared_variables(source) for source in sources}
    assert found == {path: {"DEPOT_URL"} for path in having} | {path: set() for path in lacking}


def test_a_variable_is_followed_through_renames_and_fixed(scene, checker):
    scene.project({"db.py": READER, "AGENTS.md": "Set `DEPOT_URL`.\n\n```sh\nexport DEPOT_URL=local\n```\n"})
    scene.put({"db.py": READER.replace("DEPOT_URL", "STORE")})
    assert checker.findings() == [("AGENTS.md", line, "DEPOT_URL", "STORE") for line in (1, 4)]
    scene.commit()
    scene.put({"db.py": READER.replace("DEPOT_URL", "STORE_DSN")})
    scene.commit()
    assert checker.check_text("Run with $DEPOT_URL set.") == [(1, 10, "DEPOT_URL", "STORE_DSN")]
    assert checker.report("HEAD~2", fixing=True).findings == []
    assert (scene.root / "AGENTS.md").read_text() == "Set `STORE_DSN`.\n\n```sh\nexport STORE_DSN=local\n```\n"


def test_a_variable_that_something_may_still_read_is_no_finding(scene, checker):
    names = ["DEPOT_ZONE", "SHOP_MAX_WEIGHT", "CRATE_SIZE", "POSTGRES_DB", "MAIL_HOST", "OLD_SWITCH"]
    compose = "services:\n  web:\n    environment:\n      - image=1\n"
    scene.project({
        "compose.yml": compose + "".join(f"      - {name}=1\n" for name in names),
        "settings.py": 'class Settings:\n    env_prefix = "SHOP_"\n    max_weight: int\n    crate_size: int\n',
        "mail.py": 'host = os.getenv("MAIL_HOST")\n',
        ".env": "PRIVATE_FLAG=1\n",
        "README.md": "".join(f"- `{name}`\n" for name in [*names, "NEVER_OURS", "PRIVATE_FLAG"]),
    })  # fmt: skip
    scene.put({".env": ""})
    while names:
        names.pop()
        scene.put({"compose.yml": compose + "".join(f"      - {name}=1\n" for name in ["DEPOT_ZONE", *names[1:]])})
        scene.git("commit", "-qam", "Drop a variable", "--allow-empty")
    assert checker.findings() == [("README.md", 6, "OLD_SWITCH", None)]


def test_trimming_a_template_leaves_stale_only_what_the_project_read(scene, checker):
    names = ["DEPOT_URL", "TRACER_ENDPOINT", "TRACER_PROJECT", "QUEUE_RETRIES"]
    template = "".join(f"# {name}=\n" for name in names)
    scene.project({"db.py": READER, ".env.example": template, "README.md": " ".join(names)})
    for change in ({"db.py": ""}, {".env.example": ""}):
        assert checker.findings() == []
        scene.put(change)
        scene.commit()
    assert checker.findings() == [("README.md", 1, "DEPOT_URL", None)]


def test_an_unrelated_variable_in_the_same_place_is_not_written_in(scene, checker):
    dockerfile = "FROM python\nARG {}\nRUN true\n"
    scene.project({"Dockerfile": dockerfile.format("DEPOT_URL"), "README.md": "Pass `DEPOT_URL`.\n"})
    scene.put({"Dockerfile": dockerfile.format("CRATE_SIZE")})
    assert checker.findings() == [("README.md", 1, "DEPOT_URL", None)]
