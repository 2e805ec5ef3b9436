"""Vectors from an OpenAI-compatible `/embeddings` endpoint."""

import os
import time
from collections.abc import Iterator, Sequence
from typing import Any

import httpx2
import msgspec
import numpy as np

from postil.memory.backoff import Backoff
from postil.memory.embeddings.model import Vectors, normalised
from postil.memory.embeddings.texts import TextRefused
from postil.protocol.calls import Job
from postil.protocol.errors import LayerFailed
from postil.protocol.secrets import redact
from postil.protocol.settings import EmbeddingSettings
from postil.protocol.text import one_line

# The API counts tokens: 8,192 in a text and 300,000 in a request. No token is shorter than a byte.
_MAX_TEXT_BYTES = 8000
_MAX_REQUEST_BYTES = 290_000
_MAX_REPLY_BYTES = 256 << 20
_SHORTEST_CUT_CHARS = 200
_ATTEMPTS = 4
_FIRST_PAUSE_SECONDS, _MAX_PAUSE_SECONDS = 0.5, 60
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class _Item(msgspec.Struct):
    index: int
    embedding: list[float]


class _Reply(msgspec.Struct):
    data: list[_Item]


class _Rejected(LayerFailed):
    """The endpoint may take less at once."""


class _Unreachable(LayerFailed):
    """The endpoint may be restarting."""


class Endpoint:
    def __init__(self, settings: EmbeddingSettings, name: str) -> None:
        self._settings, self._name = settings, name
        try:
            base = httpx2.URL(settings.base_url)
        except httpx2.InvalidURL:
            raise LayerFailed("embeddings.base_url is not a URL. Correct it.") from None
        self._url = base.copy_with(path=base.path.rstrip("/") + "/embeddings")
        self._host = base.netloc.decode()  # The rest of a URL may hold a password.
        self._client = httpx2.Client(timeout=settings.timeout_seconds, trust_env=base.host not in _LOOPBACK)
        self.batch_size = settings.batch_size

    def embed(self, texts: Sequence[str], job: Job, *, is_query: bool = False) -> Vectors:
        fitted = [text.encode(errors="replace")[:_MAX_TEXT_BYTES].decode(errors="ignore") or " " for text in texts]
        attempts = 1 if is_query else _ATTEMPTS
        rows = [row for batch in self._batches(fitted) for row in self._in_parts(batch, job, attempts)]
        if len({len(row) for row in rows}) != 1:
            raise LayerFailed(f"{self._host} gave vectors of different lengths. Check the endpoint.")
        return normalised(np.array(rows, np.float32))

    def _batches(self, texts: list[str]) -> Iterator[list[str]]:
        batch: list[str] = []
        size = 0
        for text in texts:
            length = len(text.encode())
            if len(batch) == self.batch_size or size + length > _MAX_REQUEST_BYTES:
                yield batch
                batch, size = [], 0
            batch.append(text)
            size += length
        yield batch

    def _in_parts(self, texts: list[str], job: Job, attempts: int) -> list[list[float]]:
        """Local servers have smaller limits than the API's, and one long text must not cost the others theirs."""
        try:
            return self._request(texts, job, attempts)
        except _Rejected as rejection:
            if half := len(texts) // 2:
                return self._in_parts(texts[:half], job, attempts) + self._in_parts(texts[half:], job, attempts)
            if len(texts[0]) > _SHORTEST_CUT_CHARS:
                return self._in_parts([texts[0][: len(texts[0]) // 2]], job, attempts)
            self._request(["ready"], job, attempts)  # If this fails too, the text is not to blame.
            raise TextRefused(f"A text was refused. {rejection.args[0]}") from None

    def _request(self, texts: list[str], job: Job, attempts: int) -> list[list[float]]:
        body: dict[str, Any] = {"model": self._name, "input": texts, "encoding_format": "float"}
        if self._settings.dimensions:
            body["dimensions"] = self._settings.dimensions
        backoff = Backoff(_FIRST_PAUSE_SECONDS, _MAX_PAUSE_SECONDS)
        for attempt in range(1, attempts + 1):
            job.stop_if_cancelled()
            try:
                response, content = self._post(body)
            except _Unreachable:
                if attempt == attempts:
                    raise
                job.cancelled.wait(backoff.next_delay())
                continue
            if response.is_success:
                return self._in_order(content, len(texts))
            if attempt == attempts or not _may_pass(response.status_code, content):
                break
            asked = response.headers.get("retry-after", "")
            job.cancelled.wait(min(int(asked) if asked.isdecimal() else backoff.next_delay(), _MAX_PAUSE_SECONDS))
        raise self._refusal(response.status_code, content)

    def _post(self, body: object) -> tuple[httpx2.Response, bytes]:
        headers = {"Authorization": f"Bearer {key}"} if (key := self._key()) else {}
        deadline = time.monotonic() + self._settings.timeout_seconds
        content = bytearray()
        try:
            with self._client.stream("POST", self._url, json=body, headers=headers) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if time.monotonic() > deadline:  # The client's own time-out starts again with each byte.
                        raise httpx2.ReadTimeout("")
                    if len(content) > _MAX_REPLY_BYTES:
                        raise LayerFailed(f"{self._host} answers without end. Check the endpoint.")
        except httpx2.TimeoutException:
            seconds = self._settings.timeout_seconds
            raise LayerFailed(f"{self._host} did not answer in {seconds:g} s (embeddings.timeout_seconds).") from None
        except httpx2.HTTPError as error:
            raise _Unreachable(f"{self._host} cannot be reached: {self._quoted(str(error))}. Check it.") from None
        return response, bytes(content)

    def _key(self) -> str:
        if not (name := self._settings.api_key_env):
            return ""
        key = os.environ.get(name, "").strip()
        if not (key and key.isascii() and key.isprintable()):
            # Some will paste the key itself where its name belongs.
            shown = name if name.isupper() and redact(name) == name else "that embeddings.api_key_env names"
            raise LayerFailed(f"The variable {shown} holds no key. Set it, and have your host pass it on to Postil.")
        return key

    def _in_order(self, content: bytes, count: int) -> list[list[float]]:
        try:
            items = sorted(msgspec.json.decode(content, type=_Reply).data, key=lambda item: item.index)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise LayerFailed(f"{self._host} did not answer with embeddings. Check embeddings.base_url.") from None
        if [item.index for item in items] != list(range(count)):
            raise LayerFailed(f"{self._host} did not give one vector for each text. Check the endpoint.")
        return [item.embedding for item in items]

    def _refusal(self, status: int, content: bytes) -> LayerFailed:
        if status in (401, 403):  # Their messages quote a part of the key.
            return LayerFailed(f"{self._host} refused the key ({status}). Check embeddings.api_key_env.")
        try:
            message = str(msgspec.json.decode(content)["error"]["message"])
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, KeyError, TypeError):
            message = content[:1000].decode(errors="replace")
        kind = _Rejected if status in (400, 413, 422, 500) else LayerFailed
        return kind(f"{self._host} answered {status}: {self._quoted(message)}")

    def _quoted(self, message: str) -> str:
        key = self._key()
        return one_line(redact(message.replace(key, "…") if key else message), 200)


def _may_pass(status: int, content: bytes) -> bool:
    return status in (408, 409, 502, 503, 504) or (status == 429 and b"insufficient_quota" not in content)
