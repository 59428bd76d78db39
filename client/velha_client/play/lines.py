"""A game that the player brings: a line of moves, a file, or a link that has the moves."""

import re
from pathlib import Path
from urllib.parse import unquote_plus

import msgspec
from msgspec.structs import replace

from velha_client.play.analysis import UNFINISHED
from velha_common.charset import encoding_of
from velha_common.errors import Failure
from velha_common.text import excerpt
from velha_game import analysis, notation
from velha_game.position import Position
from velha_game.slicing import complete
from velha_game.values import Objection
from velha_protocol.codec import UNREADABLE, BadMessage, decode_reply, encode
from velha_protocol.replies import Cell, GamePlayer, GameSummary, Result, Review, Rules
from velha_protocol.requests import Create, Diagonals, Size, VariantName

MAX_FILE_BYTES = 32 * 1024 * 1024  # The results of the largest tournament.


class _PlayedGame(msgspec.Struct):
    number: int
    x: str
    o: str
    moves: list[Cell]
    winner: str | None
    reason: str


class _Results(msgspec.Struct):
    size: Size
    line: Size
    games: list[_PlayedGame]
    variant: VariantName = "classic"
    diagonals: Diagonals = "both"


def tidied(rules: Rules, text: str) -> str:
    """Return moves that a game can go on from, as a server is to be sent them."""
    game = _read(rules, text, to_play_on=True)
    return notation.write(divmod(cell, rules.size) for cell in game.moves)


def review_of(rules: Rules, text: str) -> Review:
    game = _read(rules, text, to_play_on=False)
    return Review(_summary(game), complete(analysis.review(rules, game.moves)))


def query_in(text: str) -> dict[str, str]:
    """Read a link's query, which a shell or a page may have escaped, or a sentence bracketed."""
    fields = re.findall(r"[?&](?:amp;)?(\w+)=([^&#)\]>\"']*)", text.replace("\\", ""))
    return {name: unquote_plus(value) for name, value in fields}


def review_at(query: dict[str, str]) -> Review:
    """The query is from the address of a game that was pasted into the page."""
    try:
        game = msgspec.convert(query, Create, strict=False)
    except msgspec.ValidationError as error:
        raise Failure(
            "That link names no game ({cause}).", cause=excerpt(str(error), 100)
        ) from None
    return review_of(game.rules, game.moves or "")


def review_in(file: Path, rules: Rules, number: int | None) -> Review:
    """The file has a line of moves; or JSON, which names its own rules.

    That is one game, or a tournament's results, of which `number` picks a game.
    """
    name = excerpt(str(file), 200)
    try:
        with file.open("rb") as source:
            content = source.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise Failure("Cannot read {file} ({cause}).", file=name, cause=error.strerror) from None
    if len(content) > MAX_FILE_BYTES:
        raise Failure("{file} is too large to be a game.", file=name)
    text = content.decode(encoding_of(content), "replace")
    if not text.lstrip().startswith("{"):
        return review_of(rules, text)
    try:
        fields = msgspec.json.decode(text)
        if "standings" in fields:
            fields = msgspec.to_builtins(_from_results(msgspec.convert(fields, _Results), number))
        review = decode_reply(encode(fields | {"type": "review"}))  # As safe as a server's.
    except (BadMessage, ValueError, *UNREADABLE) as error:
        raise Failure(
            "{file} is not what `velha replay` or `velha arena` writes with --json ({cause}).",
            file=name,
            cause=excerpt(str(error), 100),
        ) from None
    assert isinstance(review, Review)
    return review


def _from_results(results: _Results, number: int | None) -> Review:
    found = [game for game in results.games if number in (None, game.number)]
    if not found:
        raise Failure("Those results have no such game.")
    game = found[-1]
    rules = Create(
        variant=results.variant, size=results.size, line=results.line, diagonals=results.diagonals
    ).rules
    text = notation.write(game.moves)
    review = review_of(rules, text) if text else Review(_summary(Position.start(rules)), [])
    summary = replace(
        review.summary,
        game=game.number,
        players=[GamePlayer(game.x, "X"), GamePlayer(game.o, "O")],
        result=replace(review.summary.result, winner=game.winner, reason=game.reason),
    )
    return replace(review, summary=summary)


def _summary(game: Position) -> GameSummary:
    players = [GamePlayer("Player 1", "X"), GamePlayer("Player 2", "O")]
    return GameSummary("", 1, 0, game.rules, players, game.result or Result(None, UNFINISHED, None))


def _read(rules: Rules, text: str, *, to_play_on: bool) -> Position:
    game = notation.read(rules, text, to_play_on=to_play_on)
    if isinstance(game, Position):
        return game
    move = {"number": game.number, "typed": excerpt(game.typed, 20)}
    match game.reason:
        case notation.NO_MOVES:
            raise Failure("There are no moves in that. Write them as in 11 01 00.")
        case Objection.OUT_OF_RANGE:
            raise Failure(
                "Move {number}, {typed}, is off the board, whose rows and columns are 0 to {last}. "
                "For another game, add --variant or --size.",
                last=rules.size - 1,
                **move,
            )
        case Objection.OCCUPIED:
            raise Failure("Move {number}, {typed}, is in a cell that is taken.", **move)
        case Objection.WRONG_BOARD:
            raise Failure("Move {number}, {typed}, is not in a board that may be played.", **move)
        case Objection.NOT_PLAYING if game.typed:
            raise Failure("Move {number}, {typed}, comes after the end of the game.", **move)
        case Objection.NOT_PLAYING:
            raise Failure("That game is over. Leave out its last move, to play on from there.")
        case _:
            raise Failure("Move {number}, {typed}, is not a row and a column, such as 12.", **move)
