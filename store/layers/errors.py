"""The last error of each optional layer. It is kept on the disk, so that `postil doctor` can show a sidecar's."""

from contextlib import suppress
from pathlib import Path

from postil.protocol.errors import PostilError
from postil.protocol.logs import lazy_logger
from postil.protocol.methods.layers import LayerName
from postil.store.files import replace_file
from postil.store.home import Home

_log = lazy_logger(__name__)


class LayerErrors:
    """The layers' errors for one work tree, in a file for each layer."""

    def __init__(self, home: Home, folder: Path) -> None:
        self._home = home
        self._folder = folder
        self._logged: set[LayerName] = set()

    def last_error(self, layer: LayerName) -> str:
        """Return why a layer last failed, or the empty string if it has worked since."""
        try:
            return self._file(layer).read_text("utf-8", "replace")
        except OSError:
            return ""

    def report(self, layer: LayerName, problem: str) -> None:
        """Record why a layer failed. A process logs one warning for each layer, however often that layer fails."""
        if layer not in self._logged:
            self._logged.add(layer)
            _log.warning("Going on without %s: %s", layer, problem)
        if problem != self.last_error(layer):
            with suppress(PostilError):
                self._home.make_folder(self._folder)
                replace_file(self._file(layer), problem.encode(errors="replace"))

    def clear(self, layer: LayerName) -> None:
        """Record that a layer works again."""
        with suppress(OSError):
            self._file(layer).unlink()

    def _file(self, layer: LayerName) -> Path:
        return self._folder / f"{layer}.problem"
