"""A scripted model for the agents, which keeps what it was sent."""

import json
import threading
from typing import NamedTuple

from agents.apis import STREAMS, Call, gemini_content
from support.model_server import ModelHandler, ModelServer

_USUAL_TOKENS = 100


class Full(NamedTuple):
    """A step whose answer reports this many tokens in the context, so that the client compacts it."""

    step: object
    tokens: int


class Request:
    """A request's body. It holds the whole conversation, so look for a mark that nothing earlier could have brought."""

    def __init__(self, body):
        self.body = body
        self.text = "\n".join(_find_strings(body))

    def __contains__(self, text):
        return text in self.text

    def __repr__(self):
        return f"Request({self.text[-3000:]!r})"

    @property
    def tools(self):
        """The tools' declarations as JSON, or nothing if it has none. Codex puts them among the messages."""
        items = [item for item in self.body.get("input", []) if item.get("type") == "additional_tools"]
        declared = self.body.get("tools") or items
        return json.dumps(declared) if declared else ""


def _find_strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _find_strings(item)


class Model(ModelServer):
    def __init__(self):
        super().__init__(_Handler)
        self._lock = threading.Lock()
        self._scripts = {}

    def script(self, prompt, /, **steps):
        """Answer the requests that hold `prompt`, one step each: a text, a `Call`, a list of calls or a `Full`.

        A step may also be a function that returns one of these. After the last step, the model ends its turn.
        The result fills as the steps are played. Under each step's name is the request that came after it, and so
        holds its outcome; the request that began the turn is under `first`.

        A request that holds several prompts goes to the newest script. So script a subagent before its parent.
        """
        requests = {}
        self._scripts[prompt] = (requests, ["first", *steps], list(steps.values()))
        return requests

    def answer(self, request):
        """Return the next step. A request without tools, as for a title or a summary, takes none."""
        with self._lock:
            prompt = next((prompt for prompt in reversed(self._scripts) if prompt in request), None)
            if prompt is None or not request.tools:
                return "Some work"
            requests, names, steps = self._scripts[prompt]
            requests[names.pop(0) if names else f"unscripted {len(requests)}"] = request
            step = steps.pop(0) if steps else "Finished."
        return step() if callable(step) else step


class _Handler(ModelHandler):
    def do_POST(self):
        path, request = self.path.partition("?")[0], Request(self.read_body())
        if path.endswith(":generateContent"):  # Gemini asks for its summaries without streaming.
            self._send_json(next(gemini_content("Some work", _USUAL_TOKENS)))
        elif stream := next((stream for end, stream in STREAMS.items() if path.endswith(end)), None):
            step = self.server.answer(request)
            answer, tokens = step if isinstance(step, Full) else (step, _USUAL_TOKENS)
            self.send_events(stream([answer] if isinstance(answer, Call) else answer, tokens))
        else:
            self.send_error(404)

    def _send_json(self, value):
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())
