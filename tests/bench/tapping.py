"""What `reask tap` adds to a call, with checks and history on. To run it alone, give it reask's path."""

import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}, "age": {"type": "integer"}}}
CALLS, CROWD, ROUNDS = 1000, 50, 20


class App:
    """One kept connection. It does little, so that the time is the server's."""

    def __init__(self, url: str) -> None:
        self.url = urlsplit(url)
        self.connection = socket.create_connection((self.url.hostname, self.url.port))
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.connection.makefile("rb")

    def send(self, case: str, stream: bool = False, headers: str = "") -> None:
        messages = [{"role": "user", "content": f"Aiko is 34. ({case})"}]
        form = {"type": "json_schema", "json_schema": {"name": "person", "schema": SCHEMA}}
        request = {"model": "m", "messages": messages, "response_format": form, "stream": stream}
        body = json.dumps(request, separators=(",", ":"))
        head = f"POST {self.url.path}/chat/completions HTTP/1.1\r\nhost: {self.url.netloc}\r\n{headers}"
        self.connection.sendall(f"{head}content-length: {len(body)}\r\n\r\n{body}".encode())

    def receive(self) -> None:
        head = b"".join(iter(self.reader.readline, b"\r\n"))
        body = self.reader.read(int(head.split(b"content-length: ")[1].split()[0]))
        if b"Aiko" not in body:
            sys.exit(f"a call failed: {head + body!r}")


def one_at_a_time(url: str, stream: bool) -> list[float]:
    app, times = App(url), []
    for number in range(CALLS):
        started = time.perf_counter()
        app.send(f"{stream} {number}", stream)
        app.receive()
        times.append((time.perf_counter() - started) * 1000)
    return times


def all_at_once(url: str) -> list[float]:
    apps, times = [App(url) for _ in range(CROWD)], []
    for turn in range(ROUNDS):
        started = time.perf_counter()
        for number, app in enumerate(apps):
            app.send(f"{turn} {number}", headers="x-crowd: 1\r\n")
        for app in apps:
            app.receive()
        times.append((time.perf_counter() - started) * 1000)
    return times


def spread(times: list[float]) -> str:
    return f"median {statistics.median(times):.2f} ms, 99% under {statistics.quantiles(times, n=100)[-1]:.2f} ms"


def measure(reask: str, url: str) -> list[tuple[str, str, str]]:
    """Rows of the work, its time through the tap, and its time without."""
    command = [reask, "tap", "--upstream", url, "--out", "tapped.jsonl"]
    direct = [one_at_a_time(url, False), one_at_a_time(url, True), all_at_once(url)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as tap:
        try:
            own = tap.stdout.readline().split("=")[1].strip("'\n")
            tapped = [one_at_a_time(own, False), one_at_a_time(own, True), all_at_once(own)]
        finally:
            tap.terminate()
    outcomes = [json.loads(line)["outcome"] for line in Path("tapped.jsonl").read_text().splitlines()]
    if outcomes != ["valid"] * (2 * CALLS + CROWD * ROUNDS):
        sys.exit(f"the tap recorded {len(outcomes)} runs, {outcomes.count('valid')} of them valid")
    crowd, direct_crowd = (statistics.median(times[2]) for times in (tapped, direct))
    return [
        ("A call through `tap`", spread(tapped[0]), f"direct: {spread(direct[0])}"),
        ("A streamed call through `tap`", spread(tapped[1]), f"direct: {spread(direct[1])}"),
        (f"{CROWD} calls held at once by `tap`", f"{crowd:.1f} ms for all", f"direct: {direct_crowd:.1f} ms"),
    ]


def main() -> None:
    reask, model = str(Path(sys.argv[1]).resolve()), Path(__file__).resolve().with_name("model.py")
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([sys.executable, model], stdout=subprocess.PIPE, text=True) as server,
    ):
        os.chdir(folder)
        os.environ["REASK_HOME"] = f"{folder}/home"
        os.environ["REASK_LANG"] = "en"
        try:
            for row in measure(reask, f"http://127.0.0.1:{server.stdout.readline().strip()}/v1"):
                print(" | ".join(row))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
