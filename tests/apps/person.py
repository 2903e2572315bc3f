"""The `app.py` of the manual."""

import ollama
from pydantic import BaseModel


class Person(BaseModel):
    name: str
    age: int


messages = [{"role": "user", "content": "Aiko Tanaka is 34."}]
reply = ollama.chat("qwen3", messages, format=Person.model_json_schema())
print(Person.model_validate_json(reply.message.content or ""))
