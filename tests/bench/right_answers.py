"""Counts right answers from reask and DSPy on the same model and cases. Start tests/model-servers first.

TASK is a folder with task.toml, cases.jsonl to learn from, and test.jsonl, which gives only the final figure.
It needs `pip install dspy scikit-learn`. A finished row is kept in WORK and is not measured again.
"""

import argparse
import json
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from dspy_peer import Json, Peer

OPTIMISER = "BootstrapFewShotWithRandomSearch"


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reask")
    parser.add_argument("task", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--url", default="http://127.0.0.1:11535/v1")
    parser.add_argument("--jobs", type=int, default=1, help="calls at once, if the server has that many slots")
    parser.add_argument("--test-cases", type=int, default=50)
    parser.add_argument("--choosing", type=int, default=50, help="the cases on which DSPy's optimiser chooses")
    parser.add_argument("--budget", type=int, help="improve's calls; by default half of the optimiser's")
    parser.add_argument("--skip", action="append", default=[], help="a row to leave out")
    return parser.parse_args()


def read_lines(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_lines(path: Path, lines: list[Json]) -> Path:
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


class Bench:
    def __init__(self, given: argparse.Namespace) -> None:
        self.given = given
        given.work.mkdir(parents=True, exist_ok=True)
        self.test = read_lines(given.task / "test.jsonl")[: given.test_cases]
        self.test_file = write_lines(given.work / "test.jsonl", self.test)
        self.peer = Peer(given.task, read_lines(given.task / "cases.jsonl"), given.url, given.choosing, given.jobs)
        self.model = ["--model", "openai:m", "--base-url", given.url, "--jobs", str(given.jobs)]

    def reask(self, *arguments: object) -> Json:
        command = [self.given.reask, *map(str, arguments), "--json", "--no-history"]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)

    def scores(self, name: str, task: Path, cases: Path, flags: list[str]) -> Json:
        out = self.given.work / f"{name}.runs.jsonl"
        counts = self.reask("eval", task, "--cases", cases, "--out", out, *flags)["variants"][0]
        valid = counts["cases"] - counts["failed"]
        return {"valid": valid, "right": counts["correct"], "f1": counts["f1"], "test_calls": counts["calls"]}

    def dspy_row(self, name: str) -> Json:
        """reask scores these replies too, so that both sides have one judge."""
        start = len(self.peer.counter.calls)
        program = self.peer.arms()[name]()
        compiled = len(self.peer.counter.calls)
        with ThreadPoolExecutor(self.given.jobs) as pool:
            replies = list(pool.map(lambda case: case | {"reply": self.peer.reply(program, case)}, self.test))
        cases = write_lines(self.given.work / f"{name}.replies.jsonl", replies)
        scores = self.scores(name, self.given.task, cases, ["--model", "logged"])
        return scores | {"search_calls": compiled - start, "test_calls": len(self.peer.counter.calls) - compiled}

    def examples_row(self, count: int) -> Json:
        flags = [*self.model, "--examples", str(count)]
        return self.scores(f"examples-{count}", self.given.task, self.test_file, flags) | {"search_calls": 0}

    def improve_row(self, budget: int) -> Json:
        out = self.given.work / "improved"
        found = self.reask("improve", self.given.task, "--out", out, "--budget-calls", budget, *self.model)
        task = out if found["improved"] else self.given.task
        scores = self.scores("improve", task, self.test_file, self.model)
        return scores | {"search_calls": found["calls"], "found": found}

    def row(self, name: str, measure: Callable[[], Json]) -> Json:
        if name in self.given.skip:
            return {}
        kept = self.given.work / f"{name}.json"
        if not kept.exists():
            kept.write_text(json.dumps(measure()))
        row = json.loads(kept.read_text())
        cells = [name, row["search_calls"], row["test_calls"], row["valid"], row["right"], f"{row['f1']:.2f}"]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
        return row


def main() -> None:
    bench = Bench(options())
    print("| Arm | Calls to search | Calls to answer | Valid | Right | F1 |")
    rows = {name: bench.row(name, lambda name=name: bench.dspy_row(name)) for name in bench.peer.arms()}
    bench.row("reask", lambda: bench.examples_row(0))
    bench.row("reask-nearest", lambda: bench.examples_row(8))
    bench.row("reask-improve", lambda: bench.improve_row(bench.given.budget or rows[OPTIMISER]["search_calls"] // 2))


if __name__ == "__main__":
    main()
