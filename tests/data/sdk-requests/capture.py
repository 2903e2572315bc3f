"""Prints the requests that real SDKs send, one JSON line each, for `bodies.jsonl`.

Name the SDKs to run: `python capture.py openai anthropic instructor pydantic_ai genai ollama`.
They call a server that this script starts on loopback. It gives one reply that fails the app's
check, so that a library that retries sends its retry too, and refuses every other call.
"""

import base64
import json
import sys
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

from pydantic import BaseModel

Call = Callable[[], object]

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
)
PDF = b"%PDF-1.4\n\xff\xfe\xfb\xff\n%%EOF\n"
PNG_URL = "data:image/png;base64," + base64.b64encode(PNG).decode()
SYSTEM = "Extract {{ the person }}.\n"
TEXT = "佐藤 is 31."
USER: Any = {"role": "user", "content": TEXT}
CHAT: Any = [{"role": "system", "content": SYSTEM}, USER]
KEY = "not-a-key"
seen: list[dict[str, Any]] = []


class Person(BaseModel):
    name: str
    age: int | None = None


def bad_reply(path: str, body: dict[str, Any]) -> dict[str, Any] | None:
    """A call of the last tool with a wrong value."""
    if not body.get("tools") or body.get("stream"):
        return None
    tool = body["tools"][-1]
    reply = {"id": "r", "model": "m"}
    if path.endswith("/chat/completions"):
        function = {"name": tool["function"]["name"], "arguments": '{"name": 1}'}
        calls = [{"id": "c1", "type": "function", "function": function}]
        message = {"role": "assistant", "content": None, "tool_calls": calls}
        choice = {"index": 0, "finish_reason": "tool_calls", "message": message}
        return reply | {"object": "chat.completion", "created": 1, "choices": [choice]}
    if "/messages" in path:
        block = {"type": "tool_use", "id": "c1", "name": tool["name"], "input": {"name": 1}}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"type": "message", "role": "assistant", "stop_reason": "tool_use"}
        return reply | message | {"content": [block], "usage": usage}
    if path.endswith("/responses"):
        item = {"type": "function_call", "id": "f1", "call_id": "c1", "name": tool["name"]}
        output = [item | {"arguments": '{"name": 1}'}]
        return reply | {"object": "response", "created_at": 1, "output": output}
    return None


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        reply = None if seen else bad_reply(self.path, body)
        seen.append({"path": self.path, "body": body})
        data = json.dumps(reply or {"error": {"message": "enough"}}).encode()
        self.send_response(200 if reply else 400)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: object) -> None:
        pass


def openai_calls(url: str) -> Iterator[Call]:
    import openai

    client = openai.OpenAI(base_url=f"{url}/v1", api_key=KEY)
    chat, responses = client.chat.completions, client.responses
    image = {"type": "image_url", "image_url": {"url": PNG_URL, "detail": "low"}}
    parts: Any = [{"role": "user", "content": [{"type": "text", "text": TEXT}, image]}]
    yield lambda: chat.parse(model="m", messages=CHAT, response_format=Person, seed=7, stop="END")
    yield lambda: chat.parse(
        model="m",
        messages=parts,
        tools=[openai.pydantic_function_tool(Person)],
        max_completion_tokens=99,
        reasoning_effort="xhigh",
    )
    yield lambda: responses.parse(model="m", instructions=SYSTEM, input=TEXT, text_format=Person)
    azure = openai.AzureOpenAI(azure_endpoint=url, api_key=KEY, api_version="2024-10-21")
    yield lambda: azure.chat.completions.parse(model="m", messages=CHAT, response_format=Person)


def anthropic_calls(url: str) -> Iterator[Call]:
    import anthropic

    messages = anthropic.Anthropic(base_url=url, api_key=KEY).messages
    system: Any = [
        {"type": "text", "text": SYSTEM, "cache_control": {"type": "ephemeral"}},
        {"type": "text", "text": "Be brief."},
    ]
    yield lambda: messages.parse(model="claude-x", max_tokens=99, system=system, messages=[USER], output_format=Person)


