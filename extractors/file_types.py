"""What can be read from a file, going by its name. Nothing here loads a parser."""

from postil.extractors.code.languages import language_of, may_be_script
from postil.extractors.declarative.formats import declarative_format_of
from postil.extractors.documents.formats import document_format_of
from postil.protocol.extracted import unread
from postil.protocol.patterns import lazy_pattern

_LOCK_FILE = lazy_pattern(
    r"(?i)(\.lock(file|\.(json|ya?ml|toml|hcl))?|-lock\.(json|ya?ml)|(^|/)(npm-shrinkwrap\.json|go(\.work)?\.sum|package\.resolved"
    r"|pylock(\.[\w-]+)?\.toml))$"
)
_GENERATED_ENDINGS = (".js.map", ".mjs.map", ".cjs.map", ".css.map", ".ts.map", ".min.map", ".min.css", ".tsbuildinfo")
_OPAQUE_EXTENSIONS = frozenset(
    """accdb avro chm db doc duckdb epub mdb numbers odg odp ods odt orc pages parquet ppt pptx rtf sqlite sqlite3
    vsd vsdx wps xls xlsb xlsm xlsx xmind""".split()  # noqa: SIM905
)
"""They hold text that an answer could lie in."""
_BINARY_EXTENSIONS = frozenset(
    """7z a aar ai apk avi avif bin bmp bz2 ckpt class deb dll dmg ds_store dylib ear eot eps exe flac gif glb gz h5
    heic icns ico iso jar jpeg jpg lockb m4a mkv mo mov mp3 mp4 npy npz o ogg onnx otf pdb pickle pkl png psd pyc
    pyd rar rpm safetensors so svg tar tgz tif tiff ttc ttf war wasm wav webm webp whl woff woff2 xz zip
    zst""".split()  # noqa: SIM905
)
"""Other binary files are known by their content. An SVG file is text, but it is a picture's coordinates."""


def has_symbols(path: str, data: bytes = b"") -> bool:
    """Tell whether a file's type has symbols, by its name or by the shebang that starts `data`."""
    if language_of(path, data):
        return True
    return declarative_format_of(path) is not None and not is_lock_file(path)


def may_have_symbols(path: str) -> bool:
    """Tell whether a file can have symbols, by its name alone."""
    return has_symbols(path) or may_be_script(path)


def is_lock_file(path: str) -> bool:
    """Tell whether a package manager wrote the file, to pin versions."""
    return _LOCK_FILE.search(path) is not None


def reason_never_read(path: str) -> str | None:
    """Return why a file of this name is not even opened, or None if it is."""
    name = path.rpartition("/")[2].lower()
    if name.endswith(_GENERATED_ENDINGS):
        return unread.GENERATED
    _, dot, extension = name.rpartition(".")
    if not dot or document_format_of(path):
        return None
    if extension in _OPAQUE_EXTENSIONS:
        return unread.UNSUPPORTED
    return unread.BINARY if extension in _BINARY_EXTENSIONS else None
