"""The `host/prompts` and `host/completion` operations. The host only carries text to its model and back."""

import os

from postil.memory.features.host_model import expansion, reflection
from postil.memory.request import Request
from postil.protocol.errors import LayerFailed, NotFound
from postil.protocol.methods.host_model import Completion, Prompt, PromptQuery, Prompts
from postil.protocol.secrets import redact
from postil.protocol.text import one_line


def list_prompts(request: Request, params: PromptQuery) -> Prompts:
    """Return what the host should ask its model: to reword the query, or with none, to reflect on tasks just left."""
    if params.query is not None:
        return Prompts(_issue_expansion_prompts(request, params.query))
    return Prompts(_issue_reflection_prompts(request, params))


def take_completion(request: Request, params: Completion) -> None:
    """Use the model's reply to a prompt. A failure or a malformed reply is shown in the status, and is no error."""
    pending_prompts = request.project.pending_prompts
    asked = pending_prompts.asked.pop(params.id)
    if not asked:
        raise NotFound("No such prompt is waiting for a reply. Take its id from host/prompts.")
    layer, subject = asked
    try:
        if params.problem:
            raise LayerFailed(f"The agent's model failed: {one_line(redact(params.problem[:2000]), 200)}")
        if layer == "expansion":
            expansion.save_variants(request, subject, params.text)
        else:
            reflection.save_drafts(request, request.notebook.task(subject), params.text)
    except LayerFailed as error:
        request.project.layer_errors.report(layer, error.args[0])
        if layer == "expansion" and params.problem:
            pending_prompts.expansion_backoff.record_failure()
    else:
        request.project.layer_errors.clear(layer)


def _issue_expansion_prompts(request: Request, query: str) -> list[Prompt]:
    prompt = expansion.build_expansion_prompt(request, _generate_prompt_id(), query)
    if not prompt:
        return []
    request.project.pending_prompts.asked.put(prompt.id, ("expansion", query))
    return [prompt]


def _issue_reflection_prompts(request: Request, params: PromptQuery) -> list[Prompt]:
    """Issue a prompt for each task that the session has left. Only a task that it worked on gets its history."""
    pending_prompts = request.project.pending_prompts
    left_tasks = pending_prompts.left_tasks.pop(request.caller.session or "") or {}
    prompts = []
    for task_id, was_bound in left_tasks.items():
        task = request.notebook.task(task_id)
        if not request.settings.host_model.reflection:
            continue
        history = params.history if was_bound else []
        if prompt := reflection.build_reflection_prompt(request, _generate_prompt_id(), task, history):
            pending_prompts.asked.put(prompt.id, ("reflection", task_id))
            prompts.append(prompt)
    return prompts


def _generate_prompt_id() -> str:
    return os.urandom(8).hex()
