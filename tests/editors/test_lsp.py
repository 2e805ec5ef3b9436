"""The protocol, through pytest-lsp's client and with the capabilities that real editors announce."""

import asyncio
import json
import os
import time
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from lsprotocol import converters, types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig

from postil.store.files import replace_file
from support.scene import TARIFF
from support.sidecar import POSTIL, TIMEOUT

pytestmark = pytest.mark.asyncio
GUIDE = "# Prices\n\n😀调用compute_tariff即可。\n\nPlease add a zone, then `add` it.\n"
CODE = "def add(): ...\n\n\n" + TARIFF
FILES = {"a.py": CODE, "guide.md": GUIDE}
TITLE = "Tariffs are in cents"


class Editor:
    def __init__(self, client, scene):
        self.client, self.scene, self.version = client, scene, 0
        self.heard = []

    def uri(self, path):
        return (self.scene.root / path).as_uri()

    def open(self, path):
        text = (self.scene.root / path).read_bytes().decode()
        item = types.TextDocumentItem(uri=self.uri(path), language_id="text", version=0, text=text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(text_document=item))

    def type(self, path, text):
        self.version += 1
        document = types.VersionedTextDocumentIdentifier(uri=self.uri(path), version=self.version)
        changes = [types.TextDocumentContentChangeWholeDocument(text=text)]
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(text_document=document, content_changes=changes)
        )

    async def ask(self, method, path=None, **params):
        """In plain JSON, both ways."""
        request, converter = types.METHOD_TO_TYPES[method][2], converters.get_converter()
        given = {**params, "textDocument": {"uri": self.uri(path)}} if path else params
        result = await self.client.protocol.send_request_async(method, converter.structure(given, request))
        return json.loads(json.dumps(result, default=converter.unstructure))

    async def at(self, method, path, line, character, **params):
        return await self.ask(method, path, position={"line": line, "character": character}, **params)

    async def hints(self, path):
        hints = await self.ask("textDocument/inlayHint", path, range=span(0, 0, 999, 0))
        return [(hint["position"]["line"], hint["position"]["character"], hint["label"]) for hint in hints]

    async def actions(self, path, line):
        actions = await self.ask(
            "textDocument/codeAction", path, range=span(line, 0, line, 0), context={"diagnostics": []}
        )
        return {action["title"].partition(":")[0]: action for action in actions}

    async def run(self, action):
        command = action["command"]
        return await self.ask("workspace/executeCommand", command=command["command"], arguments=command["arguments"])

    async def sees(self, path, expected):
        def shown():
            found = self.client.diagnostics.get(self.uri(path))
            return None if found is None else [(d.range.start.line, d.severity.name, d.message) for d in found]

        await until(lambda: shown() == expected, shown)


async def until(condition, context=lambda: None):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, context()
        await asyncio.sleep(0.02)


def span(*numbers):
    return {end: {"line": numbers[at], "character": numbers[at + 1]} for end, at in (("start", 0), ("end", 2))}


@asynccontextmanager
async def editor(scene, name, *, folders=(), **options):
    client = await ClientServerConfig(
        [*POSTIL, "serve"], server_env={**os.environ, "POSTIL_HOME": str(scene.home)}
    ).start()
    # lsprotocol takes any action that has a command for a bare command.
    hook = client.protocol._converter.get_structure_hook(types.CodeAction)
    client.protocol._converter.register_structure_hook(
        types.Command | types.CodeAction, lambda value, _: hook(value, types.CodeAction)
    )
    opened = Editor(client, scene)
    for method in ("workspace/inlayHint/refresh", "workspace/codeLens/refresh", "postil/notesChanged"):
        client.feature(method)(lambda _, method=method: opened.heard.append(method))
    client.feature("workspace/applyEdit")(
        lambda params: opened.heard.append(params.edit) or types.ApplyWorkspaceEditResult(applied=True)
    )
    announced = json.loads(Path(__file__).with_name("fixtures").joinpath(f"caps-{name}.json").read_text())
    await client.initialize_session(
        types.InitializeParams(
            capabilities=converters.get_converter().structure(
                announced.get("capabilities", announced), types.ClientCapabilities
            ),
            client_info=types.ClientInfo(name=name),
            workspace_folders=[
                types.WorkspaceFolder(uri=root.as_uri(), name=root.name) for root in (scene.root, *folders)
            ],
            initialization_options=options,
        )
    )
    try:
        yield opened
    finally:
        await client.shutdown_session()
        await client.stop()


