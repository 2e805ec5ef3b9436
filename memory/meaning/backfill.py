"""`embed`, and the state of the vectors. Only a call to them loads the rest of this package."""

import time

from postil.memory.call import Call
from postil.memory.meaning.texts import SOURCES, texts_of
from postil.protocol.errors import BadSettings, LayerFailed
from postil.protocol.methods.layers import Embed, Embedded, Layer, state_of
from postil.protocol.text import counted

_COUNTING_SECONDS = 0.5


def embed(call: Call, params: Embed) -> Embedded:
    if call.settings.embeddings.provider == "off":
        raise BadSettings(f"Embeddings are off. Set embeddings.provider in {call.project.indexer.home.settings_file}.")
    from postil.memory.meaning.embedder import embedder_for

    embedder, vectors = embedder_for(call.settings.embeddings), call.project.vectors
    problem = _probe(call)
    if params.rebuild and not problem:  # No vector is dropped unless the model can make it again.
        vectors.clear()
    before = vectors.embedded
    for source in SOURCES:
        try:
            vectors.fill(source, texts_of(call, source), embedder, call.job)
        except LayerFailed as failure:
            problem = problem or failure.args[0]
            call.project.troubles.report("embeddings", problem)
    embedded, (done, left) = vectors.embedded - before, _counts(call)
    text = (
        f"Embedded {counted(embedded, 'text')} with {embedder.name}; {done:,} have a vector, {left:,} left. {problem}"
    )
    return Embedded(model=embedder.name, embedded=embedded, left=left, problem=problem, text=text.strip())


def embeddings_state(call: Call, *, probe: bool) -> Layer:
    if call.settings.embeddings.provider == "off":
        return Layer("embeddings", "off")
    from postil.memory.meaning.closeness import follow_all
    from postil.memory.meaning.embedder import embedder_for

    if probe:
        _probe(call)
    follow_all(call)
    deadline = time.monotonic() + _COUNTING_SECONDS
    for background in call.project.vectors.background.values():
        background.settle(deadline)
    problem = call.project.troubles.of("embeddings")
    state = state_of(problem, is_busy=call.project.vectors.busy)
    return Layer("embeddings", state, embedder_for(call.settings.embeddings).name, *_counts(call), problem)


def _probe(call: Call) -> str:
    """What is wrong with the model, if anything."""
    from postil.memory.meaning.embedder import embedder_for

    embedder = embedder_for(call.settings.embeddings)
    embedder.wake()
    try:
        embedder.embed(["ready"], call.job, is_query=True)
    except LayerFailed as failure:
        call.project.troubles.report("embeddings", failure.args[0])
        return str(failure.args[0])
    call.project.troubles.clear("embeddings")
    return ""


def _counts(call: Call) -> tuple[int, int]:
    tables = list(call.project.vectors.tables.values())
    return sum(len(table.rows) for table in tables), sum(table.left for table in tables)
