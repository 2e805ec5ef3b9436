"""`embeddings/fill`, and the state of the vectors. Only a call to them loads the rest of this package."""

import time
from typing import TYPE_CHECKING

from postil.memory.embeddings.active import embedder_for
from postil.memory.embeddings.texts import SOURCES
from postil.memory.features.indexing.backfill import backfill_for_search
from postil.memory.features.semantic import texts_of
from postil.memory.request import Request
from postil.memory.workspace.roots import is_too_wide
from postil.protocol.errors import BadSettings, LayerFailed
from postil.protocol.methods.layers import Embed, Embedded, Layer, state_of
from postil.protocol.text import counted

if TYPE_CHECKING:
    from postil.memory.embeddings.embedder import Embedder

_COUNTING_SECONDS = 0.5


def fill_embeddings(request: Request, params: Embed) -> Embedded:
    if not (embedder := embedder_for(request.settings.embeddings)):
        raise BadSettings(f"Embeddings are off. Set embeddings.provider in {request.home.settings_file}.")
    if not is_too_wide(request.root):
        backfill_for_search(request)
    vectors = request.project.vectors
    problem = _probe(request, embedder, is_patient=True)
    if params.rebuild and not problem:  # No vector is dropped unless the model can make it again.
        vectors.clear()
    before = vectors.embedded
    for source in SOURCES:
        try:
            vectors.fill(source, texts_of(request, source), embedder, request.job)
        except LayerFailed as failure:
            problem = problem or failure.args[0]
            request.project.layer_errors.report("embeddings", problem)
    embedded, (done, left) = vectors.embedded - before, _counts(request, embedder)
    text = (
        f"Embedded {counted(embedded, 'text')} with {embedder.name}; {done:,} have a vector, {left:,} left. {problem}"
    )
    return Embedded(model=embedder.name, embedded=embedded, left=left, problem=problem, text=text.strip())


def embeddings_state(request: Request, *, probe: bool) -> Layer:
    if not (embedder := embedder_for(request.settings.embeddings)):
        return Layer("embeddings", "off")
    vectors = request.project.vectors
    if probe:
        _probe(request, embedder, is_patient=False)
    if request.mode.long_lived:  # A command would end before its model had loaded.
        deadline = time.monotonic() + _COUNTING_SECONDS
        for source in SOURCES:
            vectors.follow(source, texts_of(request, source), embedder)
        for background in vectors.background.values():
            background.wait(deadline)
    is_busy, problem = vectors.busy, request.project.layer_errors.of("embeddings")
    return Layer("embeddings", state_of(problem, is_busy=is_busy), embedder.name, *_counts(request, embedder), problem)


def _probe(request: Request, embedder: "Embedder", *, is_patient: bool) -> str:
    """What is wrong with the model, if anything."""
    embedder.backoff.reset()
    try:
        embedder.embed(["ready"], request.job, is_query=not is_patient)
    except LayerFailed as failure:
        request.project.layer_errors.report("embeddings", failure.args[0])
        return str(failure.args[0])
    request.project.layer_errors.clear("embeddings")
    return ""


def _counts(request: Request, embedder: "Embedder") -> tuple[int, int]:
    counts = [request.project.vectors.count(source, texts_of(request, source), embedder) for source in SOURCES]
    return sum(done for done, _ in counts), sum(left for _, left in counts)
