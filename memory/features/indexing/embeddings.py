"""The `embeddings/fill` operation, and the status of the embeddings.

The code that computes embeddings is slow to import, so it is loaded only if they are turned on.
"""

import time
from typing import TYPE_CHECKING

from postil.memory.embeddings.active import get_embedder
from postil.memory.embeddings.texts import CORPORA
from postil.memory.features.indexing.backfill import backfill_for_search
from postil.memory.features.semantic import collect_texts
from postil.memory.request import Request
from postil.memory.workspace.roots import is_too_wide
from postil.protocol.errors import BadSettings, LayerFailed
from postil.protocol.methods.layers import Embed, Embedded, Layer, layer_state
from postil.protocol.text import format_count

if TYPE_CHECKING:
    from postil.memory.embeddings.embedder import Embedder

_STATUS_WAIT_SECONDS = 0.5
"""How long the status waits for background embedding before it counts the vectors."""


def fill_embeddings(request: Request, params: Embed) -> Embedded:
    """Embed every text that has no vector yet, or all of them for a rebuild. A model's failure is in the result."""
    embedder = get_embedder(request.settings.embeddings)
    if not embedder:
        raise BadSettings(f"Embeddings are off. Set embeddings.provider in {request.home.settings_file}.")
    if not is_too_wide(request.root):
        backfill_for_search(request)
    vectors = request.project.vectors
    problem = _probe_model(request, embedder, as_query=False)
    if params.rebuild and not problem:  # No vector is dropped unless the model can make it again.
        vectors.clear()
    embedded_before = vectors.embedded
    for source in CORPORA:
        try:
            vectors.fill(source, collect_texts(request, source), embedder, request.job)
        except LayerFailed as error:
            problem = problem or error.args[0]
            request.project.layer_errors.report("embeddings", problem)
    embedded = vectors.embedded - embedded_before
    done, left = _count_vectors(request, embedder)
    counts = f"{done:,} have a vector, {left:,} left"
    text = f"Embedded {format_count(embedded, 'text')} with {embedder.name}; {counts}. {problem}"
    return Embedded(model=embedder.name, embedded=embedded, left=left, problem=problem, text=text.strip())


def report_embeddings(request: Request, *, probe: bool) -> Layer:
    """Report the model, how many texts have a vector, and any problem. With `probe`, try the model first."""
    embedder = get_embedder(request.settings.embeddings)
    if not embedder:
        return Layer("embeddings", "off")
    vectors = request.project.vectors
    if probe:
        _probe_model(request, embedder, as_query=True)
    if request.mode.long_lived:  # A command would end before its model had loaded.
        deadline = time.monotonic() + _STATUS_WAIT_SECONDS
        for source in CORPORA:
            vectors.schedule_update(source, collect_texts(request, source), embedder)
        for background in vectors.task_groups.values():
            background.wait(deadline)
    is_busy, problem = vectors.busy, request.project.layer_errors.last_error("embeddings")
    done, left = _count_vectors(request, embedder)
    return Layer("embeddings", layer_state(problem, is_busy=is_busy), embedder.name, done, left, problem)


def _probe_model(request: Request, embedder: "Embedder", *, as_query: bool) -> str:
    """Embed one word, and return what went wrong, or an empty text. As a query, it is tried only once."""
    embedder.backoff.reset()
    try:
        embedder.embed(["ready"], request.job, is_query=as_query)
    except LayerFailed as error:
        request.project.layer_errors.report("embeddings", error.args[0])
        return str(error.args[0])
    request.project.layer_errors.clear("embeddings")
    return ""


def _count_vectors(request: Request, embedder: "Embedder") -> tuple[int, int]:
    """Return how many texts have a vector, and how many have none yet."""
    counts = [request.project.vectors.count(source, collect_texts(request, source), embedder) for source in CORPORA]
    return sum(done for done, _ in counts), sum(left for _, left in counts)
