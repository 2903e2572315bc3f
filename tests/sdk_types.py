"""Checks request bodies against the official SDKs' types, with unknown keys forbidden.

Reads a JSON list of [provider, body] on stdin.
"""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import ollama
from anthropic.types import message_create_params as messages
from google.genai import types as genai
from openai.types.chat import completion_create_params as chat
from openai.types.responses import response_create_params as responses
from pydantic import TypeAdapter, ValidationError

Body = dict[str, Any]

TYPED_DICTS: dict[str, tuple[type, type]] = {
    "openai": (chat.CompletionCreateParamsNonStreaming, chat.CompletionCreateParamsStreaming),
    "openai-responses": (responses.ResponseCreateParamsNonStreaming, responses.ResponseCreateParamsStreaming),
    "anthropic": (messages.MessageCreateParamsNonStreaming, messages.MessageCreateParamsStreaming),
}
GEMINI_FIELDS: dict[str, Any] = {
    "contents": list[genai.Content],
    "systemInstruction": genai.Content,
    "generationConfig": genai.GenerationConfig,
    "tools": list[genai.Tool],
    "toolConfig": genai.ToolConfig,
}


def consume(value: object) -> None:
    """pydantic checks an Iterable field only as it is read."""
    children: Iterable[object] = ()
    if isinstance(value, dict):
        children = value.values()
    elif isinstance(value, list | Iterator):
        children = value
    for child in children:
        consume(child)


def with_wrapped_images(message: Body) -> Body:
    """Ollama's client wraps each image before it validates a message."""
    if "images" not in message:
        return message
    return {**message, "images": [ollama.Image(value=image) for image in message["images"]]}


def check(provider: str, body: Body) -> None:
    if provider == "gemini":
        for key, value in body.items():
            TypeAdapter(GEMINI_FIELDS[key]).validate_json(json.dumps(value))
    elif provider == "ollama":
        # The server takes these two, and the SDK has no field for them. The live tests cover them.
        known = {key: value for key, value in body.items() if key not in ("truncate", "shift", "tools")}
        known["messages"] = [with_wrapped_images(message) for message in body["messages"]]
        ollama._types.ChatRequest.model_validate(known, extra="forbid")
        ollama.Options.model_validate(body.get("options", {}), extra="forbid")
        for wrapped, message in zip(known["messages"], body["messages"], strict=True):
            written = ollama.Message.model_validate(wrapped, extra="forbid").model_dump()
            if written["images"] != message.get("images"):
                sys.exit("Ollama's SDK writes images in another form")
        for tool in body.get("tools", []):
            ollama.Tool.model_validate(tool)
    else:
        adapter = TypeAdapter(TYPED_DICTS[provider][bool(body.get("stream"))])
        consume(adapter.validate_python(body, extra="forbid"))


def main() -> None:
    requests: list[tuple[str, Body]] = json.load(sys.stdin)
    for provider, body in requests:
        check(provider, body)
        try:
            check(provider, {**body, "misspelt": 1})
        except (ValidationError, KeyError):
            continue
        sys.exit(f"the check for {provider} lets an unknown key pass")
    print(f"{len(requests)} requests match")


if __name__ == "__main__":
    main()
