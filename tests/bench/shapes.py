"""Schemas and replies whose cost is apt to grow faster than their size."""

import json
import random
from pathlib import Path


def deep_tree(depth: int) -> tuple[object, object]:
    """An expression with one wrong leaf. No tag rules a branch out, and each leads back to the union."""
    operands = {"type": "array", "items": {"$ref": "#"}}
    groups = [["+", "-"], ["*", "/"], ["<", ">"]]
    branches = [{"type": "object", "properties": {"op": {"enum": ops}, "of": operands}} for ops in groups]
    value: object = "one"
    for _ in range(depth):
        value = {"op": "*", "of": [2, value]}
    return {"anyOf": [{"type": "number"}, *branches]}, value


def misnamed_keys(count: int) -> tuple[object, object]:
    properties = {f"colour_{n}": {"type": "string"} for n in range(count)}
    schema = {"properties": properties, "required": list(properties), "additionalProperties": False}
    return schema, {f"color_{n}": "red" for n in range(count)}


def wrong_items(count: int) -> tuple[object, object]:
    return {"items": {"type": "string"}}, [0] * count


def reversed_repair(count: int) -> tuple[object, object]:
    """A reply in which every item is wrong, and its repair in the opposite order."""
    items = [{"id": n, "title": f"Task {n}", "priority": "urgent"} for n in range(count)]
    return items, [{**item, "priority": "high"} for item in reversed(items)]


def labelled_cases(count: int, seed: int) -> str:
    """Inputs of 30 words from one page of the manual, so that each is near to very many others."""
    words = (Path(__file__).resolve().parents[2] / "docs/checks.md").read_text().split()
    chance = random.Random(seed)
    inputs = (chance.choices(words, k=30) for _ in range(count))
    # A label copies one of the words, so that each is a term to be judged for a hint.
    cases = ({"input": " ".join(text), "expect": {"name": text[0], "age": 34}} for text in inputs)
    return "".join(json.dumps(case) + "\n" for case in cases)
