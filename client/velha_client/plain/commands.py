"""What a player may type."""

import re
import unicodedata
from typing import NamedTuple, get_args

from velha_client.play import games
from velha_client.text.i18n import tr
from velha_common.errors import Failure
from velha_protocol.replies import Cell, Rules
from velha_protocol.requests import BotLevel

_WORDS = {
    "help": ("help", "?", "h", "ajuda"),
    "board": ("board", "tabuleiro"),
    "invite": ("invite", "convite"),
    "device": ("device", "aparelho"),
    "say": ("say", "chat", "dizer"),
    "mute": ("mute", "silenciar"),
    "unmute": ("unmute", "ouvir"),
    "resign": ("resign", "desistir"),
    "rematch": ("rematch", "revanche"),
    "draw": ("draw", "empate", "empatar"),
    "hint": ("hint", "dica"),
    "undo": ("undo", "desfazer"),
    "claim": ("claim", "reivindicar"),
    "review": ("review", "revisar"),
    "practice": ("practice", "practise", "treinar", "treino"),
    "computer": ("computer", "computador"),
    "next": ("next", "próximo", "proximo"),
    "break": ("break", "pausa"),
    "back": ("back", "voltar"),
    "table": ("table", "standings", "players", "tabela", "jogadores"),
    "start": ("start", "começar", "comecar"),
    "remove": ("remove", "remover"),
    "end": ("end", "encerrar"),
    "yes": ("yes", "y", "sim", "s"),
    "leave": ("leave", "abandonar"),
    "quit": ("quit", "exit", "q", "sair"),
}
_VERBS = {word: verb for verb, words in _WORDS.items() for word in words}
_GAMES = {
    **games.BY_VARIANT,
    "classico": games.BY_SIZE[3],
    **{word: rules for n, rules in games.BY_SIZE.items() for word in (f"{n}", f"{n}x{n}")},
}
_LEVELS: dict[str, BotLevel] = {
    # A number alone is a board's size.
    **{f"level{n}" if n.isdecimal() else n: n for n in get_args(BotLevel)},
    "facil": "easy",
    "medio": "medium",
    "dificil": "hard",
    "perfeito": "perfect",
}
_CELL = re.compile(r"([-+]?\d{1,9})(?:\s*[,;]\s*|\s+)([-+]?\d{1,9})|(\d)(\d)")


class Command(NamedTuple):
    """`verb` is `move`, `unreadable`, or a command."""

    verb: str
    text: str = ""
    cell: Cell = (0, 0)


def is_yes(answer: str | None) -> bool:
    line = (answer or "").strip()
    return bool(line) and parse_command(line).verb == "yes"


def parse_command(line: str) -> Command:
    word, *rest = line.split(maxsplit=1)
    verb = _VERBS.get(unicodedata.normalize("NFKC", word).casefold().removeprefix("/"))
    if verb and (verb in ("say", "rematch", "remove", "review", "practice") or not rest):
        return Command(verb, " ".join("".join(rest).split()))
    if match := _CELL.fullmatch(unicodedata.normalize("NFKC", line).strip().strip("()[] ")):
        row, col = (int(number) for number in match.groups() if number)
        return Command("move", cell=(row, col))
    return Command("unreadable")


def parse_rematch(text: str) -> tuple[Rules | None, BotLevel | None]:
    """Read what follows `rematch`: a game, a level, both or neither."""
    rules, level = None, None
    # Accents are dropped, as people often leave them out.
    letters = unicodedata.normalize("NFKD", text.casefold().replace("×", "x"))
    letters = re.sub(r"(level|nivel)\s*", "level", re.sub(r"[\u0300-\u036f]", "", letters))
    for word in letters.replace(",", " ").split():
        if word in _GAMES and rules in (None, _GAMES[word]):
            rules = _GAMES[word]
        elif word in _LEVELS and not level:
            level = _LEVELS[word]
        else:
            raise Failure(
                "After rematch, type classic, ultimate, a size from 3x3 to 9x9, or a level: "
                "level 1 to level 8, easy, medium, hard or perfect."
            )
    return rules, level


def help_lines() -> list[str]:
    return [
        tr("ROW COL    mark a cell, such as 1 2"),
        tr("board      show the board again"),
        tr("invite     show the invite; or the link that gives an absent guest their seat back"),
        tr("device     show a link that takes your seat to another device of yours"),
        tr("say TEXT   chat; mute and unmute hide and show your opponent's"),
        tr("resign     give up this game"),
        tr("draw       offer or accept a draw"),
        tr("hint       against the computer: suggest a move"),
        tr("undo       against the computer: take back your move"),
        tr("rematch    play again; or add a game or a level, such as ultimate, 6x6 or level 3"),
        tr("claim      after your opponent's minute away: win, or call off a paused game"),
        tr("review     go over the game that has just ended; review all shows every move"),
        tr("practice N play the computer, from before move N of that game"),
        tr("computer   stop waiting for a quick match, and play the computer"),
        tr("next       after a quick match: another opponent; after a win: the next level"),
        tr("quit       stop for now; the game, or the room and its score, is kept"),
        tr("leave      give up your seat for good"),
    ]
