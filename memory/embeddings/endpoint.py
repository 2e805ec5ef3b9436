"""Gets vectors from an OpenAI-compatible `/embeddings` endpoint."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.request import proxy_bypass

import httpx2
import msgspec
import numpy as np

from postil.memory.backoff import Backoff
from postil.memory.embeddings.model import Vectors, normalise
from postil.memory.embeddings.texts import TextRefused
from postil.protocol.calls import Job
from postil.protocol.errors import LayerFailed
from postil.protocol.secrets import redact
from postil.protocol.settings import EmbeddingSettings
from postil.protocol.text import one_line

# The API counts tokens: 8,192 in a text and 300,000 in a request. No token is shorter than a byte.
_MAX_TEXT_BYTES = 8000
_MAX_REQUEST_BYTES = 290_000
_MAX_RESPONSE_BYTES = 256 << 20
_MIN_HALVED_CHARS = 200
"""A rejected text is halved and sent again only while it is longer than this."""
_ATTEMPTS = 4
_FIRST_RETRY_SECONDS = 0.5
_LONGEST_RETRY_SECONDS = 60
_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
_TOO_LONG = re.compile(rb"too (?:large|long|many tokens)|context (?:length|size)|input length", re.IGNORECASE)
"""How llama.cpp and Ollama word the 500 that they give for a text over their limit."""


class _EmbeddingItem(msgspec.Struct):
    """One vector in a response, with the position of its text in the request."""

    embedding: list[float]
    index: int | None = None
    """Gemini leaves out a 0, and some servers number no vector."""


class _EmbeddingResponse(msgspec.Struct):
    """The body of a successful response."""

    data: list[_EmbeddingItem]


class _InputRejected(LayerFailed):
    """The endpoint rejected the input, and may accept less of it."""


class _ServerFailed(_InputRejected):
    """The endpoint answered 500 and did not blame the input. It may be out of order, or the input may break it."""


class _EndpointUnreachable(LayerFailed):
    """The connection failed, perhaps because the endpoint is restarting."""


class EndpointModel:
    """An embedding model behind an HTTP endpoint."""

    def __init__(self, settings: EmbeddingSettings, name: str) -> None:
        self._settings = settings
        self._name = name
        try:
            base = httpx2.URL(settings.base_url)
        except httpx2.InvalidURL:
            raise LayerFailed("embeddings.base_url is not a URL. Correct it.") from None
        self._url = base.copy_with(path=base.path.rstrip("/") + "/embeddings")
        self._host = base.netloc.decode()
        """What messages call the endpoint. The rest of its URL may hold a password."""
        self._client = _open_client(base, settings.timeout_seconds)
        self.batch_size = settings.batch_size

    def embed(self, texts: Sequence[str], job: Job, *, is_query: bool = False) -> Vectors:
        """Return a unit vector for each text. A query is not retried, since somebody is waiting for it."""
        attempts = 1 if is_query else _ATTEMPTS
        rows = []
        for batch in self._split_into_batches([_fit_text(text) for text in texts]):
            rows += self._embed_batch(batch, job, attempts)
        if len({len(row) for row in rows}) != 1:
            raise LayerFailed(f"{self._host} gave vectors of different lengths. Check the endpoint.")
        return normalise(np.array(rows, np.float32))

    def _split_into_batches(self, texts: list[str]) -> Iterator[list[str]]:
        batch: list[str] = []
        batch_bytes = 0
        for text in texts:
            text_bytes = len(text.encode())
            if len(batch) == self.batch_size or batch_bytes + text_bytes > _MAX_REQUEST_BYTES:
                yield batch
                batch, batch_bytes = [], 0
            batch.append(text)
            batch_bytes += text_bytes
        yield batch

    def _embed_batch(self, texts: list[str], job: Job, attempts: int) -> list[list[float]]:
        """Embed a batch. If it is rejected, halve it, and then halve the text that is to blame.

        Local servers have smaller limits than the API's, and one long text must not cost the others their vectors.
        """
        try:
            if len(texts) == 1:
                return self._request_one_vector(texts[0], job, attempts)
            return self._request_vectors(texts, job, attempts)
        except _InputRejected as error:
            if len(texts) > 1:
                half = len(texts) // 2
                return self._embed_batch(texts[:half], job, attempts) + self._embed_batch(texts[half:], job, attempts)
            text = texts[0]
            if len(text) > _MIN_HALVED_CHARS:
                return self._embed_batch([text[: len(text) // 2]], job, attempts)
            self._request_vectors(["ready"], job, attempts)  # If this fails too, the text is not to blame.
            raise TextRefused(f"A text was refused. {error.args[0]}") from None

    def _request_one_vector(self, text: str, job: Job, attempts: int) -> list[list[float]]:
        """Embed one text. A 500 is blamed on it only if it comes again just after another text has passed."""
        try:
            return self._request_vectors([text], job, attempts)
        except _ServerFailed:
            try:
                self._request_vectors(["ready"], job, attempts)
            except _InputRejected as error:
                raise LayerFailed(error.args[0]) from None
            return self._request_vectors([text], job, 1)

    def _request_vectors(self, texts: list[str], job: Job, attempts: int) -> list[list[float]]:
        """Make one request, and retry it after a failure that may be temporary."""
        body: dict[str, Any] = {"model": self._name, "input": texts, "encoding_format": "float"}
        if self._settings.dimensions:
            body["dimensions"] = self._settings.dimensions
        backoff = Backoff(_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS)
        for attempt in range(1, attempts + 1):
            job.stop_if_cancelled()
            try:
                response, content = self._post(body)
            except _EndpointUnreachable:
                if attempt == attempts:
                    raise
                job.cancelled.wait(backoff.next_delay())
                continue
            if response.is_success:
                return self._parse_vectors(content, len(texts))
            if attempt == attempts or not _is_temporary(response.status_code, content, len(texts)):
                break
            retry_after = response.headers.get("retry-after", "")
            delay = int(retry_after) if retry_after.isdecimal() else backoff.next_delay()
            job.cancelled.wait(min(delay, _LONGEST_RETRY_SECONDS))
        raise self._build_error(response.status_code, content)

    def _post(self, body: object) -> tuple[httpx2.Response, bytes]:
        """Send a request and read the response, within limits on its total time and its size."""
        headers = {"Authorization": f"Bearer {key}"} if (key := self._read_api_key()) else {}
        deadline = time.monotonic() + self._settings.timeout_seconds
        content = bytearray()
        try:
            with self._client.stream("POST", self._url, json=body, headers=headers) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if time.monotonic() > deadline:  # The client's own timeout starts again with each byte.
                        raise httpx2.ReadTimeout("")
                    if len(content) > _MAX_RESPONSE_BYTES:
                        raise LayerFailed(f"{self._host} sent a reply that is too large. Check the endpoint.")
        except httpx2.TimeoutException:
            seconds = self._settings.timeout_seconds
            raise LayerFailed(f"{self._host} did not answer in {seconds:g} s (embeddings.timeout_seconds).") from None
        except httpx2.HTTPError as error:
            detail = self._redact_message(str(error))
            raise _EndpointUnreachable(f"{self._host} cannot be reached: {detail}. Check it.") from None
        return response, bytes(content)

    def _read_api_key(self) -> str:
        """Read the key from the variable that the settings name. It is empty if they name none."""
        if not (variable := self._settings.api_key_env):
            return ""
        key = os.environ.get(variable, "").strip()
        if not (key and key.isascii() and key.isprintable()):
            # Some users will paste the key itself where the variable's name belongs.
            is_safe_to_show = variable.isupper() and redact(variable) == variable
            shown = variable if is_safe_to_show else "that embeddings.api_key_env names"
            raise LayerFailed(f"The variable {shown} holds no key. Set it where your agent or editor starts Postil.")
        return key

    def _parse_vectors(self, content: bytes, count: int) -> list[list[float]]:
        """Read a response's vectors, in the order of the texts."""
        try:
            items = msgspec.json.decode(content, type=_EmbeddingResponse).data
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise LayerFailed(f"{self._host} did not answer with embeddings. Check embeddings.base_url.") from None
        items.sort(key=lambda item: item.index or 0)
        if [item.index or 0 for item in items] not in (list(range(count)), [0] * count):
            raise LayerFailed(f"{self._host} did not give one vector for each text. Check the endpoint.")
        return [item.embedding for item in items]

    def _build_error(self, status: int, content: bytes) -> LayerFailed:
        if status in (401, 403):  # The endpoint's message is left out, since it may quote a part of the key.
            return LayerFailed(f"{self._host} refused the key ({status}). Check embeddings.api_key_env.")
        try:
            message = str(msgspec.json.decode(content)["error"]["message"])
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, KeyError, TypeError):
            message = content[:1000].decode(errors="replace")
        error_type = _InputRejected if status in (400, 413, 422, 500) else LayerFailed
        if status == 500 and not _TOO_LONG.search(content):
            error_type = _ServerFailed
        return error_type(f"{self._host} answered {status}: {self._redact_message(message)}")

    def _redact_message(self, message: str) -> str:
        """Make a message from outside fit to show: one short line, without the key or any other secret."""
        if key := self._read_api_key():
            message = message.replace(key, "…")
        return one_line(redact(message), 200)


