"""Why an optional layer last failed. It is kept beside the index, so that `postil doctor` sees a sidecar's trouble."""

from contextlib import suppress
from pathlib import Path

from postil.protocol.errors import PostilError
from postil.protocol.logs import lazy_logger
from postil.protocol.methods.layers import LayerName
from postil.store.files import replace_file
from postil.store.home import Home

_log = lazy_logger(__name__)


class LayerErrors:
    def __init__(self, home: Home, folder: Path) -> None:
        self._home, self._folder = home, folder
        self._said: set[LayerName] = set()

    def of(self, layer: LayerName) -> str:
        try:
            return self._file(layer).read_text("utf-8", "replace")
        except OSError:
            return ""

    def report(self, layer: LayerName, problem: str) -> None:
        """A process says it once for each layer, however often that fails and recovers."""
        if layer not in self._said:
            self._said.add(layer)
            _log.warning("Going on without %s: %s", layer, problem)
        if problem != self.of(layer):
            with suppress(PostilError):
                self._home.make_folder(self._folder)
                replace_file(self._file(layer), problem.encode(errors="replace"))

    def clear(self, layer: LayerName) -> None:
        with suppress(OSError):
            self._file(layer).unlink()

    def _file(self, layer: LayerName) -> Path:
        return self._folder / f"{layer}.problem"
