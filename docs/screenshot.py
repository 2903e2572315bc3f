"""Draws a real screen as a picture. Needs tmux, pillow, pyte, and the DejaVu and Noto CJK fonts.

python docs/screenshot.py                  the README's picture, from target/release/reask
python docs/screenshot.py SESSION OUT.png  what a tmux session shows now
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).resolve().parent.parent
SIZE, CELL_WIDTH, CELL_HEIGHT, MARGIN = 20, 12, 23, 12
BACKGROUND, FOREGROUND, DIM = "#16181d", "#d8dee9", "#79808f"
PALETTE = {"red": "#f47067", "green": "#8ddb8c", "magenta": "#dcbdfb", "cyan": "#6cd4e0"}
# tmux writes the terminal's own colours by number, and pyte turns those into these.
NUMBERED = {"cd0000": "red", "00cd00": "green", "cd00cd": "magenta", "00cdcd": "cyan"}


def tmux(*arguments: str) -> str:
    return subprocess.run(["tmux", "-u", *arguments], check=True, capture_output=True, text=True).stdout


def read_screen(session: str) -> pyte.Screen:
    columns, rows = map(int, tmux("display", "-pt", session, "#{pane_width} #{pane_height}").split())
    screen = pyte.Screen(columns, rows)
    # pyte has no dim attribute, so strikethrough carries it.
    text = tmux("capture-pane", "-pet", session).replace("[2m", "[9m").replace(";2m", ";9m")
    pyte.Stream(screen).feed(text.replace("[2;", "[9;").replace(";2;", ";9;").removesuffix("\n").replace("\n", "\r\n"))
    return screen


def draw(screen: pyte.Screen, path: Path) -> None:
    names = ("DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf", "NotoSansCJK-Regular.ttc")
    plain, bold, wide = (ImageFont.truetype(name, SIZE) for name in names)
    size = (screen.columns * CELL_WIDTH + 2 * MARGIN, screen.lines * CELL_HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, BACKGROUND)
    pen = ImageDraw.Draw(image)
    for row in range(screen.lines):
        for column, cell in screen.buffer[row].items():
            if not cell.data:
                continue
            is_wide = screen.buffer[row][column + 1].data == ""
            x, y = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
            right, bottom = x + CELL_WIDTH * (1 + is_wide) - 1, y + CELL_HEIGHT - 1
            ink = PALETTE.get(NUMBERED.get(cell.fg, cell.fg), DIM if cell.strikethrough else FOREGROUND)
            if cell.reverse:
                pen.rectangle((x, y, right, bottom), ink)
            if cell.underscore:
                pen.line((x, bottom, right, bottom), ink)
            font = wide if is_wide else bold if cell.bold and cell.data.isascii() else plain
            pen.text(((x + right + 1) / 2, y + 18), cell.data, BACKGROUND if cell.reverse else ink, font, anchor="ms")
    image.quantize(128).save(path, optimize=True)


def readme_picture() -> None:
    session = f"reask-picture-{os.getpid()}"
    with tempfile.TemporaryDirectory() as home:
        command = ["env", f"REASK_HOME={home}", str(ROOT / "target/release/reask"), "demo", "bad-enum"]
        tmux("new-session", "-ds", session, "-x", "126", "-y", "27", *command)
        time.sleep(1)
        draw(read_screen(session), ROOT / "docs/workbench.png")
        tmux("send-keys", "-t", session, "q")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        draw(read_screen(sys.argv[1]), Path(sys.argv[2]))
    else:
        readme_picture()
