"""The benchmark's task in instructor. Takes the server's URL and a number of cases."""

import sys

import instructor
from openai import OpenAI
from pydantic import BaseModel


class Person(BaseModel):
    name: str
    age: int


client = instructor.from_openai(OpenAI(base_url=sys.argv[1], api_key="none"), mode=instructor.Mode.MD_JSON)
for number in range(int(sys.argv[2])):
    messages = [{"role": "user", "content": f"Extract the data from this text.\n\nAiko is 34. ({number})"}]
    person = client.chat.completions.create(model="m", response_model=Person, messages=messages)
print(person.model_dump_json())
