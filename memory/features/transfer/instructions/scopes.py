"""Where the rules of an instructions file apply, as its front matter or its folder says."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from postil.memory.features.transfer.instructions.markdown import FRONT_MATTER

_GLOB_KEYS = ("globs", "paths", "applyto", "filematchpattern")
_EVERYWHERE = {"*", "**", "**/*"}
_NESTED_NAMES = ("agents.md", "claude.md", "claude.local.md", "gemini.md", ".cursorrules")
_GLOB = re.compile(r"(?:\{[^{}\n]*\}|[^,\n])+")


class RuleScope(NamedTuple):
    """The files that some rules are for, and whether they bind at all."""

    globs: tuple[str, ...] = ()
    """With none, the rules hold everywhere."""
    binds: bool = True
    """False for a file that its own tool reads only on request."""

    @property
    def label(self) -> str:
        """The words that go before a rule's or a note's text, to say where it holds."""
        return f"In {', '.join(f'`{glob}`' for glob in self.globs)}:"


def scope_of_place(project_path: str | None) -> RuleScope:
    """Return the scope that agents give a file for its folder, as they keep `web/AGENTS.md` to `web/`."""
    path = PurePosixPath(project_path or "")
    folders = path.parent.parts
    hidden = next((number for number, name in enumerate(folders) if name.startswith(".")), None)
    if hidden is None and path.name.lower() not in _NESTED_NAMES:
        return RuleScope()
    return RuleScope((f"{'/'.join(folders[:hidden])}/",)) if folders[:hidden] else RuleScope()


def read_scope(text: str, outer: RuleScope) -> RuleScope:
    """Return the scope that a file's front matter gives it, or else `outer`."""
    keys = _read_front_matter(text)
    mode = keys.get("trigger") or keys.get("inclusion")
    if keys.get("alwaysapply", "").lower() == "true" or mode in ("always", "always_on"):
        return outer
    globs = tuple(glob for key in _GLOB_KEYS for glob in _split_globs(keys.get(key, "")))
    if not globs:
        is_on_request = "alwaysapply" in keys or mode in ("manual", "model_decision", "auto")
        return outer._replace(binds=outer.binds and not is_on_request)
    if _EVERYWHERE.intersection(globs):
        return outer
    folder = outer.globs[0] if outer.globs and outer.globs[0].endswith("/") else ""
    return RuleScope(tuple(glob if glob.startswith(folder) else folder + glob for glob in globs), outer.binds)


def _read_front_matter(text: str) -> dict[str, str]:
    """Return the text of each key. It is not parsed as YAML, which forbids what Cursor writes: `globs: *.ts`."""
    match = FRONT_MATTER.match(text)
    source = re.sub(r"(?m)(?:^| )#.*", "", match[1]) if match else ""
    _, *parts = re.split(r"(?m)^(\w[\w-]*) *:", source)
    return {key.lower(): value.strip().strip("\"'") for key, value in zip(parts[::2], parts[1::2], strict=True)}


def _split_globs(value: str) -> list[str]:
    """Split a list in either of YAML's forms, or globs with commas between them."""
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    globs = (part.strip().removeprefix("- ").strip(" \t\"'") for part in _GLOB.findall(value))
    return [glob for glob in globs if glob not in ("", "null", "~", "|", ">", ">-")]
