"""An instructor app that rejects every reply, so that any model makes it retry. Takes the model's name."""

import sys

import instructor
from instructor.core import InstructorRetryException
from openai import OpenAI
from pydantic import BaseModel, field_validator


class Answer(BaseModel):
    is_red: bool

    @field_validator("is_red")
    @classmethod
    def reject(cls, _: bool) -> bool:
        raise ValueError("look at the apple again")


client = instructor.from_openai(OpenAI(api_key="none", max_retries=0), mode=instructor.Mode.JSON_SCHEMA)
messages = [{"role": "user", "content": "The apple is red. Is it red?"}]
try:
    client.create(
        model=sys.argv[1], response_model=Answer, messages=messages, max_retries=2, max_tokens=60, temperature=0
    )
except InstructorRetryException as error:
    print(error.n_attempts)
