from postil.memory.workspace.snapshot import FileCache
from support.scene import TARIFF


def test_symbols_are_kept_only_for_a_files_latest_version_and_latest_buffer(scene, code):
    kept, keys = FileCache(), []

    def kept_after_parsing(buffers):
        snapshot = code.snapshot(buffers, kept)
        assert snapshot.symbols_in("a.py")
        keys.append(("a.py", snapshot.digest("a.py")))
        return [number for number, key in enumerate(keys) if kept.symbols.get(key)]

    for number in range(2):
        scene.put({"a.py": "\n" * number + TARIFF})
        assert kept_after_parsing({}) == [number]
    for number in range(2, 4):
        assert kept_after_parsing({"a.py": ("\n" * number + TARIFF).encode()}) == [1, number]
