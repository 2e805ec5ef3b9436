"""The four model APIs that the clients speak. Each function streams one answer, which is a text or a list of calls."""

import itertools
import json
from typing import NamedTuple

_ids = itertools.count(1)


class Call(NamedTuple):
    tool: str
    arguments: dict | str
    """A text is the input of a free-form tool, such as Codex's `exec`."""
    namespace: str | None = None


def anthropic_messages(answer, tokens):
    usage = {"input_tokens": tokens, "output_tokens": 1}
    message = {"id": f"msg_{next(_ids)}", "type": "message", "role": "assistant", "model": "scripted"}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    is_text = isinstance(answer, str)
    for index, part in enumerate([answer] if is_text else answer):
        if is_text:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": part}
        else:
            block = {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": part.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(part.arguments)}
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "end_turn" if is_text else "tool_use"}, "usage": usage}
    yield {"type": "message_stop"}


def openai_responses(answer, tokens):
    response = {"id": f"resp_{next(_ids)}"}
    yield {"type": "response.created", "response": response}
    if isinstance(answer, str):
        items = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer}]}]
    else:
        items = map(_build_call_item, answer)
    for item in items:
        yield {"type": "response.output_item.done", "item": item}
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def _build_call_item(call):
    item = {"call_id": f"call_{next(_ids)}", "name": call.tool}
    if call.namespace:
        item["namespace"] = call.namespace
    if isinstance(call.arguments, str):
        return {"type": "custom_tool_call", **item, "input": call.arguments}
    return {"type": "function_call", **item, "arguments": json.dumps(call.arguments)}


def chat_completions(answer, tokens):
    chunk = {"id": f"chat_{next(_ids)}", "object": "chat.completion.chunk", "model": "scripted"}
    if isinstance(answer, str):
        delta, reason = {"content": answer}, "stop"
    else:
        delta, reason = {"tool_calls": []}, "tool_calls"
        for index, call in enumerate(answer):
            function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
            call_id = f"call_{next(_ids)}"
            delta["tool_calls"].append({"index": index, "id": call_id, "type": "function", "function": function})
    yield {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    usage = {"prompt_tokens": tokens, "completion_tokens": 1}
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage}
    yield "[DONE]"


def gemini_content(answer, tokens):
    if isinstance(answer, str):
        parts = [{"text": answer}]
    else:
        parts = [{"functionCall": {"name": call.tool, "args": call.arguments}} for call in answer]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    yield {"candidates": [candidate], "usageMetadata": {"promptTokenCount": tokens, "totalTokenCount": tokens + 1}}


STREAMS = {
    "/messages": anthropic_messages,
    "/responses": openai_responses,
    "/completions": chat_completions,
    ":streamGenerateContent": gemini_content,
}
"""Each API's function, by the end of its path."""
