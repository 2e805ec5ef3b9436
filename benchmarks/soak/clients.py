"""The clients of `postil serve`: an agent's harness and an editor."""

import threading
from contextlib import suppress
from itertools import count

from soak.ledger import SHARED_PAGE
from soak.world import FILES, FUNCTIONS, PARTIAL, function, source

from support.sidecar import RpcError, Sidecar

_STEPS = 2
"""In each round."""
_ACTIVE_NOTES = 10
_ARCHIVED_NOTES = 30
"""A purge empties the notes' log, so it is rare: the log must stay small without it."""
_ROUNDS_IN_SESSION = 5


class Client:
    capabilities = None

    def __init__(self, world, name):
        self.world, self.name, self.ledger = world, name, world.ledger
        self.meta = {}
        self._serials = count()
        self._active, self._archived = [], []
        self._start()

    def play(self, round, is_doomed):
        self.chance = self.world.chance(f"{self.name} {round}")
        fatal_step, delay = self.chance.randrange(_STEPS), self.chance.random() * 0.05
        killer = threading.Timer(delay, self.kill)
        try:
            self.begin(round)
            for step in range(_STEPS):
                if is_doomed and step == fatal_step:
                    killer.start()
                self.step(self.chance.choice(FILES))
        except RpcError as error:
            self.world.complain(f"{self.name}: {error}")
        except (EOFError, OSError):
            if not killer.ident:
                self.world.complain(f"{self.name}: the sidecar ended by itself")
        if killer.ident:
            killer.join()
            self.world.count("sidecars killed")
        self.sidecar.heard.clear()
        if self.sidecar.process.poll() is not None:
            self._start()

    def kill(self):
        self.world.kill(self.sidecar.process)
        with suppress(OSError):
            self.sidecar.process.stdin.close()

    def request(self, method, **params):
        """Ours carry `_meta`; LSP's do not."""
        meta = {} if method.startswith(("textDocument/", "workspace/")) else {"_meta": self.meta}
        result = self.sidecar.request(method, **meta, **params)
        self.world.count("requests")
        if method == "query_memory":
            for remark in result["remarks"]:
                if not remark.startswith(PARTIAL):
                    self.world.complain(f"{self.name}: {remark}")
        return result

    def unique(self):
        return f"{self.name}-{next(self._serials)}"

    def keep_notes(self, add):
        """Add one by `add(title, body)`, rewrite one, retire the oldest, and edit the one that everyone edits."""
        title, body = self.unique(), self.unique()
        try:
            with self.ledger.writing("note", title, ("active", body)):
                self._active.append((add(title, body), title))
        except RpcError as error:
            if not str(error).startswith("[NOT_FOUND]"):
                raise
            self.world.count("notes refused while git had their file away")
        for id, title in self._active[-3:-2]:
            with self.ledger.writing("note", title, ("active", body := self.unique())):
                self.request("revise_memory", id=id, action="edit", body=body)
        if len(self._active) > _ACTIVE_NOTES:
            self._retire(*self._active.pop(0))
        with self.ledger.writing("edit", body := self.unique(), True):
            self.request("revise_memory", id=self.ledger.shared_note, action="edit", body=body)

    def _retire(self, id, title):
        body = self.request("read_memory", ref=id)["note"]["body"]
        with self.ledger.writing("note", title, ("archived", body)):
            self.request("forget", ids=[id])
        self._archived.append((id, title))
        if len(self._archived) > _ARCHIVED_NOTES:
            while self._archived:
                id, title = self._archived.pop()
                with self.ledger.writing("note", title, None):
                    self.request("forget", ids=[id], purge=True)

    def _start(self):
        with self.world.log.open("ab") as log:
            self.sidecar = Sidecar(self.world.root, self.world.home, capabilities=self.capabilities, stderr=log)
        self.is_new = True


class Agent(Client):
    def begin(self, round):
        if self.is_new or round % _ROUNDS_IN_SESSION == 0:
            if not self.is_new:
                self.request("end_session", summary=f"Worked until round {round}.")
                self.request("session/closed")
            self.meta, self.task = {"session": self.unique()}, f"{self.name} job {self.chance.randrange(4)}"
            self.request("session/start")
            self.request("manage_task", action="select", title=self.task)
            self.is_new = False

    def step(self, path):
        name = function(path, self.chance.randrange(FUNCTIONS))
        self.request("session/context", message=f"Why is {name} wrong?", calls=[{"tool": "read", "path": path}])
        self.sidecar.notify("fs/observed", _meta=self.meta, path=path)
        self.request("query_memory", query=name)
        self.world.save(path, source(path, self.chance))
        self.sidecar.notify("fs/observed", _meta=self.meta, path=path, access="write")
        self.request("session/context", calls=[{"tool": "bash", "command": f"sed -i s/a/b/ {path} && git push"}])
        with self.ledger.writing("task", self.task, steps := (self.unique(), self.unique())):
            self.request("session/todos", todos=[{"content": step, "status": "pending"} for step in steps])
        self.keep_notes(lambda title, body: self.request("remember", title=title, body=body, files=[f"{path}:2"])["id"])
        page = f"soak/{self.name}-{self.chance.randrange(3)}.md"
        with self.ledger.writing("page", page, text := f"{self.unique()}\n"):
            self._write_page(page, text)
        with self.ledger.writing("line", line := self.unique(), True):
            self.request("edit_memory_page", command="insert", path=SHARED_PAGE, insert_line=1, insert_text=f"{line}\n")
        self.request("session/turn_ended")

    def _write_page(self, path, text):
        if path in self.request("edit_memory_page", command="view", path="soak")["paths"]:
            old = self.request("read_memory", ref=path)["page"]["text"]
            self.request("edit_memory_page", command="str_replace", path=path, old_str=old, new_str=text)
        else:
            self.request("edit_memory_page", command="create", path=path, file_text=text)


class Editor(Client):
    capabilities = {"textDocument": {"inlayHint": {}, "publishDiagnostics": {}}}

    def begin(self, round):
        self.request("workspace/symbol", query=function(self.chance.choice(FILES), 0))

    def step(self, path):
        uri = (self.world.root / path).as_uri()
        document, place = {"uri": uri}, {"line": 0, "character": 6}
        opened = {"uri": uri, "languageId": "python", "version": 0, "text": source(path, self.chance)}
        self.sidecar.notify("textDocument/didOpen", textDocument=opened)
        self.keep_notes(
            lambda title, body: self.request(
                "workspace/executeCommand",
                command="postil.addNote",
                arguments=[{"uri": uri, "line": 1, "title": title, "body": body}],
            )
        )
        self.world.count("hovers", bool(self.request("textDocument/hover", textDocument=document, position=place)))
        for version in (1, 2):
            text = source(path, self.chance)
            changed = {"uri": uri, "version": version}
            self.sidecar.notify("textDocument/didChange", textDocument=changed, contentChanges=[{"text": text}])
            whole = {"start": {"line": 0, "character": 0}, "end": {"line": text.count("\n"), "character": 0}}
            hints = self.request("textDocument/inlayHint", textDocument=document, range=whole)
            self.world.count("hints", len(hints or ()))
        self.world.save(path, text)
        self.sidecar.notify("textDocument/didSave", textDocument=document)
        self.sidecar.notify("textDocument/didClose", textDocument=document)
