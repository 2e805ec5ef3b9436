"""Making commits, and asking for them."""


def commit(scene, message, files=None, root=None):
    """Commit these files with this message, and return the id."""
    scene.put(files or {}, root)
    scene.git("add", "-A", root=root)
    scene.git("commit", "-q", "--allow-empty", "-m", message, root=root)
    return scene.git("rev-parse", "HEAD", root=root).strip()


def titles(client, query="", **params):
    """The subjects of the commits that a query finds."""
    return [hit["title"] for hit in client.hits(query, type="commit", **params)]


def history(client, ref, **params):
    return client.request("read_code", ref=ref, show=["history"], **params)


def subjects(client, ref, **params):
    """The subjects of the commits that shaped something."""
    return [commit["subject"] for commit in history(client, ref, **params)["commits"]]
