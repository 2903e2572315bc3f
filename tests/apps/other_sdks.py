"""Google's and Ollama's SDKs, streamed and not, at the addresses in their variables. Prints each reply."""

import ollama
from google import genai

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}

google = genai.Client()
config = {"response_mime_type": "application/json", "response_json_schema": SCHEMA}
print(google.models.generate_content(model="m", contents="One.", config=config).text)
pieces = google.models.generate_content_stream(model="m", contents="Two.", config=config)
print("".join(piece.text or "" for piece in pieces))

print(ollama.chat("m", [{"role": "user", "content": "Three."}], format=SCHEMA).message.content)
pieces = ollama.chat("m", [{"role": "user", "content": "Four."}], format=SCHEMA, stream=True)
print("".join(piece.message.content or "" for piece in pieces))
