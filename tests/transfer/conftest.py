import shutil
from pathlib import Path

import duckdb
import pytest

from postil.memory.features.pages.folders import find_page_folder
from postil.memory.features.transfer.exporting import export_memory
from postil.memory.features.transfer.importing import import_memory
from postil.protocol.calls import Caller

FIXTURES = Path(__file__).parent / "fixtures"


class TransferScene:
    """A project with the samples' code, and a user's home folder to put their stores in."""

    def __init__(self, scene):
        self.scene = scene
        self.user = scene.base / "user"
        self.fixtures = FIXTURES
        code = FIXTURES / "yolk_vat-y-dsh-project-memory" / "project"
        shutil.copytree(code, scene.root, ignore=shutil.ignore_patterns(".dsh*"))
        self.client = scene.local({}, index=False)
        self.request = self.client.request

    def install(self, sample, target=None):
        """Copy a sample store into `target`, or the user's home, with the paths that it records led to this project."""
        source = FIXTURES / sample
        for file in filter(Path.is_file, source.rglob("*")):
            data = file.read_bytes().replace(b"/home/dev/lanternfish", self.scene.root.as_posix().encode())
            self.scene.put({file.relative_to(source): data}, target or self.user)

    def install_database(self):
        (self.scene.root / ".dsh").mkdir()
        with duckdb.connect(self.scene.root / ".dsh" / "memory.db") as connection:
            connection.execute((FIXTURES / "navid-kianfar-dsh-memory" / "memory.sql").read_text(encoding="utf-8"))

    def install_all(self):
        for sample in FIXTURES.glob("*/home"):
            self.install(sample)
        self.install("yolk_vat-y-dsh-project-memory/project", self.scene.root)
        self.install_database()

    def open_request(self, **caller):
        return self.client.memory.request(Caller(root=str(self.scene.root), **caller))

    def import_(self, path=None, environment=None, **options):
        with self.open_request() as request:
            return import_memory(request, path, {"HOME": str(self.user), **(environment or {})}, **options)

    def export(self, *format, **options):
        with self.open_request() as request:
            return export_memory(request, *format, **options)

    @property
    def notebook(self):
        with self.open_request() as request:
            return request.notebook

    def notes(self):
        return {note.title: note for note in self.notebook.notes().values()}

    def pages(self, scope):
        with self.open_request() as request:
            folder = find_page_folder(request, scope)
            return {file.path: folder.read(file.path) for file in folder.listing()}


@pytest.fixture
def transfer(scene):
    return TransferScene(scene)
