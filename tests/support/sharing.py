"""What the tests of shared notes ask of a client."""

import re

AGENT = {"session": "a"}
PUSH = [{"tool": "bash", "command": "git push", "pending": True}]
ON_PUSH = {"when": {"ops": ["git-push"]}, "guard": {"hosts": ["example.com"]}, "prevents": "A bill"}
BY_HAND = "---\nkind: procedure\ntags:\n- money\nanchors:\n- path: a.py\n  symbol: compute_tariff\n---\n"
BY_HAND += "\n# Cents\n\nNever floats.\n"


def read(client, id):
    return client.request("read_memory", ref=id)["note"]


def rules(client):
    return re.findall(r"(?m)^- (?:MUST|NEVER): .*", client.request("session/context", _meta=AGENT)["system"])


def hold(client):
    return client.request("session/context", calls=PUSH, _meta={"session": "b"})["hold"]


def revise(client, id, action, **fields):
    return client.request("revise_memory", id=id, action=action, **fields)["note"]


def retype(file, old, new):
    file.write_text(file.read_text().replace(old, new))
