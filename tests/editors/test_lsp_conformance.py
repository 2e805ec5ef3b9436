"""What LSP asks of a server towards older, newer and hasty clients. No typed client would send these messages."""

import pytest

from support.scene import TARIFF
from support.sidecar import RpcError

LINE = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}}
LITERALS = {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}}


def test_only_postils_own_methods_work_before_initialize(scene):
    root = scene.project({"a.py": TARIFF})
    sidecar = scene.sidecar(initialize=False)
    for method in ("workspace/symbol", "textDocument/rename"):
        with pytest.raises(RpcError) as refusal:
            sidecar.request(method, query="tariff")
        assert refusal.value.code == -32002
    assert sidecar.request("memory_status", _meta={"root": str(root)})["root"] == str(root)
    sidecar.request("initialize", rootUri=root.as_uri(), capabilities={})
    assert sidecar.request("workspace/symbol", query="compute_tariff")


def test_unknown_values_of_enumerations_are_passed_over(scene):
    root = scene.project({"a.py": TARIFF})
    sidecar = scene.sidecar(initialize=False)
    capabilities = {
        "general": {"positionEncodings": ["utf-7", "utf-16"]},
        "workspace": {"symbol": {"symbolKind": {"valueSet": [1, 27]}}, "workspaceEdit": {"failureHandling": "retry"}},
        "textDocument": {"hover": {"contentFormat": ["asciidoc", "markdown"]}, **LITERALS},
    }
    sidecar.request("initialize", rootUri=root.as_uri(), capabilities=capabilities, trace="compact")
    context = {"triggerKind": 9, "diagnostics": [{"range": LINE, "message": "m", "severity": 5, "tags": [3]}]}
    document = {"uri": (root / "a.py").as_uri()}
    (action,) = sidecar.request("textDocument/codeAction", textDocument=document, range=LINE, context=context)
    assert action["command"]["command"] == "postil.addNote"


def test_a_client_without_code_action_literals_gets_commands(scene):
    scene.project({"a.py": TARIFF})
    uri = (scene.root / "a.py").as_uri()
    actions = scene.sidecar().request(
        "textDocument/codeAction", textDocument={"uri": uri}, range=LINE, context={"diagnostics": []}
    )
    assert actions == [
        {"title": "Add a note here", "command": "postil.addNote", "arguments": [{"uri": uri, "line": 0}]}
    ]
