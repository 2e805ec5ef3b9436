"""An OpenAI-compatible embeddings endpoint on loopback, which holds its callers to that API's limits."""

import json
import threading
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from xxhash import xxh32_intdigest

from postil.ranking.words import text_terms

KIN = {"car": "vehicl", "lorri": "vehicl", "truck": "vehicl", "mileag": "distanc", "odomet": "distanc"}


def scripted_vector(text, length):
    """Texts are close if they share words, or words that `KIN` makes the same."""
    vector = [0.0] * length
    for term in text_terms(text) or ["nothing"]:
        vector[xxh32_intdigest(KIN.get(term, term).encode()) % length] += 1
    return vector


@cache
def real_vector(model):
    from postil.memory.embeddings.local import LocalModel
    from postil.protocol.calls import Job

    loaded = LocalModel(model)
    return lambda text, length: loaded.embed([text], Job())[0].tolist()


class Endpoint:
    def __init__(self, vector=scripted_vector):
        self.vector = vector
        self.length = 512
        self.requests = []
        self.keys = []
        self.script = []
        """Replies to give first, as (status, body) or (status, body, headers). Status 0 drops the connection."""
        self.max_text_bytes = 8192
        self.refused = ""
        """A request fails if one of its texts holds this."""
        self.open = threading.Event()
        """Requests wait while this is clear."""
        self.open.set()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.endpoint = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def texts(self):
        return [text for request in self.requests for text in request["input"]]

    def settings(self, **more):
        values = {"provider": "openai", "base_url": self.url, **more}
        return "[embeddings]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())

    def answer(self, request):
        self.open.wait()
        if self.script:
            return self.script.pop(0)
        if self.refused and any(self.refused in text for text in request["input"]):
            return 500, {"error": {"message": "unsupported value: NaN"}}
        sizes = [len(text.encode()) for text in request["input"]]
        if not (0 < len(sizes) <= 2048 and min(sizes) and max(sizes) <= self.max_text_bytes and sum(sizes) <= 300_000):
            return 400, {"error": {"message": "The input is empty or too long."}}
        length = request.get("dimensions", self.length)
        data = [{"index": n, "embedding": self.vector(text, length)} for n, text in enumerate(request["input"])]
        return 200, {"object": "list", "data": data[::-1]}

    def close(self):
        self.open.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        endpoint = self.server.endpoint
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        endpoint.requests.append(request)
        endpoint.keys.append(self.headers["Authorization"])
        status, body, *headers = endpoint.answer(request) if self.path == "/v1/embeddings" else (404, "Not found")
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        with suppress(ConnectionError):  # The caller has given up.
            if status:
                self._send(status, content, dict(*headers))

    def _send(self, status, content, headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
