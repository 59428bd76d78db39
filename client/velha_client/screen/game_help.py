"""What `?` explains in a game."""

from velha_client.text import ultimate
from velha_client.text.i18n import tr
from velha_protocol.replies import ULTIMATE, Rules


def game_help(rules: Rules) -> list[tuple[str, str]]:
    rule = ultimate.rule_lines() if rules.variant == ULTIMATE else []
    return [
        *(("", line) for line in rule),
        ("←↓↑→ hjkl", tr("move the cursor")),
        (tr("enter, space"), tr("mark the cell; a click does too")),
        ("1 2", tr("mark row 1, column 2")),
        ("g", tr("resign this game; after it, give up the room")),
        ("d", tr("offer or accept a draw")),
        ("i, u", tr("against the computer: a hint; take back a move")),
        ("w", tr("after a minute's absence: win, or call off a paused game")),
        ("r, v", tr("rematch and review, after a game")),
        ("x", tr("after beating the computer: its next level")),
        ("n", tr("after a game: another game, level or opponent")),
        ("t, m", tr("chat, until Esc; mute the others' chat")),
        ("pgup, pgdn", tr("scroll the chat")),
        ("c", tr("copy the invite; in a game of days, a reminder")),
        ("ctrl-o", tr("continue on another device")),
        ("q, ctrl-c", tr("quit; the game, or the room, is kept")),
    ]