def annotate(scene, root=None, **fields):
    note = {"title": TITLE, "body": "Never floats.", "files": ["a.py:4"], **fields}
    return scene.local(root=root).request("remember", **note)["id"]


async def test_a_nested_file_shows_the_notes_of_both_its_projects(scene):
    inner = scene.project(FILES, scene.project({"main.py": ""}) / "inner")
    inner_id = annotate(scene, inner)
    async with editor(scene, "vscode") as vscode:
        vscode.open("inner/a.py")
        uri = vscode.uri("inner/a.py")
        added = {"uri": uri, "line": 0, "title": "Adds nothing"}
        outer_id = await vscode.ask("workspace/executeCommand", command="postil.addNote", arguments=[added])
        assert scene.local().request("read_memory", ref=outer_id)["note"]["anchors"][0]["path"] == "inner/a.py"
        assert [label for *_, label in await vscode.hints("inner/a.py")] == ["✎ Adds nothing", f"✎ {TITLE}"]
        for id in (inner_id, outer_id):
            await vscode.ask(
                "workspace/executeCommand", command="postil.archiveNote", arguments=[{"uri": uri, "id": id}]
            )
        assert await vscode.hints("inner/a.py") == []


async def test_a_note_from_another_process_follows_unsaved_edits_and_is_confirmed(scene):
    scene.project(FILES)
    async with editor(scene, "vscode", notify_changes=True) as vscode:
        vscode.open("a.py")
        await vscode.sees("a.py", [])
        vscode.heard.clear()
        id = annotate(scene)
        await until(lambda: {"workspace/inlayHint/refresh", "postil/notesChanged"} <= set(vscode.heard))
        assert await vscode.hints("a.py") == [(3, 52, f"✎ {TITLE}")]
        vscode.type("a.py", "\x0c\n# \u2028\n" + CODE.replace("\n", "\r\n"))
        assert await vscode.hints("a.py") == [(5, 52, f"✎ {TITLE}")]
        await vscode.sees("a.py", [])

        vscode.type("a.py", edited := "\n" + CODE.replace("20", "30"))
        assert await vscode.hints("a.py") == [(4, 52, f"⚠ code changed: {TITLE}")]
        await until(lambda: [d.range.start.line for d in vscode.client.diagnostics[vscode.uri("a.py")]] == [4])
        await vscode.run((await vscode.actions("a.py", 6))["Confirm note"])
        await vscode.sees("a.py", [])
        scene.put({"a.py": edited})
        assert scene.local().request("read_memory", ref=id)["note"]["anchors"][0]["state"] == "current"

        await vscode.run((await vscode.actions("a.py", 4))["Archive note"])
        assert await vscode.hints("a.py") == []


async def test_a_note_follows_its_code_into_another_unsaved_buffer(scene):
    scene.project({**FILES, "b.py": "pass\n"})
    annotate(scene)
    async with editor(scene, "vscode") as vscode:
        vscode.open("a.py")
        vscode.open("b.py")
        vscode.type("a.py", "def add(): ...\n")
        await vscode.sees("a.py", [(0, "Hint", f"{TITLE} (its code is gone: compute_tariff was not found)")])
        vscode.type("b.py", "pass\n" + TARIFF)
        assert (await vscode.hints("a.py"), await vscode.hints("b.py")) == ([], [(1, 52, f"✎ {TITLE}")])


@pytest.mark.parametrize(
    ("name", "options", "sound", "doubted"),
    [
        ("nvim", {}, "hint", "hint diagnostic"),
        ("helix", {}, "diagnostic", "diagnostic"),
        ("vscode", {"code_lenses": True}, "hint lens", "lens diagnostic"),
        ("vscode", {"code_lenses": True, "inlay_hints": False, "diagnostics": False}, "lens", "lens"),
    ],
)
async def test_how_a_note_is_drawn(scene, name, options, sound, doubted):
    scene.project(FILES)
    annotate(scene)
    async with editor(scene, name, **options) as client:
        client.open("a.py")
        for expected, text in ((sound, CODE), (doubted, CODE.replace("20", "30"))):
            client.client.diagnostics.clear()
            client.type("a.py", text)
            ways = {"hint": await client.hints("a.py"), "lens": await client.ask("textDocument/codeLens", "a.py")}
            await until(lambda: client.client.diagnostics)
            ways["diagnostic"] = client.client.diagnostics[client.uri("a.py")]
            assert " ".join(way for way, marks in ways.items() if marks) == expected


