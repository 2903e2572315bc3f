"""Reports for a browser to open: the real binary, run against a scripted model on loopback."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, sync_playwright

ORDERS = Path(__file__).resolve().parent.parent / "bench/orders"
YEAR_HINT = " The year is 2026."

# From the text of each turn so far to the reply.
Script = Callable[[list[str]], str]
Case = dict[str, Any]


@contextmanager
def chromium() -> Iterator[Browser]:
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        sys.exit("there is no chromium on PATH; install it, as with `apt-get install chromium`")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def model(script: Script) -> Iterator[str]:
    """Gives the address of a Chat Completions server."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            turns = [message["content"] for message in request["messages"] if message["role"] != "system"]
            reply = script(turns)
            usage = {"prompt_tokens": len("".join(turns)) // 4, "completion_tokens": len(reply) // 4}
            event = {"choices": [{"delta": {"content": reply}, "finish_reason": "stop"}], "usage": usage}
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            self.wfile.write(f"data: {json.dumps(event)}\n\ndata: [DONE]\n\n".encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def evaluate(reask: Path, task: Path, script: Script, *flags: str) -> bytes:
    """What `reask eval` prints, run in the task's folder with none of the caller's keys or config."""
    with model(script) as address:
        command = [reask.resolve(), "eval", task, "--model", "openai:scripted", "--base-url", address, *flags]
        environment = {"PATH": os.environ["PATH"], "REASK_HOME": str(task / "home")}
        ended = subprocess.run([*command, "--no-history"], cwd=task, env=environment, capture_output=True)
    if ended.returncode != 0:
        raise RuntimeError(f"reask eval ended with {ended.returncode}: {ended.stderr.decode()}")
    return ended.stdout


def write_cases(task: Path, cases: list[Case]) -> None:
    (task / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))


def orders() -> list[Case]:
    return [json.loads(line) for line in (ORDERS / "cases.jsonl").read_text().splitlines()]


def order_taker(cases: list[Case]) -> Script:
    """Knows each label, and slips as small models do. Its luck is fixed by the prompt."""
    labels = {case["input"].splitlines()[0]: case["expect"] for case in cases}

    def reply(turns: list[str]) -> str:
        text = next(line for line in turns[0].splitlines() if line in labels)
        order = dict(labels[text])
        luck = random.Random(turns[0]).random()
        habit = random.Random(text).random()
        is_first = len(turns) == 1
        if order["deliver_on"] and YEAR_HINT not in turns[0] and luck < 0.6:
            order["deliver_on"] = re.sub(r"^\d+", "2024", order["deliver_on"])
        if luck > 0.94:
            order["quantity"] += 1
        if habit < 0.04:
            order["quantity"] = 0
        elif habit < 0.18 and is_first:
            order["quantity"] = str(order["quantity"])
        elif habit < 0.08:
            order["deliver_on"] = None
        elif 0.18 <= habit < 0.28 and is_first:
            order["deliver_on"] = "soon"
        elif 0.28 <= habit < 0.32 and len(turns) < 5:
            order["customer"] = "the customer" if is_first else "unknown"
        return f"```json\n{json.dumps(order)}\n```" if habit > 0.8 else json.dumps(order)

    return reply


def orders_report(reask: Path, folder: Path, cases: list[Case], *flags: str) -> Path:
    """The orders task, beside a baseline whose prompt does not give the year."""
    task = Path(shutil.copytree(ORDERS, folder / "orders"))
    write_cases(task, cases)
    written = (task / "task.toml").read_text()
    (task / "task.toml").write_text(written.replace(YEAR_HINT, ""))
    evaluate(reask, task, order_taker(cases), "--out", "before.jsonl")
    (task / "task.toml").write_text(written)
    flags = ("--out", "after.jsonl", "--baseline", "before.jsonl", "--format", "html", *flags)
    page = folder / "report.html"
    page.write_bytes(evaluate(reask, task, order_taker(cases), *flags))
    return page
