"""What a project's manifests say it is, for `guard.tags`."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

_NPM_LISTS = ("keywords", "dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def project_tags(root: str) -> set[str]:
    """Return the names, keywords and dependencies in the root's manifests, in lower case.

    A name such as `@vue/shared` gives its parts too.
    """
    names: list[str] = []
    for manifest, read in _READERS.items():
        with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
            if (path := Path(root, manifest)).is_file():
                names += [name.lower() for name in read(path.read_text(encoding="utf-8-sig"))]
    return {tag for name in names for tag in (name, *name.lstrip("@").split("/")) if tag}


def _read_package_json(text: str) -> Iterable[str]:
    import json

    package = json.loads(text)
    return [package.get("name", ""), *(name for key in _NPM_LISTS for name in package.get(key) or ())]


def _read_cargo_toml(text: str) -> Iterable[str]:
    import tomllib

    crate = tomllib.loads(text)
    return [crate.get("package", {}).get("name", ""), *crate.get("dependencies", ())]


def _read_pyproject(text: str) -> Iterable[str]:
    import tomllib

    project = tomllib.loads(text).get("project", {})
    dependencies = (re.split(r"[^\w.-]", requirement)[0] for requirement in project.get("dependencies", ()))
    return [project.get("name", ""), *project.get("keywords", ()), *dependencies]


_READERS: dict[str, Callable[[str], Iterable[str]]] = {
    "package.json": _read_package_json,
    "go.mod": lambda text: re.findall(r"(?m)^module\s+(\S+)", text),
    "Cargo.toml": _read_cargo_toml,
    "pyproject.toml": _read_pyproject,
}
