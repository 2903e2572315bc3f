"""Records the README's animation from the real binary. Needs pillow, pyte and the DejaVu and Noto CJK fonts.

python docs/recording.py target/release/reask
"""

import argparse
import fcntl
import os
import pty
import select
import struct
import subprocess
import tempfile
import termios
import time
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

COLUMNS, ROWS = 110, 26
SIZE, CELL_WIDTH, CELL_HEIGHT, BASELINE, MARGIN = 20, 12, 23, 18, 12
CAPTION_HEIGHT = 44
BACKGROUND, FOREGROUND, DIM, CAPTION = "#16181d", "#d8dee9", "#79808f", "#2b303b"
# The terminal's own colours, as pyte names them when they are given by number.
PALETTE = {"cd0000": "#f47067", "00cd00": "#8ddb8c", "cdcd00": "#e3c56b", "cd00cd": "#dcbdfb", "00cdcd": "#6cd4e0"}
QUIET_SECONDS, PATIENCE_SECONDS = 0.3, 30


@dataclass
class Scene:
    keys: str
    awaited: str
    caption: str
    seconds: float


SCENES = [
    Scene("", "[1 ✗", "Attempt 1 breaks a rule. The error is lit in the reply, the rule and the feedback.", 5),
    Scene(">", "[2 ✓", "Press > for the next attempt. The model has mended it.", 3),
    Scene("d", "[Diff]", "Press d to see what the repair changed.", 3.5),
    Scene("Fvalid", "valid-but-wrong", "Press F for a gallery of other failures.", 2),
    Scene("\r", "Every check passes", "A valid answer can still be wrong. A labelled case shows where.", 5),
]


class Terminal:
    """reask in a pseudo-terminal."""

    def __init__(self, binary: Path, home: str) -> None:
        self.ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
        self.process = subprocess.Popen(
            [binary.resolve(), "demo", "first-repair"],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            cwd=home,
            env={"REASK_HOME": home, "REASK_LANG": "en", "TERM": "xterm-256color"},
            start_new_session=True,
        )
        os.close(theirs)
        self.output = b""

    def screen(self) -> pyte.Screen:
        screen = pyte.Screen(COLUMNS, ROWS)
        # pyte has no dim attribute, so strikethrough carries it.
        output = self.output.replace(b"\x1b[2m", b"\x1b[9m").replace(b"\x1b[22m", b"\x1b[22;29m")
        pyte.ByteStream(screen).feed(output)
        return screen

    def play(self, scene: Scene) -> pyte.Screen:
        os.write(self.ours, scene.keys.encode())
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            while select.select([self.ours], [], [], QUIET_SECONDS)[0]:
                self.output += os.read(self.ours, 1 << 16)
            screen = self.screen()
            if scene.awaited in text_of(screen):
                return screen
            if time.monotonic() > deadline:
                raise SystemExit(f"no {scene.awaited!r} after {scene.keys!r}; mend SCENES to suit:\n{text_of(screen)}")

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.ours)


def text_of(screen: pyte.Screen) -> str:
    return "\n".join("".join(screen.buffer[row][column].data for column in range(COLUMNS)) for row in range(ROWS))


def draw(screen: pyte.Screen, caption: str) -> Image.Image:
    names = ("DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf", "NotoSansCJK-Regular.ttc")
    plain, bold, wide = (ImageFont.truetype(name, SIZE) for name in names)
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, ROWS * CELL_HEIGHT + 2 * MARGIN
    image = Image.new("RGB", (width, height + CAPTION_HEIGHT), BACKGROUND)
    pen = ImageDraw.Draw(image)
    for row in range(ROWS):
        for column in range(COLUMNS):
            cell = screen.buffer[row][column]
            if not cell.data:
                continue
            is_wide = unicodedata.east_asian_width(cell.data[0]) in "WF"
            x, y = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
            right, bottom = x + CELL_WIDTH * (1 + is_wide) - 1, y + CELL_HEIGHT - 1
            ink = PALETTE.get(cell.fg, DIM if cell.strikethrough else FOREGROUND)
            if cell.reverse:
                pen.rectangle((x, y, right, bottom), ink)
                ink = BACKGROUND
            if cell.underscore:
                pen.line((x, bottom, right, bottom), ink)
            font = plain
            if is_wide:
                font = wide
            elif cell.bold and cell.data.isascii():
                font = bold
            pen.text(((x + right + 1) / 2, y + BASELINE), cell.data, ink, font, anchor="ms")
    pen.rectangle((0, height, width, image.height), CAPTION)
    pen.text((width / 2, height + CAPTION_HEIGHT / 2), caption, FOREGROUND, bold, anchor="mm")
    return image.quantize(128, Image.Quantize.FASTOCTREE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the reask to record")
    parser.add_argument("--out", type=Path, default=Path(__file__).with_suffix(".gif"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        terminal = Terminal(arguments.binary, home)
        try:
            frames = [draw(terminal.play(scene), scene.caption) for scene in SCENES]
        finally:
            terminal.close()
    durations = [scene.seconds * 1000 for scene in SCENES]
    frames[0].save(arguments.out, save_all=True, append_images=frames[1:], duration=durations, loop=0)
    print(f"Wrote {arguments.out}: {arguments.out.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
