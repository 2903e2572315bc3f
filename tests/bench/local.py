"""Measures the built-in model beside llama.cpp on the same weights. Start tests/model-servers first.

python3 tests/bench/local.py REASK MODEL_FOLDER LLAMA_URL
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ORDERS = Path(__file__).resolve().parent / "orders"
SHORT, LONG = 20, 140
STORY = 'prompt = "Write a very long story about a lighthouse."\nschema = "any.json"\nschema_style = "none"\n'


def reask(*arguments: object) -> dict[str, Any]:
    command = [sys.argv[1], *map(str, arguments), "--json", "--no-history", "--temperature", "0", "--max-attempts", "1"]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def tokens_per_second(story: Path, model: list[str]) -> float:
    """The difference between a long and a short reply leaves out loading and reading the prompt."""
    runs = [reask("run", story, "--input", "", "--max-tokens", limit, *model) for limit in (SHORT, LONG)]
    short, long = (run["attempts"][0] for run in runs)
    return (long["usage"]["output"] - short["usage"]["output"]) * 1000 / (long["ms"] - short["ms"])


def main() -> None:
    models = {
        "local": ["--model", f"local:{sys.argv[2]}"],
        "llama.cpp": ["--model", "openai:m", "--base-url", sys.argv[3]],
    }
    with tempfile.TemporaryDirectory() as folder:
        story = Path(folder, "task.toml")
        story.write_text(STORY)
        Path(folder, "any.json").write_text("{}")
        for name, model in models.items():
            counts = reask("eval", ORDERS, "--cases", ORDERS / "tuning.jsonl", "--jobs", 1, *model)["variants"][0]
            reask("run", story, "--input", "", "--max-tokens", 1, *model)
            speed = statistics.median(tokens_per_second(story, model) for _ in range(3))
            valid = counts["cases"] - counts["failed"]
            print(f"{name}: {speed:.1f} tokens/s; of {counts['cases']}, {valid} valid and {counts['correct']} right")


if __name__ == "__main__":
    main()
