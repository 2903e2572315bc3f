"""Times the workbench through a pseudo-terminal of 140 by 40: from a key's bytes to the frame's last."""

import fcntl
import os
import pty
import select
import struct
import termios
import time
from dataclasses import dataclass
from pathlib import Path

# Every frame ends by hiding or showing the cursor.
FRAME_END = b"\x1b[?25"
HELP = b"\x1bOP"


@dataclass
class Timings:
    first_frame_ms: float
    first_key_ms: float
    key_p99_ms: float
    idle_cpu_ms: float


def read_frame(terminal: int) -> bytes:
    frame = b""
    while FRAME_END not in frame[-20:]:
        if not select.select([terminal], [], [], 20)[0]:
            raise TimeoutError(frame)
        frame += os.read(terminal, 1 << 16)
    return frame


def cpu_ms(pid: int) -> float:
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e6


def measure(command: list[str], setup: bytes, keys: list[bytes]) -> Timings:
    started = time.perf_counter()
    pid, terminal = pty.fork()
    if pid == 0:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 140, 0, 0))
        os.execve(command[0], command, {**os.environ, "TERM": "xterm-256color"})
    read_frame(terminal)
    first_frame = time.perf_counter() - started
    # A large record is still being read, so this times the whole opening, from the start to a key's answer.
    os.write(terminal, HELP)
    answer = b""
    while b"Help" not in answer:
        answer += read_frame(terminal)
    first_key = time.perf_counter() - started
    os.write(terminal, HELP + setup)
    while select.select([terminal], [], [], 0.5)[0]:
        os.read(terminal, 1 << 16)
    times = []
    for key in keys:
        started = time.perf_counter()
        os.write(terminal, key)
        read_frame(terminal)
        times.append(time.perf_counter() - started)
        time.sleep(0.002)
    before = cpu_ms(pid)
    time.sleep(3)
    idle = cpu_ms(pid) - before
    os.kill(pid, 15)
    os.waitpid(pid, 0)
    return Timings(first_frame * 1000, first_key * 1000, sorted(times)[len(times) * 99 // 100] * 1000, idle)
