#!/usr/bin/python3
"""Makes the README's picture of the dashboard: demo/run scripts/screenshot.py docs/dashboard.png

Runs the `flintop` on the PATH in a tmux of its own, and draws what tmux holds.
Needs tmux, python3-pil and fonts-dejavu-core.
"""
import re
import subprocess
import sys
import tempfile
import time
import unicodedata
from dataclasses import dataclass, replace
from typing import Iterator, Optional

from PIL import Image, ImageDraw, ImageFont

COLUMNS, LINES = 150, 42
CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 18, 10
# Long enough for the graphs to fill.
WATCH_SECONDS = 45
FIRST_COLOURS = (
    "1c1c1c cc4444 4caf50 d7af3f 4477cc b060c0 39b3c0 d0d0d0 "
    "666666 ff6666 77dd77 ffe066 77aaff dd88ee 66ddee ffffff"
).split()

Colour = tuple[int, int, int]


@dataclass(frozen=True)
class Style:
    foreground: Optional[int] = None
    background: Optional[int] = None
    bold: bool = False
    dim: bool = False
    underline: bool = False
    reverse: bool = False


def colour_of(number: int) -> Colour:
    if number < 16:
        red, green, blue = bytes.fromhex(FIRST_COLOURS[number])
    elif number >= 232:
        red = green = blue = 8 + 10 * (number - 232)
    else:
        levels = ((number - 16) // 36, (number - 16) // 6 % 6, (number - 16) % 6)
        red, green, blue = (55 + 40 * level if level else 0 for level in levels)
    return red, green, blue


def restyle(style: Style, parameters: str) -> Style:
    codes = iter(int(code or 0) for code in parameters.split(";"))
    for code in codes:
        colour: Optional[int] = None
        if code in (38, 48):
            _, colour = next(codes), next(codes)
        elif code % 10 < 8:
            colour = code % 10 + (8 if code >= 90 else 0)
        if code // 10 in (3, 9):
            style = replace(style, foreground=colour)
        elif code // 10 in (4, 10):
            style = replace(style, background=colour)
        elif code == 0:
            style = Style()
        else:
            style = replace(
                style,
                bold=style.bold or code == 1,
                dim=style.dim or code == 2,
                underline=style.underline or code == 4,
                reverse=style.reverse or code == 7,
            )
    return style


def cells(capture: str) -> Iterator[tuple[int, int, str, Style]]:
    line, column, style = 0, 0, Style()
    for parameters, character in re.findall(r"\x1b\[([\d;]*)m|(.)", capture, re.DOTALL):
        if not character:
            style = restyle(style, parameters)
        elif character == "\n":
            line, column = line + 1, 0
        elif character >= " ":
            yield line, column, character, style
            column += 2 if unicodedata.east_asian_width(character) in "WF" else 1


def render(capture: str, columns: int, lines: int, path: str) -> None:
    plain = ImageFont.truetype("DejaVuSansMono.ttf", 15)
    bold = ImageFont.truetype("DejaVuSansMono-Bold.ttf", 15)
    size = (columns * CELL_WIDTH + 2 * MARGIN, lines * CELL_HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, colour_of(0))
    draw = ImageDraw.Draw(image)
    for line, column, character, style in cells(capture):
        ink = colour_of(7 if style.foreground is None else style.foreground)
        paper = colour_of(style.background or 0)
        if style.reverse:
            ink, paper = paper, ink
        if style.dim:
            red, green, blue = ((3 * a + 2 * b) // 5 for a, b in zip(ink, paper))
            ink = red, green, blue
        x, y = MARGIN + column * CELL_WIDTH, MARGIN + line * CELL_HEIGHT
        draw.rectangle((x, y, x + CELL_WIDTH - 1, y + CELL_HEIGHT - 1), fill=paper)
        draw.text((x, y), character, font=bold if style.bold else plain, fill=ink)
        if style.underline:
            draw.line((x, y + CELL_HEIGHT - 2, x + CELL_WIDTH, y + CELL_HEIGHT - 2), fill=ink)
    image.quantize(128, method=Image.FASTOCTREE, dither=Image.NONE).save(path, optimize=True)


def capture_dashboard() -> str:
    with tempfile.TemporaryDirectory() as folder:
        tmux = ["tmux", "-u", "-f", "/dev/null", "-S", f"{folder}/socket"]
        command = (
            "env -u NO_COLOR TERM=tmux-256color LC_ALL=C.UTF-8 flintop --theme dark"
            " -o watch.sizes_interval=4s -o cluster.label=DEMO -o cluster.colour=green"
        )
        subprocess.run([*tmux, "new", "-d", "-x", str(COLUMNS), "-y", str(LINES), command], check=True)
        try:
            time.sleep(WATCH_SECONDS)
            return subprocess.check_output([*tmux, "capture-pane", "-p", "-e", "-N"], encoding="utf-8")
        finally:
            subprocess.run([*tmux, "kill-server"], check=False)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    render(capture_dashboard(), COLUMNS, LINES, sys.argv[1])
