"""A scripted stand-in for the model's endpoint, which keeps what it was sent."""

import itertools
import json
from dataclasses import dataclass

from support.model_server import ModelHandler, ModelServer


@dataclass
class Request:
    body: dict

    @property
    def system(self):
        return self._text("system", self.body["messages"])

    @property
    def prompts(self):
        """Every user message, injected or typed."""
        return self._text("user", self.body["messages"])

    @property
    def new_text(self):
        """The user messages since the model last spoke."""
        return self._text("user", self._latest)

    @property
    def result(self):
        """What the model's last call returned."""
        return self._text("tool", self._latest)

    @property
    def tools(self):
        return {tool["function"]["name"] for tool in self.body.get("tools", [])}

    def parameters(self, name):
        """The names of the parameters that a tool is declared with."""
        (tool,) = (tool["function"] for tool in self.body["tools"] if tool["function"]["name"] == name)
        return set(tool["parameters"]["properties"])

    @property
    def _latest(self):
        latest = itertools.takewhile(lambda message: message["role"] != "assistant", reversed(self.body["messages"]))
        return list(latest)[::-1]

    @staticmethod
    def _text(role, messages):
        return "\n".join(message["content"] for message in messages if message["role"] == role)


def call(tool, /, **arguments):
    return {"name": tool, "arguments": json.dumps(arguments)}


class Model(ModelServer):
    def __init__(self):
        super().__init__(_Handler)
        self._scripts = {}
        self._playing = {}
        self.side_requests = []
        """The requests that Postil itself made."""
        self.side_replies = []
        """For each in turn, a text or an HTTP status."""
        self._call_ids = itertools.count(1)

    def script(self, prompt, **steps):
        """Answer `prompt` with one step a request: a text, a `call`, or a function that returns either.

        The result fills as the steps are played. Under each step's name is the request that came after it, and so
        holds its outcome; the request that began the turn is under `first`.
        """
        requests = {}
        self._scripts[prompt] = (requests, ["first", *steps], list(steps.values()))
        return requests

    def answer(self, session, request):
        if prompt := next((prompt for prompt in self._scripts if prompt in request.new_text), None):
            self._playing[session] = self._scripts.pop(prompt)
        requests, names, steps = self._playing.get(session, ({}, [], []))
        requests[names.pop(0) if names else f"unscripted {len(requests)}"] = request
        step = steps.pop(0) if steps else "Finished."
        step = step() if callable(step) else step
        if isinstance(step, str):
            return {"content": step}
        return {
            "tool_calls": [{"index": 0, "id": f"call_{next(self._call_ids)}", "type": "function", "function": step}]
        }


class _Handler(ModelHandler):
    def do_POST(self):
        request = Request(self.read_body())
        # Requests for a title or a summary race with the steps.
        if request.tools and not self.headers["x-deepseek-harness-compact"]:
            delta = self.server.answer(self.headers["x-deepseek-harness-session-id"], request)
        elif "Reply with" in request.system and "JSON" in request.system:
            self.server.side_requests.append(request)
            if isinstance(reply := self.server.side_replies.pop(0), int):
                self.send_error(reply)
                return
            delta = {"content": reply}
        else:
            delta = {"content": "Some work"}
        end = {"index": 0, "delta": {}, "finish_reason": "stop" if "content" in delta else "tool_calls"}
        chunks = [
            {"choices": [{"index": 0, "delta": delta}]},
            {"choices": [end], "usage": {"prompt_tokens": 100, "completion_tokens": 10}},
        ]
        self.send_events([*chunks, "[DONE]"])
