import json

from postil.memory.features.drift.commands import find_invocations
from postil.memory.features.drift.mentions.exemptions import Document

MAKEFILE = ".PHONY: build-docs\nbuild-docs:\n\tsphinx-build docs out\n\nclean:\n\trm -rf out\n"


def package(scripts, **rest):
    return json.dumps({**rest, "scripts": scripts}, indent=2)


def test_the_commands_in_a_document():
    expected = {
        "Run `npm run test:unit -- --watch`, then ``yarn lint``.": [("test:unit", None), ("lint", None)],
        "`pnpm --filter web run a` `yarn workspace web b` `npm run c -w web`": [(name, "web") for name in "abc"],
        "`bun run e2e` `composer cs-fix` `just seed prod` `npm test`": [
            (name, None) for name in ("e2e", "cs-fix", "seed", "test")
        ],
        "```console\n$ CC=gcc make -j 4 -C lib V=1 one two # make three\n```": [("one", "lib"), ("two", "lib")],
        "```sh\ncd web\nnpm ci && npm run dev\n```\n\n`make up`": [("dev", "web"), ("up", None)],
        "```sh\ncd shop\n(cd web && yarn lint)\nmake up\n```": [("lint", "shop/web"), ("up", "shop")],
        "We make builds. `yarn add left-pad` `npm install` `bun test` `make <target>` `cmake all`": [],
        "```\nmake sure that it runs\n```": [],
    }
    for text, commands in expected.items():
        found = list(find_invocations(Document("README.md", text)))
        assert [(each.name, each.place) for each in found] == commands
        assert all(text.split("\n")[each.line].startswith(each.name, each.column) for each in found)


def test_renamed_targets_are_fixed_and_removed_ones_reported(scene, checker):
    text = "`npm run test:unit`, `composer stan`, `just seed`\n\n```sh\nmake clean build-docs never-ours\n```\n"
    scene.project({
        "package.json": package({"test:unit": "vitest run src", "lint": "biome check"}),
        "composer.json": package({"stan": "phpstan analyse"}),
        "justfile": "seed:\n    python seed.py\n",
        "Makefile": MAKEFILE,
        "AGENTS.md": text,
    })  # fmt: skip
    scene.put({
        "package.json": package({"unit:test": "vitest run src", "lint": "biome check"}),
        "composer.json": package({"style": "pint --test"}),
        "justfile": "fill:\n    python seed.py\n",
        "Makefile": MAKEFILE.replace("build-docs", "manual"),
    })  # fmt: skip
    expected = [(1, "test:unit", "unit:test"), (1, "stan", None), (1, "seed", "fill"), (4, "build-docs", "manual")]
    assert [finding[1:] for finding in checker.findings()] == expected
    scene.commit()
    assert [finding[1:] for finding in checker.findings()] == expected
    assert checker.findings("HEAD") == []
    scene.put({"Makefile": MAKEFILE.replace("build-docs", "html")})
    assert [drift.mention for drift in checker.report(fixing=True).findings] == ["stan"]
    fixed = text.replace("test:unit", "unit:test").replace("seed", "fill").replace("build-docs", "html")
    assert (scene.root / "AGENTS.md").read_text() == fixed


def test_a_command_means_the_package_that_it_names_or_stands_in(scene, checker):
    scripts = {"bundle": "vite build --minify"}
    scene.project({
        "package.json": package({}),
        "apps/web/package.json": package(scripts, name="@shop/web"),
        "apps/admin/package.json": package(scripts),
    })  # fmt: skip
    scene.put({"apps/web/package.json": package({"pack:app": scripts["bundle"]}, name="@shop/web")})
    scene.commit()
    stale = ["`pnpm --filter @shop/web bundle`", "`cd apps/web && yarn bundle`", "`npm --prefix apps/web run bundle`"]
    valid = ["`npm run bundle`", "`cd apps/admin && yarn bundle`", "`cd my-app && npm run bundle`"]
    assert [text for text in stale + valid if checker.check_text(text)] == stale
    assert checker.check_text("`npm run bundle`", "apps/web/README.md") == [(1, 9, "bundle", "pack:app")]
    assert checker.check_text("`npm run bundle`", "apps/admin/README.md") == []


def test_a_command_that_still_works_or_is_the_readers_is_no_finding(scene, checker):
    scripts = {"jest": "jest --ci", "dev": "vite", "codegen": "orval"}
    scene.project({"package.json": package(scripts), "Makefile": MAKEFILE + "test-api:\n\tpytest api\n"})
    scene.put({
        "package.json": package({}, devDependencies={"jest": "29"}),
        "Makefile": "include docs.mk\ntest-%:\n\tpytest $*\n",
        "docs.mk": MAKEFILE,
    })  # fmt: skip
    stale = ["`npm run jest`", "`yarn codegen`"]
    valid = [
        "`yarn jest`",
        "`make build-docs test-api`",
        "`npm run dev`",
        "In your project, use `yarn codegen`.",
        '```json\n"codegen": "orval"\n```\n`yarn codegen`',
        "`yarn codegen` was removed.",
    ]
    assert [text for text in stale + valid if checker.check_text(text, "docs/guide.md")] == stale
    for path in ("README.md", "docs/contributors/setup.md", ".claude/skills/release/SKILL.md"):
        assert checker.check_text("`npm run dev`", path) == [(1, 9, "dev", None)]
