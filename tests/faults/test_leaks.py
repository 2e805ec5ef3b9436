"""Leaks too slow for a short soak to show."""

import gc
import io
from concurrent.futures import Future

from postil.server.lsp.server import LspServer
from postil.server.rpc.frames import FrameWriter
from support.scene import TARIFF


def test_keystrokes_leave_nothing_behind(scene):
    server = LspServer(scene.local({}).memory, FrameWriter(io.BytesIO()), lambda work: None, None, lambda pid: None)
    server.receive({"id": 1, "method": "initialize", "params": {"capabilities": {}}})
    document = {"uri": "untitled:one", "version": 0}
    opened = {**document, "languageId": "python", "text": ""}
    server.receive({"method": "textDocument/didOpen", "params": {"textDocument": opened}})

    def futures_after_typing():
        for _ in range(200):
            change = {"textDocument": document, "contentChanges": [{"text": "typed"}]}
            server.receive({"method": "textDocument/didChange", "params": change})
        gc.collect()
        return sum(type(thing) is Future for thing in gc.get_objects())

    before = futures_after_typing()
    assert futures_after_typing() - before < 100
    assert server.pygls.workspace.get_text_document("untitled:one").source == "typed"


def test_earlier_versions_of_a_file_are_not_kept(scene):
    client = scene.local({"a.py": TARIFF})

    def blobs_after_editing():
        for number in range(60):
            scene.put({"a.py": f"{TARIFF}# {'x' * number}\n"})
            client.request("index_path", path="a.py")
            assert client.cited("compute_tariff") == ["a.py:1"]
        gc.collect()
        return sum(type(thing) is memoryview for thing in gc.get_objects())

    before = blobs_after_editing()
    assert blobs_after_editing() - before < 40
