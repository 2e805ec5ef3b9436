"""The contract on reserved names sees each way of spelling a use."""

import pytest

from support import contracts


@pytest.mark.parametrize(
    ("path", "source", "is_kept"),
    [
        ("feature.py", "import threading\nthreading.Thread(target=print)", False),
        ("feature.py", "from threading import Thread", False),
        ("feature.py", "def read():\n    import subprocess", False),
        ("feature.py", "open('a')", False),
        ("feature.py", "(root / 'a').read_bytes()", False),
        ("feature.py", "import threading\nlock = threading.Lock()\nmemory.open()", True),
        ("owner.py", "from threading import Thread", True),
    ],
)
def test_only_an_owner_may_use_a_reserved_name(tmp_path, monkeypatch, path, source, is_kept):
    (tmp_path / "memory").mkdir()
    (tmp_path / "memory" / path).write_text(source)
    monkeypatch.setattr(contracts, "ROOT", tmp_path)
    names = ["threading.Thread", "subprocess", "open", "*.read_bytes"]
    contract = contracts.ReservedNames("", {}, {"folder": "memory", "owners": ["memory/owner.py"], "names": names})
    assert contract.check(None, verbose=False).kept == is_kept