def instructor_calls(url: str) -> Iterator[Call]:
    import anthropic
    import instructor
    import openai
    from instructor import Mode

    def ask(client: instructor.Instructor, **more: object) -> Call:
        messages = [dict(message) for message in CHAT]
        return lambda: client.create(model="m", messages=messages, response_model=Person, max_retries=1, **more)

    for mode in [Mode.TOOLS, Mode.JSON, Mode.MD_JSON, Mode.JSON_SCHEMA, Mode.RESPONSES_TOOLS]:
        yield ask(instructor.from_openai(openai.OpenAI(base_url=f"{url}/v1", api_key=KEY), mode))
    for mode in [Mode.ANTHROPIC_TOOLS, Mode.ANTHROPIC_JSON]:
        client = anthropic.Anthropic(base_url=url, api_key=KEY)
        yield ask(instructor.from_anthropic(client, mode), max_tokens=99)


def pydantic_ai_calls(url: str) -> Iterator[Call]:
    from pydantic_ai import Agent, BinaryContent, NativeOutput, PromptedOutput
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.anthropic import AnthropicProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    def look_up(name: str) -> str:
        return name

    def ask(model: object, output: object, prompt: object = TEXT, tools: object = ()) -> Call:
        agent = Agent(model, output_type=output, instructions=SYSTEM, tools=tools)
        return lambda: agent.run_sync(prompt)

    provider = OpenAIProvider(base_url=f"{url}/v1", api_key=KEY)
    chat = OpenAIChatModel("gpt-4o", provider=provider)
    responses = OpenAIResponsesModel("gpt-4o", provider=provider)
    claude = AnthropicModel("claude-x", provider=AnthropicProvider(base_url=url, api_key=KEY))
    files = [BinaryContent(PNG, media_type="image/png")]
    files.append(BinaryContent(PDF, media_type="application/pdf"))
    for model in [chat, responses, claude]:
        yield ask(model, Person, tools=[look_up])
        yield ask(model, PromptedOutput(Person), [TEXT, *files])
    yield ask(responses, NativeOutput(Person))


def genai_calls(url: str) -> Iterator[Call]:
    from google import genai
    from google.genai import types

    client = genai.Client(api_key=KEY, http_options={"base_url": url})

    def ask(contents: object, **config: object) -> Call:
        typed = types.GenerateContentConfig(**config)
        return lambda: client.models.generate_content(model="m", contents=contents, config=typed)

    as_json = {"response_mime_type": "application/json", "system_instruction": SYSTEM}
    pdf = types.Part.from_bytes(data=PDF, mime_type="application/pdf")
    yield ask([pdf, TEXT], response_schema=Person, temperature=0, top_k=4, **as_json)
    schema = Person.model_json_schema()
    thinking = {"thinking_level": "low"}
    yield ask(TEXT, response_json_schema=schema, thinking_config=thinking, **as_json)
    tool = {"function_declarations": [{"name": "person", "parameters_json_schema": schema}]}
    yield ask(TEXT, tools=[tool], tool_config={"function_calling_config": {"mode": "ANY"}})


def ollama_calls(url: str) -> Iterator[Call]:
    import ollama

    client = ollama.Client(host=url)
    options = {"temperature": 0, "num_ctx": 8192, "num_predict": -1}
    schema = Person.model_json_schema()
    yield lambda: client.chat("m", CHAT, format=schema, options=options, think=False)
    yield lambda: client.chat("m", [USER | {"images": [PNG]}], format="json", keep_alive="5m")


def main() -> None:
    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for sdk in sys.argv[1:]:
        for call in globals()[f"{sdk}_calls"](f"http://127.0.0.1:{server.server_port}"):
            seen.clear()
            try:
                call()
            except Exception:
                if not seen:
                    raise
            for request in seen[:2]:
                line = {"sdk": sdk} | request
                print(json.dumps(line, ensure_ascii=False, separators=(",", ":")))


if __name__ == "__main__":
    main()
