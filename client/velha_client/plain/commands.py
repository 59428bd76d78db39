"""What a player may type."""

import re
import unicodedata
from typing import NamedTuple

from velha_client.text.i18n import tr
from velha_protocol.replies import Cell

_WORDS = {
    "help": ("help", "?", "h", "ajuda"),
    "board": ("board", "tabuleiro"),
    "invite": ("invite", "convite"),
    "say": ("say", "chat", "dizer"),
    "mute": ("mute", "silenciar"),
    "unmute": ("unmute", "ouvir"),
    "resign": ("resign", "desistir"),
    "rematch": ("rematch", "revanche"),
    "claim": ("claim", "reivindicar"),
    "review": ("review", "revisar"),
    "computer": ("computer", "computador"),
    "yes": ("yes", "y", "sim", "s"),
    "leave": ("leave", "abandonar"),
    "quit": ("quit", "exit", "q", "sair"),
}
_VERBS = {word: verb for verb, words in _WORDS.items() for word in words}
_CELL = re.compile(r"([-+]?\d{1,9})(?:\s*[,;]\s*|\s+)([-+]?\d{1,9})|(\d)(\d)")


class Command(NamedTuple):
    """`verb` is `move`, `unreadable`, or a command."""

    verb: str
    text: str = ""
    cell: Cell = (0, 0)


def parse_command(line: str) -> Command:
    word, *rest = line.split(maxsplit=1)
    verb = _VERBS.get(unicodedata.normalize("NFKC", word).casefold().removeprefix("/"))
    if verb and (verb == "say" or not rest):
        return Command(verb, " ".join("".join(rest).split()))
    if match := _CELL.fullmatch(unicodedata.normalize("NFKC", line).strip().strip("()[] ")):
        row, col = (int(number) for number in match.groups() if number)
        return Command("move", cell=(row, col))
    return Command("unreadable")


def help_lines() -> list[str]:
    return [
        tr("ROW COL    mark a cell, such as 1 2"),
        tr("board      show the board again"),
        tr("invite     show the invite; or the link that gives an absent guest their seat back"),
        tr("say TEXT   chat; mute and unmute hide and show your opponent's"),
        tr("resign     give up this game"),
        tr("rematch    play again"),
        tr("claim      win when your opponent has been offline for a minute"),
        tr("review     go over the game that has just ended"),
        tr("computer   stop waiting for a quick match, and play the computer"),
        tr("quit       stop for now; the game, or the room and its score, is kept"),
        tr("leave      give up your seat for good"),
    ]
