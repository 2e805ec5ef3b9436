"""Submodules for a scene."""

_LOCAL = ("-c", "protocol.file.allow=always")


def add_submodule(scene, folder, files, root=None):
    """Commit a new repository with these files as a submodule, and return its work tree."""
    origin = scene.project(files, scene.base / "origins" / folder)
    scene.git(*_LOCAL, "submodule", "add", "-q", origin, folder, root=root)
    scene.commit(root)
    return (root or scene.root) / folder


def update_submodules(scene, root=None):
    scene.git(*_LOCAL, "submodule", "update", "-q", "--init", root=root)