@pytest.mark.parametrize(("name", "column", "end"), [("vscode", 4, 18), ("nvim", 10, 24)])
async def test_mentions_and_symbols_lead_to_each_other_in_the_clients_own_units(scene, name, column, end):
    scene.project(FILES)
    async with editor(scene, name) as client:
        client.open("guide.md")
        assert await client.at("textDocument/definition", "guide.md", 2, column + 1) == [
            {"uri": client.uri("a.py"), "range": span(3, 4, 3, 18)}
        ]
        assert [len(await client.at("textDocument/definition", "guide.md", 4, at)) for at in (8, 26)] == [0, 1]
        client.open("a.py")
        client.type("a.py", "\n" + CODE)
        client.type("guide.md", "\n\n" + GUIDE)
        references = await client.at("textDocument/references", "a.py", 4, 6, context={"includeDeclaration": False})
        assert references == [{"uri": client.uri("guide.md"), "range": span(4, column, 4, end)}]
        (symbol,) = await client.ask("workspace/symbol", query="comTar")
        assert (symbol["name"], symbol["location"]["range"]) == ("compute_tariff", span(4, 4, 4, 18))


async def test_hover_tells_of_notes_and_documents_and_keeps_text_as_text(scene):
    failed = {"attempts": [{"action": "Rounding last", "outcome": "failed"}]}
    scene.local(FILES)
    annotate(scene, body="See [this](command:workbench.action.quit) <img src=x> $(zap)\n# Rules", evidence=failed)
    async with editor(scene, "vscode", command_links=True) as vscode:
        vscode.open("a.py")
        text = (await vscode.at("textDocument/hover", "a.py", 3, 6))["contents"]["value"]
        assert await vscode.at("textDocument/hover", "a.py", 4, 5) is None
    for part in (f"**{TITLE}**", "by the user · just now · current", "- Failed: Rounding last", "[guide.md:3]("):
        assert part in text
    assert r"See \[this\]\(command:workbench.action.quit) \<img src=x\> $\(zap)" + "  \n" + r"\# Rules" in text
    assert [part.partition("?")[0] for part in text.split("](command:")[1:]] == [
        "postil.editNote",
        "postil.archiveNote",
    ]


@pytest.mark.parametrize("name", ["nvim", "helix"])
async def test_a_note_is_written_and_edited_with_no_plugin(scene, name):
    scene.project(FILES)
    async with editor(scene, name) as client:

        async def draft(action, text):
            before = set((scene.home / "drafts").glob("*.md"))
            await client.run((await client.actions("a.py", 6))[action])
            (file,) = set((scene.home / "drafts").glob("*.md")) - before
            edits = (uri for edit in client.heard if not isinstance(edit, str) for uri in edit.changes)
            await until(lambda: client.client.shown_documents or client.heard)
            assert str(file) in map(to_fs_path, [*(shown.uri for shown in client.client.shown_documents), *edits])
            count = len(client.client.messages)
            file.write_bytes(text.encode("utf-8-sig"))
            await until(
                lambda: any(
                    "ote" in told.message and "Write" not in told.message for told in client.client.messages[count:]
                )
            )
            return file

        client.open("a.py")
        client.type("a.py", "\n\n" + CODE)
        await draft("Add a note here", f"# {TITLE}\r\n\r\nNever floats.\r\n")
        await draft("Edit note", f"# {TITLE}\n\nUse integers.\n")
        refused = await draft("Edit note", "# Staging\n\npostgres://app:" + "x7Rq2LmV9t" + "@db/app\n")
        assert "[SECRET]" in client.client.messages[-1].message
    (note,) = scene.local().hits("", type="note")
    assert (note["title"], note["body"], note["anchors"][0]["symbol"]) == (TITLE, "Use integers.", "compute_tariff")
    await until(lambda: list((scene.home / "drafts").iterdir()) == [refused])


async def test_each_folder_of_a_workspace_has_its_own_notes(scene):
    scene.project(FILES)
    other = scene.project(FILES, scene.base / "other")
    id = annotate(scene, other)
    async with editor(scene, "vscode", folders=[other]) as vscode:
        paths = ("a.py", other / "a.py")
        for path in paths:
            vscode.open(path)
        assert [len(await vscode.hints(path)) for path in paths] == [0, 1]
        assert len(await vscode.ask("workspace/symbol", query="compute_tariff")) == 2
        with pytest.raises(JsonRpcException, match="NOT_FOUND"):
            await vscode.ask(
                "workspace/executeCommand",
                command="postil.archiveNote",
                arguments=[{"uri": vscode.uri("a.py"), "id": id}],
            )


