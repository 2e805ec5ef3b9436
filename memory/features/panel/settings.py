"""The handler of `panel/settings`, which reads and changes the few settings that the panel may."""

from collections.abc import Mapping
from operator import attrgetter

from postil.protocol.calls import convert_params
from postil.protocol.errors import BadSettings, Forbidden
from postil.protocol.methods.panel import ChangeSettings, PanelSettings
from postil.protocol.settings import Settings
from postil.protocol.text import one_line
from postil.store.files import read_if_present, replace_file
from postil.store.home import Home, settings_encoding
from postil.store.locks import file_lock

# A browser must never be able to make Postil run a program or send text away.
_EDITABLE_KEYS = (
    "prompt.rules", "prompt.briefing", "prompt.pages", "prompt.task_card", "prompt.recall", "prompt.margin",
    "prompt.hold", "agent.remind", "agent.toolset", "notes.match_weight", "notes.recency_weight", "notes.reads_weight",
    "embeddings.weight", "embeddings.floor", "learning.enabled",
)  # fmt: skip


def change_settings(home: Home, params: ChangeSettings) -> PanelSettings:
    """Write the changes, if there are any, and return the values of the settings that the panel can edit."""
    if refused := [key for key in params.changes if key not in _EDITABLE_KEYS]:
        raise Forbidden(f"The panel cannot set {one_line(', '.join(refused), 200)}. Edit {home.settings_file}.")
    if params.changes:
        with file_lock(home, "settings"):
            _write_settings(home, params.changes)
    settings = home.settings()
    values = {key: attrgetter(key)(settings) for key in _EDITABLE_KEYS}
    return PanelSettings(values, str(home.settings_file), str(home.path))


def _write_settings(home: Home, changes: Mapping[str, object]) -> None:
    """Set these keys in the settings file, and leave the rest of it as the user wrote it."""
    import tomllib

    import tomlkit

    home.settings()  # If the file is invalid already, this raises the error that says why.
    file = home.settings_file.resolve()  # A link into the user's dotfiles stays a link.
    data = read_if_present(file) or b""
    encoding = settings_encoding(data)
    document = tomlkit.parse(data.decode(encoding).replace("\r\n", "\n"))
    for name, value in changes.items():
        table, key = name.split(".")
        convert_params({table: {key: value}}, Settings, "The settings")
        document.setdefault(table, tomlkit.table())[key] = value
    text = tomlkit.dumps(document)
    try:
        round_trips = tomllib.loads(text) == document.unwrap()
    except tomllib.TOMLDecodeError:
        round_trips = False
    if not round_trips:
        raise BadSettings(f"{file} is laid out in a way that the panel cannot edit safely. Make this change by hand.")
    home.make_folder(home.path)
    if b"\r\n" in data.replace(b"\0", b""):  # UTF-16 has a NUL between the two.
        text = text.replace("\n", "\r\n")
    replace_file(file, text.encode(encoding.removesuffix("-sig")))
