"""Which versions of a file keep their parsed symbols between requests."""

from postil.memory.workspace.snapshot import FileCache
from support.scene import TARIFF


def test_symbols_are_cached_only_for_a_files_latest_version_and_latest_overlay(scene, code):
    cache, keys = FileCache(), []

    def cached_after_parsing(overlays):
        snapshot = code.snapshot(overlays, cache)
        assert snapshot.symbols_in("a.py")
        keys.append(("a.py", snapshot.digest("a.py")))
        return [number for number, key in enumerate(keys) if cache.symbols.get(key)]

    for number in range(2):
        scene.put({"a.py": "\n" * number + TARIFF})
        assert cached_after_parsing({}) == [number]
    for number in range(2, 4):
        assert cached_after_parsing({"a.py": ("\n" * number + TARIFF).encode()}) == [1, number]
