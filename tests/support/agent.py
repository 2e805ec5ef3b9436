"""An agent's session, driven as a host would drive it."""


class Agent:
    def __init__(self, client, session="a", **meta):
        self.client = client
        self.meta = {"session": session, **meta}
        self.request("session/start")

    def request(self, method, /, **params):
        return self.client.request(method, _meta=self.meta, **params)

    def step(self, message=None, *calls, **params):
        return self.request("session/context", message=message, calls=list(calls), **params)

    def hold(self, call):
        return self.step(None, {**call, "pending": True}, parts=["hold"])["hold"]

    def observe(self, path, access="read", **lines):
        self.request("fs/observed", path=path, access=access, **lines)
        self.task("list")  # Waits until the file's symbols are noted.

    def todos(self, *steps, done=0):
        statuses = ["completed"] * done + ["pending"] * len(steps)
        todos = [{"content": step, "status": status} for step, status in zip(steps, statuses, strict=False)]
        self.request("session/todos", todos=todos)

    def task(self, action, **params):
        return self.request("manage_task", action=action, **params)

    def command(self, line):
        name, _, rest = line.removeprefix("/").partition(" ")
        return self.request("host/command", name=name, input=rest)


def bash(command):
    return {"tool": "bash", "command": command}


def edit(path):
    return {"tool": "edit", "path": path}


def read(path):
    return {"tool": "read", "path": path}


def remember(client, title, body="Mind this.", **fields):
    return client.request("remember", title=title, body=body, **fields)["id"]


def block(text, name):
    """With its frame, or empty if it is not there."""
    start, end = text.find(f"<postil-{name}>"), text.find(closing := f"</postil-{name}>")
    return text[start : end + len(closing)] if start >= 0 else ""
