"""Plays a real game on a real server, and saves the screen: ./run python docs/make_screenshot.py"""

import asyncio
import os
import tempfile
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.terminal_theme import TerminalTheme
from textual.strip import Strip

from velha_client import Session
from velha_client.play import plans
from velha_client.screen.app import VelhaApp
from velha_client.storage import preferences
from velha_net.serving.listener import ListenOptions
from velha_protocol.invites import Invite
from velha_server.app import Settings, serve

GAME = "82 87 84 73 32 28 77 44 53 62 26 60 10 42 37 24 64 03 21 63 12 48 46 31 23 61 13"
COLUMNS, ROWS = 80, 24
WIDTH, HEIGHT, MARGIN = 10, 20, 16  # In pixels; the first two are a character's.
PALETTE = "1b1e28 f7768e 9ece6a e0af68 7aa2f7 e08ef0 6fd8ee d5d9e6 5a6280"
COLOURS = [(int(c[:2], 16), int(c[2:4], 16), int(c[4:], 16)) for c in PALETTE.split()]
THEME = TerminalTheme(COLOURS[0], COLOURS[7], COLOURS[:8], [COLOURS[8], *COLOURS[1:8]])

# Terminals draw these to fill a cell exactly. Fonts leave gaps, so here they are paths.
BLOCKS = {"█": "m0 0h10v20h-10z", "▀": "m0 0h10v10h-10z", "▄": "m0 10h10v10h-10z"}
BLOCKS |= {"━": "m0 8h10v4h-10z", "─": "m0 10h10v1h-10z", "│": "m5 0h1v20h-1z"}
BLOCKS |= {"┼": "m0 10h5v-10h1v10h4v1h-4v9h-1v-9h-5z"}
BLOCKS |= {"╭": "m5 20v-5q0 -5 5 -5v1q-4 0 -4 4v5z", "╮": "m6 20v-5q0 -5 -6 -5v1q5 0 5 4v5z"}
BLOCKS |= {"╰": "m5 0v6q0 5 5 5v-1q-4 0 -4 -4v-6z", "╯": "m6 0v6q0 5 -6 5v-1q5 0 5 -4v-6z"}
BLOCKS |= {"═": "m0 9h10v3h-10z", "║": "m4 0h3v20h-3z"}  # One thick line reads better than two.
BLOCKS |= {"╔": "m4 20v-11h6v3h-3v8z", "╗": "m7 20v-11h-7v3h4v8z"}
BLOCKS |= {"╚": "m4 0v12h6v-3h-3v-9z", "╝": "m7 0v12h-7v-3h4v-9z"}


def svg(lines: list[Iterable[Segment]], columns: int, theme: TerminalTheme) -> str:
    width, height = columns * WIDTH + 2 * MARGIN, len(lines) * HEIGHT + 2 * MARGIN
    shapes = [shape for row, line in enumerate(lines) for shape in _shapes(row, line, theme)]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-size="16" '
        'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace">\n'
        f'<rect width="100%" height="100%" rx="10" fill="{theme.background_color.hex}"/>\n'
        + "\n".join(shapes)
        + "\n</svg>\n"
    )


def _shapes(row: int, line: Iterable[Segment], theme: TerminalTheme) -> Iterator[str]:
    x, y = MARGIN, MARGIN + row * HEIGHT
    for text, style, _ in line:
        style = style or Style()
        ink = (style.color.get_truecolor(theme) if style.color else theme.foreground_color).hex
        paper = theme.background_color.hex
        if style.reverse:
            ink, paper = paper, ink
            width = cell_len(text) * WIDTH
            yield f'<path d="M{x} {y}h{width}v{HEIGHT}h-{width}z" fill="{paper}"/>'
        path, letters = "", ""
        for char in text:
            if char in BLOCKS:
                path += f"M{x} {y}{BLOCKS[char]}"
            elif char != " ":
                letters += f'<tspan x="{x}">{escape(char)}</tspan>'
            x += cell_len(char) * WIDTH
        paint = f'fill="{ink}"' + ' opacity=".55"' * bool(style.dim)
        if path:
            yield f'<path d="{path}" {paint} shape-rendering="crispEdges"/>'
        if letters:
            weight = "bold" if style.bold else "normal"
            yield f'<text y="{y + 15}" {paint} font-weight="{weight}">{letters}</text>'


async def photograph(data: Path) -> str:
    async with serve(Settings(data, ListenOptions("127.0.0.1", 0))) as server:
        address = server.listener.address
        async with Session(str(address), name="Rui") as rui, Session(str(address)) as watcher:
            room = (await rui.create(variant="ultimate", clock="5+3")).room
            await watcher.watch(room)
            app = VelhaApp(
                plans.Join(Invite(address, room)), plans.FormDefaults(plans.Profile("Ana"))
            )
            async with app.run_test(size=(COLUMNS, ROWS)) as pilot:

                async def wait_for(text: str) -> None:
                    while not any(text in line.text for line in _lines(app)):
                        await pilot.pause(0.05)

                for number, move in enumerate(GAME.split()):
                    if number % 2:
                        await wait_for("Your turn")
                        await pilot.press(*move)
                    else:
                        await rui.wait_for(lambda state: state.turn == "X")
                        await rui.move(int(move[0]), int(move[1]))
                    await wait_for(f"played {move[0]} {move[1]}")
                await rui.chat("Careful now...")
                await wait_for("Careful")
                await pilot.press("t", *"I have a plan!", "enter", "escape")
                await wait_for("Ana: I have")
                return svg(list(_lines(app)), COLUMNS, THEME)


def _lines(app: VelhaApp) -> list[Strip]:
    return app.screen._compositor.render_strips()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(VELHA_HOME=scratch, VELHA_ASCII="0")
        os.environ.pop("NO_COLOR", None)
        preferences.update(knows_ultimate=True)
        picture = asyncio.run(asyncio.wait_for(photograph(Path(scratch, "server")), 60))
    Path(__file__).with_name("screenshot.svg").write_text(picture, encoding="utf-8")