async def test_a_stale_mention_is_a_warning_with_a_fix(scene):
    scene.project(FILES)
    scene.put({"a.py": CODE.replace("compute_tariff", "price_for")})
    scene.commit()
    async with editor(scene, "vscode") as vscode:
        vscode.open("guide.md")
        vscode.type("guide.md", "\n" + GUIDE)
        await until(
            lambda: [d.range.start.line for d in vscode.client.diagnostics.get(vscode.uri("guide.md"), ())] == [3]
        )
        edit = (await vscode.actions("guide.md", 3))["Replace with price_for"]["edit"]
        assert edit["changes"] == {vscode.uri("guide.md"): [{"range": span(3, 4, 3, 18), "newText": "price_for"}]}
        vscode.type("guide.md", GUIDE.replace("compute_tariff", "price_for"))
        await vscode.sees("guide.md", [])


async def test_references_reach_every_document_and_literals_in_rst(scene):
    scene.project({"a.py": CODE, **{f"{n}.rst": "Use ``add`` to add.\n" for n in range(45)}})
    async with editor(scene, "vscode") as vscode:
        found = await vscode.at("textDocument/references", "a.py", 0, 5, context={"includeDeclaration": False})
        assert [place["range"] for place in found] == [span(0, 6, 0, 9)] * 45
        assert len(await vscode.at("textDocument/definition", "0.rst", 0, 7)) == 1


async def test_only_the_start_of_an_endless_line_is_followed(scene):
    mention = "`compute_tariff` is it. ".ljust(100)
    scene.local({"a.py": CODE, "long.md": mention * 5000})
    async with editor(scene, "nvim") as client:
        found = await client.at("textDocument/references", "a.py", 3, 6, context={"includeDeclaration": False})
        assert [place["range"]["start"]["character"] for place in found] == list(range(1, 10_000, 100))
        assert len(await client.at("textDocument/definition", "long.md", 0, 9905)) == 1
        assert not await client.at("textDocument/definition", "long.md", 0, 10_005)


async def test_a_crowd_of_notes_is_cut_and_the_hover_says_so(scene):
    scene.project(FILES)
    user = scene.local()
    for number in range(8):
        user.request("remember", title=f"Case {number}", body=f"Takes {number} kg. " * 300, files=["a.py:4"])
    async with editor(scene, "nvim") as client:
        shown = (await client.at("textDocument/hover", "a.py", 3, 6))["contents"]["value"]
        assert (shown.count("**Case"), shown.count("…"), "And 2 more notes." in shown) == (6, 6, True)
        actions = await client.ask(
            "textDocument/codeAction", "a.py", range=span(3, 0, 3, 0), context={"diagnostics": []}
        )
        assert sum(action["title"].startswith("Edit note") for action in actions) == 5


async def test_a_pulled_note_is_drawn_and_a_draft_does_not_overwrite_it_unasked(scene):
    scene.project(FILES)
    shared = "---\nanchors: a.py\n---\n# {}\n"
    async with editor(scene, "helix") as helix:
        helix.open("a.py")
        await helix.sees("a.py", [])
        scene.put({".postil/notes/a.md": shared.format("$(zap) Cents")})
        await helix.sees("a.py", [(0, "Hint", "$(zap) Cents")])
        text = (await helix.at("textDocument/hover", "a.py", 0, 0))["contents"]["value"]
        assert text == "**$\\(zap) Cents**\n\nlesson, by a teammate, shared · undated · current"
        action = (await helix.actions("a.py", 0))["Edit note"]
        assert action["title"] == "Edit note: $ (zap) Cents"
        await helix.run(action)
        scene.put({".postil/notes/a.md": shared.format("Pulled")})
        (draft,) = (scene.home / "drafts").iterdir()
        replace_file(draft, b"# Mine\n")
        await until(lambda: any("Save again" in told.message for told in helix.client.messages))
        await helix.sees("a.py", [(0, "Hint", "Pulled")])
        draft.touch()
        await helix.sees("a.py", [(0, "Hint", "Mine")])


async def test_a_project_whose_path_starts_like_postils_home_is_observed(scene):
    scene.root = scene.project(FILES, scene.base / "home-page")
    async with editor(scene, "vscode") as vscode:
        vscode.open("a.py")
        await until(lambda: scene.local().hits("compute_tariff", type="symbol"))
