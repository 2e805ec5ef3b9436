"""A client for a real `postil serve` process."""

import json
import os
import queue
import subprocess
import sys
import threading
from contextlib import suppress

POSTIL = [sys.executable, "-P", "-m", "postil"]
TIMEOUT = 60


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


class Sidecar:
    def __init__(self, root, home, *, env=None, capabilities=None, initialize=True, command=POSTIL, **popen):
        self.process = subprocess.Popen(
            [*command, "serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "POSTIL_HOME": str(home), **(env or {})},
            **popen,
        )
        self.heard = []
        """The requests and notifications that the sidecar has sent."""
        self._incoming = queue.SimpleQueue()
        self._answers = {}
        self._last_id = 0
        threading.Thread(target=self._read, daemon=True).start()
        if initialize:
            uri = root.as_uri() if root else None
            self.request("initialize", processId=os.getpid(), rootUri=uri, capabilities=capabilities or {})
            self.notify("initialized")

    def request(self, method, /, **params):
        return self.result(self.ask(method, **params))

    def ask(self, method, /, **params):
        """Send a request without waiting, and return its id."""
        self._last_id += 1
        self.send({"id": self._last_id, "method": method, "params": params})
        return self._last_id

    def result(self, id):
        while id not in self._answers:
            message = self.receive()
            if "method" not in message:
                assert message["id"] not in self._answers, "a request was answered twice"
                self._answers[message["id"]] = message
        answer = self._answers[id]
        if "error" in answer:
            raise RpcError(answer["error"])
        return answer["result"]

    def notify(self, method, /, **params):
        self.send({"method": method, "params": params})

    def hits(self, query, **params):
        return self.request("query_memory", query=query, **params)["hits"]

    def cited(self, name, **params):
        """Where the symbols of this name are said to be."""
        return [hit["citation"] for hit in self.hits(name, type="symbol", **params) if hit["name"] == name]

    def send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def receive(self):
        message = self._incoming.get(timeout=TIMEOUT)
        if isinstance(message, Exception):
            self._incoming.put(message)
            raise message
        if "method" in message:
            self.heard.append(message)
            if "id" in message:
                self.send({"id": message["id"], "result": None})
        return message

    def close(self):
        with suppress(OSError):
            self.process.stdin.close()
        try:
            self.process.wait(TIMEOUT)
        finally:
            self.process.kill()

    def _read(self):
        with self.process.stdout as stream:
            while header := stream.readline():
                if not header.startswith(b"Content-Length: ") or stream.readline() != b"\r\n":
                    self._incoming.put(AssertionError(f"not a frame: {header!r}"))
                    return
                with suppress(ValueError):  # A killed sidecar may leave half a frame.
                    self._incoming.put(json.loads(stream.read(int(header.split()[1]))))
        self._incoming.put(EOFError("the sidecar exited"))