def _open_client(url: httpx2.URL, timeout: float) -> httpx2.Client:
    """Return a client that follows the environment's proxies, unless the endpoint is on this machine."""
    try:
        return httpx2.Client(timeout=timeout, trust_env=url.host not in _LOOPBACK_HOSTS)
    except (ValueError, httpx2.InvalidURL):  # It reads every proxy variable, even for a host that NO_PROXY exempts.
        if proxy_bypass(url.netloc.decode()):
            return httpx2.Client(timeout=timeout, transport=httpx2.HTTPTransport())
        raise LayerFailed(
            "HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is not an http, https, socks5 or socks5h URL, or NO_PROXY is "
            "malformed. Correct it, or name the endpoint in NO_PROXY."
        ) from None


def _fit_text(text: str) -> str:
    """Make a text acceptable to the API: valid UTF-8, within the size limit, and not empty."""
    return text.encode(errors="replace")[:_MAX_TEXT_BYTES].decode(errors="ignore") or " "


def _is_temporary(status: int, content: bytes, text_count: int) -> bool:
    """Whether to wait and send the same request again. After a 500 a batch is halved instead, which loses nothing."""
    if status == 500:
        return text_count == 1 and not _TOO_LONG.search(content)
    return status in (408, 409, 502, 503, 504) or (status == 429 and b"insufficient_quota" not in content)
