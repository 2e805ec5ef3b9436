"""`host/prompts` and `host/completion`. The host only carries text to its model and back."""

import os
import time

from postil.memory.features.host_model import expansion, reflection
from postil.memory.request import Call
from postil.protocol.errors import LayerFailed, NotFound
from postil.protocol.methods.host_model import Completion, PromptQuery, Prompts
from postil.protocol.secrets import redact
from postil.protocol.text import one_line


def prompts(call: Call, params: PromptQuery) -> Prompts:
    errands, found = call.project.errands, []
    if params.query is not None:
        if prompt := expansion.expansion_prompt(call, _new_id(), params.query):
            errands.asked.put(prompt.id, ("expansion", params.query))
            found.append(prompt)
        return Prompts(found)
    for id, is_own in (errands.left_tasks.take(call.caller.session or "") or {}).items():
        task, history = call.project.notebook.task(id), params.history if is_own else []
        if call.settings.host_model.reflection and (
            prompt := reflection.reflection_prompt(call, _new_id(), task, history)
        ):
            errands.asked.put(prompt.id, ("reflection", id))
            found.append(prompt)
    return Prompts(found)


def completion(call: Call, params: Completion) -> None:
    errands = call.project.errands
    if not (asked := errands.asked.take(params.id)):
        raise NotFound("No such prompt is waiting for a reply. Take its id from host/prompts.")
    layer, subject = asked
    try:
        if params.problem:
            raise LayerFailed(f"The host's model failed: {one_line(redact(params.problem[:2000]), 200)}")
        if layer == "expansion":
            expansion.take_variants(call, subject, params.text)
        else:
            reflection.take_drafts(call, call.project.notebook.task(subject), params.text)
    except LayerFailed as failure:
        call.project.troubles.report(layer, failure.args[0])
        if layer == "expansion" and params.problem:
            errands.expansion_rests_until = time.monotonic() + expansion.REST_SECONDS
    else:
        call.project.troubles.clear(layer)


def _new_id() -> str:
    return os.urandom(8).hex()
