"""Measures reask beside its peers, with history on, and prints a Markdown table. Linux only."""

import json
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import shapes
import tapping
import workbench

HERE = Path(__file__).resolve().parent
REASK = str(Path(sys.argv[1]).resolve())
ITEM = '{"id": 12345, "title": "見積書を確認する", "tags": ["a", "b",], "priority": "%s",},\n'
PROPERTIES = {"id": {"type": "integer"}, "title": {"type": "string"}, "priority": {"enum": ["low", "high"]}}
SCHEMA = {"type": "array", "items": {"type": "object", "properties": PROPERTIES, "required": list(PROPERTIES)}}
F4, F6 = b"\x1bOS", b"\x1b[17~"
DOWN, UP, PAGE_DOWN, F7, F8 = b"\x1b[B", b"\x1b[A", b"\x1b[6~", b"\x1b[18~", b"\x1b[19~"


def run(command: list[str], times: int = 1, exit_code: int = 0) -> tuple[float, float]:
    """The median seconds and peak MiB. GNU time forks the command, so this script's memory is not counted."""
    seconds, peaks = [], []
    for _ in range(times):
        started = time.perf_counter()
        ended = subprocess.run(["time", "-qo", "peak", "-f", "%M", *command], capture_output=True)
        seconds.append(time.perf_counter() - started)
        if ended.returncode != exit_code:
            sys.exit(f"{command} ended with {ended.returncode}: {ended.stderr[-500:].decode()}")
        peaks.append(int(Path("peak").read_text()) / 1024)
    return statistics.median(seconds), statistics.median(peaks)


def row(work: str, ours: str, other: str = "", ratio: str = "") -> None:
    print(f"| {work} | {ours} | {other} | {ratio} |", flush=True)


def growth(work: str, small: tuple[float, float], large: tuple[float, float]) -> None:
    shown = [f"{seconds * 1000:.0f} ms, {peak:.0f} MiB" for seconds, peak in (large, small)]
    ratios = f"{large[0] / small[0]:.1f}x the time, {large[1] / small[1]:.1f}x the memory"
    row(work, shown[0], f"a tenth: {shown[1]}", ratios)


def reply(items: int, wrong: int = 0) -> str:
    return "```json\n[\n" + (ITEM % "low") * (items - wrong) + (ITEM % "urgent") * wrong + "]\n```"


def calls(url: str) -> None:
    model = ["--model", "openai:m", "--base-url", url]

    def ours(cases: int, times: int, *flags: str) -> tuple[float, float]:
        Path("cases.jsonl").write_text("".join(f'{{"input": "Aiko is 34. ({n})"}}\n' for n in range(cases)))
        return run([REASK, "eval", "task", "--cases", "cases.jsonl", "--jobs", "1", *model, *flags], times)

    def theirs(cases: int, times: int) -> tuple[float, float]:
        return run([sys.executable, str(HERE / "instructor_peer.py"), url, str(cases)], times)

    start, peer_start = run([REASK, "run", "task", "--input", "Aiko is 34.", *model], 31)[0], theirs(1, 5)[0]
    peer = f"instructor {peer_start * 1000:.0f} ms"
    row("Start to first valid result", f"{start * 1000:.1f} ms", peer, f"{peer_start / start:.0f}x")
    each, peer_each = ours(1001, 3)[0] - ours(1, 3)[0], theirs(1001, 3)[0] - peer_start
    row("Each further case", f"{each:.2f} ms", f"instructor {peer_each:.2f} ms", f"{peer_each / each:.1f}x")
    row("Peak memory, 200 cases", f"{ours(200, 3)[1]:.0f} MiB", f"instructor {theirs(200, 1)[1]:.0f} MiB")
    row("Peak memory, 100,000 cases with `--out`", f"{ours(100_000, 1, '--out', 'out.jsonl')[1]:.0f} MiB")


def examples(url: str) -> None:
    """The time between two sizes of eval leaves out reading the examples, which is done once."""
    subprocess.run([REASK, "init", "shown"], check=True, capture_output=True)
    with open("shown/task.toml", "a") as task:
        task.write('\n[examples]\nfile = "pool.jsonl"\n')
    Path("shown/pool.jsonl").write_text(shapes.labelled_cases(10_000, seed=1))

    def seconds(cases: int, *shown: str) -> float:
        Path("cases.jsonl").write_text(shapes.labelled_cases(cases, seed=2))
        flags = ["--model", "openai:m", "--base-url", url, "--jobs", "1", *shown]
        return run([REASK, "eval", "shown", "--cases", "cases.jsonl", *flags], 3)[0]

    bare = seconds(1001, "--examples", "0") - seconds(1, "--examples", "0")
    for pick in ("nearest", "matching", "hinted"):
        start = seconds(1, "--pick", pick)
        ours = f"{seconds(1001, '--pick', pick) - start:.2f} ms, after {start * 1000:.0f} ms to start"
        row(f"Each further case, with 8 {pick} examples from 10,000", ours, f"with none: {bare:.2f} ms")


def tapped(url: str) -> None:
    for work, ours, direct in tapping.measure(REASK, url):
        row(work, ours, direct)


