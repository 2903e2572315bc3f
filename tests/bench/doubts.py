"""Counts the wrong fields that each doubt catches, and the right ones that it flags.

reask eval TASK --examples 8 --logprobs --out RUNS.jsonl
python3 tests/bench/doubts.py RUNS.jsonl...
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

KINDS = ["not_in_input", "unlikely", "either"]


def fields(value: object, path: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from fields(part, f"{path}/{key}")
    elif value is not None:
        yield path, value


def at_any_index(path: str) -> str:
    return re.sub(r"/\d+", "/*", path)


def count(records: Path) -> Counter[tuple[str, str]]:
    """A field of a valid value is right if the label has it, at any place in a list."""
    counts: Counter[tuple[str, str]] = Counter()
    for run in map(json.loads, records.read_text().splitlines()):
        if run["outcome"] != "valid":
            continue
        labelled = {(at_any_index(path), value) for path, value in fields(run["expect"])}
        doubts = run["attempts"][-1].get("doubts", [])
        for path, value in fields(run["value"]):
            grade = "right" if (at_any_index(path), value) in labelled else "wrong"
            kinds = {doubt["kind"] for doubt in doubts if doubt["path"] == path}
            counts.update((grade, kind) for kind in ["all", *kinds, *(["either"] if kinds else [])])
    return counts


def main() -> None:
    print("| Task | Wrong, right |", " | ".join(KINDS), "|")
    for records in map(Path, sys.argv[1:]):
        counts = count(records)
        cells = [f"{counts['wrong', kind]}, {counts['right', kind]}" for kind in ["all", *KINDS]]
        print(f"| {records.stem} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
