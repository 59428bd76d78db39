"""The full-screen view. However it ends, the terminal is restored before anything is printed.

app, page                              the application; what every page shares
menu, form, fields, lists, arriving    the pages before a game
next_game, device                      proposing another game; going on elsewhere
tournament                             a tournament, between its games
game, review, proof                    the pages with a board
commands, moves, quitting              a room's keys; sending its moves; the way out
board, picture, marks, nine_boards     drawing a board, and an Ultimate one
panels, status, invite, game_help      their other parts
dialogs, widgets                       boxes over a page; Textual's widgets, adjusted
keys, cursor, prose                    mapping keys; picking a cell; ignoring stray typing
charset, driver, reports               falling back to ASCII; reading the terminal, keys only
"""

import asyncio
import os
import signal
import sys

from velha_client.play.plans import FormDefaults, Plan
from velha_client.screen.app import VelhaApp
from velha_net.aio import run, stop_signals


def open_screen(plan: Plan | None, defaults: FormDefaults) -> int:
    """Carry out `plan`, or with none open the menu. Return the exit status."""
    # Textual and Rich would believe these over the terminal, at the start and at each resize.
    for name in ("COLUMNS", "LINES"):
        os.environ.pop(name, None)
    app = VelhaApp(plan, defaults)
    run(_run_until_signalled(app))
    if app.farewell:
        print(app.farewell, file=sys.stderr)
    if app.error:
        raise app.error
    return app.return_code or int(app.has_crashed)


async def _run_until_signalled(app: VelhaApp) -> None:
    if sys.platform != "win32":
        for number in (signal.SIGINT, *stop_signals()):
            asyncio.get_running_loop().add_signal_handler(number, app.exit_by, number)
    await app.run_async()
