"""Your Pydantic model as reask's validator.

python pydantic_validator.py schema | reask init my-task --schema -
reask run my-task --input "..." --validator "python pydantic_validator.py"
"""

import json
import sys

from pydantic import BaseModel, ValidationError, ValidationInfo, field_validator


# Import your own model in place of these two.
class Item(BaseModel):
    name: str
    quantity: int

    @field_validator("name")
    @classmethod
    def is_in_the_input(cls, name: str, info: ValidationInfo) -> str:
        if name not in info.context["input"]:
            raise ValueError("must be copied from the text")
        return name


class Order(BaseModel):
    items: list[Item]


if sys.argv[1:] == ["schema"]:
    print(json.dumps(Order.model_json_schema(), indent=2))
    sys.exit()

given = json.load(sys.stdin.buffer)
try:
    Order.model_validate_json(json.dumps(given["value"]), context={"input": given["input"]})
except ValidationError as error:
    print(json.dumps([{key: one[key] for key in ("loc", "msg", "type")} for one in error.errors()]))
    sys.exit(1)