def checks() -> None:
    command = [REASK, "check", "reply.txt", "--schema", "items.json"]

    def ours(text: str, exit_code: int = 0) -> tuple[float, float]:
        Path("reply.txt").write_text(text)
        return run(command, 5, exit_code)

    items = 10_000_000 // len((ITEM % "low").encode())
    tenth, whole = ours(reply(items // 10)), ours(reply(items))
    peer_command = [sys.executable, "-c", "import json_repair; json_repair.loads(open('reply.txt').read())"]
    # In turns, since a shared machine's speed drifts within seconds.
    turns = [(run(command)[0], run(peer_command)[0]) for _ in range(7)]
    seconds, peer = (statistics.median(times) for times in zip(*turns, strict=True))
    row("`check` on 10 MB", f"{seconds:.2f} s", f"json_repair {peer:.1f} s", f"{peer / seconds:.0f}x")
    growth("10x the size", tenth, whole)
    growth("10x the errors (100,000)", ours(reply(10_000, 10_000), 1), ours(reply(100_000, 100_000), 1))


def costly_shapes() -> None:
    def check(schema: object, value: object) -> tuple[float, float]:
        Path("shape.json").write_text(json.dumps(schema))
        Path("reply.txt").write_text(json.dumps(value, separators=(",", ":")))
        return run([REASK, "check", "reply.txt", "--schema", "shape.json"], 5, 1)

    def repair(items: int) -> tuple[float, float]:
        Path("replies.txt").write_text("".join(f"{json.dumps(one)}\n.\n" for one in shapes.reversed_repair(items)))
        command = 'exec "$0" run repair --input x --model paste --no-history --on-damage reject < replies.txt'
        return run(["sh", "-c", command, REASK], 5)

    for work, shape, size in [
        ("10x the depth of a recursive `anyOf` (40)", shapes.deep_tree, 40),
        ("10x the misnamed keys (12,000)", shapes.misnamed_keys, 12_000),
        ("10x the errors, past their limit (2,000,000)", shapes.wrong_items, 2_000_000),
    ]:
        growth(work, check(*shape(size // 10)), check(*shape(size)))
    subprocess.run([REASK, "init", "repair", "--schema", "items.json"], check=True, capture_output=True)
    growth("10x the items of a reversed repair (50,000)", repair(5000), repair(50_000))


def screens(url: str) -> None:
    def timed(work: str, arguments: list[str], setup: bytes, keys: list[bytes]) -> None:
        timings = workbench.measure([REASK, *arguments], setup, keys)
        opening = f"first frame {timings.first_frame_ms:.0f} ms, first key answered {timings.first_key_ms:.0f} ms"
        others = f"{opening}; {timings.idle_cpu_ms:.1f} ms of CPU in 3 idle seconds"
        row(f"Key to frame, {work}", f"99% under {timings.key_p99_ms:.1f} ms", others)

    subprocess.run([REASK, "init", "items", "--schema", "items.json"], check=True, capture_output=True)
    moves = [DOWN] * 40 + [UP] * 5 + [b"\t"] * 3 + [PAGE_DOWN] * 40 + [b"\t", b"\t", F8, F7]
    for work, items, wrong in [("1 MB reply", 11_000, 1), ("1,000 errors", 1000, 1000)]:
        pasted = f"{reply(items, wrong)}\n.\n{reply(items)}\n".encode()
        command = [REASK, "run", "items", "--input", "x", "--model", "paste", "--json", "--no-history"]
        Path("run.json").write_bytes(subprocess.run(command, input=pasted, capture_output=True, check=True).stdout)
        timed(work, ["run.json"], b"", moves * 6)
    with sqlite3.connect("home/history.sqlite") as history:
        stored = history.execute("SELECT count(*) FROM runs").fetchone()[0]
    timed(f"{stored:,} runs in history", ["task"], b"H", ([DOWN] * 40 + [b"v", b"a", b"\x7f", b"\x7f"]) * 12)
    timed("typing in a prompt", ["meeting_tasks"], b"\r", [b"a", "あ".encode(), b" "] * 170)

    subprocess.run([REASK, "init", "many"], check=True, capture_output=True)
    cases = [{"input": f"Aiko is 34. ({n})", "expect": {"name": "Aiko", "age": 34 + n % 2}} for n in range(5000)]
    Path("many/cases.jsonl").write_text("".join(f"{json.dumps(case)}\n" for case in cases))
    many = ["many", "--model", "openai:m", "--base-url", url]
    for _ in range(2):
        workbench.measure([REASK, *many], F4 + F6, [DOWN])
    browsing = [DOWN] * 20 + [PAGE_DOWN] * 10 + [b"f", b"W", b"W", b"\r", b"W", DOWN, b"W", F4, b"f", b"p", b"\r"]
    timed("5,000 cases in two batches", many, F4, browsing * 15)


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([sys.executable, HERE / "model.py"], stdout=subprocess.PIPE, text=True) as server,
    ):
        os.chdir(folder)
        os.environ["REASK_HOME"] = f"{folder}/home"
        os.environ["REASK_LANG"] = "en"
        Path("items.json").write_text(json.dumps(SCHEMA))
        subprocess.run([REASK, "init", "task"], check=True, capture_output=True)
        print(f"instructor {version('instructor')}, json_repair {version('json_repair')}, {os.cpu_count()} cores\n")
        print("| Work | reask | Beside it | Ratio |\n| --- | --- | --- | --- |")
        try:
            url = f"http://127.0.0.1:{server.stdout.readline().strip()}/v1"
            calls(url)
            examples(url)
            tapped(url)
            checks()
            costly_shapes()
            screens(url)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
