"""Apps that know nothing of reask. Each asks for a person, and retries in its own way. Prints what each got."""

import json
from collections.abc import AsyncIterable, Callable
from functools import partial
from typing import Any

import instructor
from anthropic import Anthropic
from openai import OpenAI
from pydantic import BaseModel, ValidationError
from pydantic_ai import Agent

Messages = list[dict[str, Any]]


class Person(BaseModel):
    name: str
    age: int


SCHEMA = Person.model_json_schema() | {"additionalProperties": False}
openai, anthropic = OpenAI(max_retries=0), Anthropic(max_retries=0)


def user(text: str) -> dict[str, str]:
    return {"role": "user", "content": text}


def with_instructor(client: instructor.Instructor, prompt: str) -> Person:
    return client.create(model="m", max_tokens=99, response_model=Person, max_retries=2, messages=[user(prompt)])


def with_instructor_streamed(prompt: str) -> Person:
    client = instructor.from_openai(openai)
    *_, last = client.create_partial(model="m", response_model=Person, messages=[user(prompt)])
    return last


def with_pydantic_ai(model: str, stream: bool, prompt: str) -> Person:
    async def listen(_: object, events: AsyncIterable[object]) -> None:
        async for _ in events:
            pass

    agent = Agent(model, output_type=Person)
    return agent.run_sync(prompt, event_stream_handler=listen if stream else None).output


def with_own_loop(ask: Callable[[Messages, bool], str], stream: bool, prompt: str) -> Person:
    reply = ask([user(prompt)], stream)
    try:
        return Person.model_validate_json(reply)
    except ValidationError as error:
        turns = [user(prompt), {"role": "assistant", "content": reply}, user(f"Try again: {error}")]
        return Person.model_validate_json(ask(turns, stream))


def ask_chat(messages: Messages, stream: bool) -> str:
    form = {"type": "json_schema", "json_schema": {"name": "Person", "schema": SCHEMA}}
    reply = openai.chat.completions.create(model="m", messages=messages, response_format=form, stream=stream)
    if stream:
        return "".join(chunk.choices[0].delta.content or "" for chunk in reply)
    return reply.choices[0].message.content


def ask_responses(messages: Messages, stream: bool) -> str:
    text = {"format": {"type": "json_schema", "name": "Person", "schema": SCHEMA}}
    reply = openai.responses.create(model="m", input=messages, text=text, stream=stream)
    if stream:
        return "".join(event.delta for event in reply if event.type == "response.output_text.delta")
    return reply.output_text


def ask_anthropic(messages: Messages, stream: bool) -> str:
    config = {"format": {"type": "json_schema", "schema": SCHEMA}}
    request = {"model": "m", "max_tokens": 99, "messages": messages, "output_config": config}
    if stream:
        with anthropic.messages.stream(**request) as reply:
            return "".join(reply.text_stream)
    return anthropic.messages.create(**request).content[0].text


apps = {
    "instructor tools": partial(with_instructor, instructor.from_openai(openai)),
    "instructor markdown": partial(with_instructor, instructor.from_openai(openai, mode=instructor.Mode.MD_JSON)),
    "instructor anthropic": partial(with_instructor, instructor.from_anthropic(anthropic)),
    # instructor never retries a stream.
    "instructor streamed, right at once": with_instructor_streamed,
}
for stream in (False, True):
    for provider in ("openai-chat", "openai-responses", "anthropic"):
        apps[f"pydantic-ai {provider} {stream=}"] = partial(with_pydantic_ai, f"{provider}:m", stream)
    for ask in (ask_chat, ask_responses, ask_anthropic):
        apps[f"{ask.__name__} {stream=}"] = partial(with_own_loop, ask, stream)
print(json.dumps({name: app(name).model_dump() for name, app in apps.items()}))
