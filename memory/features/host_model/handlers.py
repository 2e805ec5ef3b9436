"""`host/prompts` and `host/completion`. The host only carries text to its model and back."""

import os

from postil.memory.features.host_model import expansion, reflection
from postil.memory.request import Request
from postil.protocol.errors import LayerFailed, NotFound
from postil.protocol.methods.host_model import Completion, PromptQuery, Prompts
from postil.protocol.secrets import redact
from postil.protocol.text import one_line


def list_prompts(request: Request, params: PromptQuery) -> Prompts:
    pending_prompts, found = request.project.pending_prompts, []
    if params.query is not None:
        if prompt := expansion.expansion_prompt(request, _new_id(), params.query):
            pending_prompts.asked.put(prompt.id, ("expansion", params.query))
            found.append(prompt)
        return Prompts(found)
    for id, is_own in (pending_prompts.left_tasks.pop(request.caller.session or "") or {}).items():
        task, history = request.notebook.task(id), params.history if is_own else []
        if request.settings.host_model.reflection and (
            prompt := reflection.reflection_prompt(request, _new_id(), task, history)
        ):
            pending_prompts.asked.put(prompt.id, ("reflection", id))
            found.append(prompt)
    return Prompts(found)


def take_completion(request: Request, params: Completion) -> None:
    pending_prompts = request.project.pending_prompts
    if not (asked := pending_prompts.asked.pop(params.id)):
        raise NotFound("No such prompt is waiting for a reply. Take its id from host/prompts.")
    layer, subject = asked
    try:
        if params.problem:
            raise LayerFailed(f"The host's model failed: {one_line(redact(params.problem[:2000]), 200)}")
        if layer == "expansion":
            expansion.take_variants(request, subject, params.text)
        else:
            reflection.take_drafts(request, request.notebook.task(subject), params.text)
    except LayerFailed as failure:
        request.project.layer_errors.report(layer, failure.args[0])
        if layer == "expansion" and params.problem:
            pending_prompts.expansion_backoff.record_failure()
    else:
        request.project.layer_errors.clear(layer)


def _new_id() -> str:
    return os.urandom(8).hex()
