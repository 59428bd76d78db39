"""States and finished games in the player's language. Both views use these sentences."""

import re
from collections import Counter
from collections.abc import Collection
from datetime import datetime

from velha_client.text.i18n import tr, tr_plural
from velha_client.text.times import describe_clock
from velha_game.values import LEVELS
from velha_protocol.replies import (
    CLASSIC,
    ULTIMATE,
    Contestant,
    GamePlayer,
    GameSummary,
    PauseCause,
    Player,
    RemovalCause,
    Result,
    Rules,
    Standing,
    State,
)

Players = Collection[Player] | Collection[GamePlayer]


def valid_range(rules: Rules) -> str:
    return tr("Type a row and a column, each from 0 to {last}, such as 1 2.", last=rules.size - 1)


def unproved_server() -> str:
    return tr(
        "The game may have moved. Ask the host for the new invite, and give it to `velha resume`."
    )


def describe_rules(rules: Rules) -> str:
    board = tr("{size}x{size}, {line} in a row", size=rules.size, line=rules.line)
    parts = [board if rules.variant == CLASSIC else rules.variant.capitalize()]
    if rules.diagonals == "main":
        parts.append(tr("main diagonal only"))
    return ", ".join(filter(None, [*parts, describe_clock(rules)]))


def describe_room(state: State | GameSummary) -> str:
    rules = describe_rules(state.rules)
    if state.practice:
        return tr("{rules}, practice", rules=rules)
    return tr("{rules}, rated", rules=rules) if isinstance(state, State) and state.rated else rules


def game_name(rules: Rules) -> str:
    return tr("Classic") if rules == Rules(3, 3, "both", None) else describe_rules(rules)


def game_note(rules: Rules) -> str:
    if rules.variant == ULTIMATE:
        return tr("Nine small boards. Your move picks the board for your opponent's.")
    return {
        3: tr("Three in a row on 3x3, as on paper."),
        6: tr("Four in a row: quick, and full of double threats."),
        9: tr("Five in a row: longer, with room for plans."),
    }.get(rules.size, tr("Between careful players, this size is usually a draw."))


def local_name(name: str) -> str:
    """Translate the names that a server gives to its bots, and to nameless or erased players."""
    if numbered := re.fullmatch(r"Level (\d) bot", name):
        return tr("Level {number} bot", number=numbered[1])
    return {
        "Player 1": tr("Player 1"),
        "Player 2": tr("Player 2"),
        "(erased)": tr("(erased)"),
        "Easy bot": tr("Easy bot"),
        "Medium bot": tr("Medium bot"),
        "Hard bot": tr("Hard bot"),
        "Perfect bot": tr("Perfect bot"),
    }.get(name, name)


def label_of(player: Player | GamePlayer | Standing | Contestant) -> str:
    """A name as a list shows it, which tells a bot from a person."""
    name = local_name(player.name)
    return tr("{name} [bot]", name=name) if player.automated else name


def name_of(players: Players, mark: str | None) -> str:
    return next((local_name(player.name) for player in players if player.mark == mark), mark or "?")


def line_up(players: Players) -> list[str]:
    """Return the labels of X and of O."""
    return [next((label_of(p) for p in players if p.mark == mark), mark) for mark in "XO"]


def verdict(game: State | GameSummary) -> str:
    result, players = game.result, game.players
    if result is None or result.winner is None:
        return {
            "full": tr("It is a draw."),
            "agreed": tr("It is a draw, by agreement."),
            "dead": tr("It is a draw: nobody could complete a line."),
            "bell": tr("It is a draw: the tournament has ended."),
            "called_off": tr("The game was called off, with no winner."),
            "unfinished": tr("The moves stop before the end of the game."),
            "banned": tr("The game has no winner: both players were banned."),
        }.get(result.reason if result else "", tr("The game has no winner."))
    winner = f"{name_of(players, result.winner)} ({result.winner})"
    loser = name_of(players, "O" if result.winner == "X" else "X")
    match result.reason:
        case "line" if game.rules.variant == ULTIMATE:
            return tr("{winner} wins with three boards in a row.", winner=winner)
        case "line" if result.line:
            (a, b), (c, d) = result.line[0], result.line[-1]
            ends = {"start": f"{a} {b}", "end": f"{c} {d}"}
            return tr("{winner} wins with the line from {start} to {end}.", winner=winner, **ends)
        case "resign":
            return tr("{winner} wins: {loser} resigned.", winner=winner, loser=loser)
        case "timeout":
            return tr("{winner} wins: {loser} ran out of time.", winner=winner, loser=loser)
        case "forfeit":
            return tr("{winner} wins: {loser} forfeited.", winner=winner, loser=loser)
        case "abandoned":
            return tr("{winner} wins: {loser} did not come back.", winner=winner, loser=loser)
        case "banned":
            return tr("{winner} wins: {loser} was banned.", winner=winner, loser=loser)
        case _:
            return tr("{winner} wins.", winner=winner)


def earlier_result(game: GameSummary) -> str:
    return tr("Game {number} has ended. {verdict}", number=game.game, verdict=verdict(game))


def headline(result: Result, mark: str | None) -> str | None:
    """How a game went for the player with `mark`. A draw's verdict says all there is to say."""
    if mark is None or result.winner is None:
        return None
    return tr("You win!") if result.winner == mark else tr("You lose.")


def rating_news(game: GameSummary) -> str | None:
    """What a quick match did to this player's rating."""
    for side in game.players:
        if side.mark == game.you:
            if game.result.winner is None and not game.result.is_draw:
                return tr("Your rating is unchanged.")
            if side.rating is None or side.rating_change is None:
                return tr("Not rated: a game counts once each player has moved.")
            change = f"{side.rating_change:+}"
            return tr("Your rating: {rating} ({change}).", rating=side.rating, change=change)
    return None


def level_name(level: str) -> str:
    """Its number, and any name that it has."""
    if level not in LEVELS:
        return tr("perfect (3x3 only)")
    names = {"easy": tr("easy"), "medium": tr("medium"), "hard": tr("hard")}
    number = level_number(level)
    return f"{number} ({names[level]})" if level in names else str(number)


def level_number(level: str) -> int:
    return LEVELS.index(level) + 1


def pause_news(cause: str) -> str:
    known: dict[str, str] = {
        PauseCause.PLAYER_AWAY: tr("Paused: the game began with a player away."),
        PauseCause.HOST_STOPPED: tr("Paused: the host's server was stopped."),
        PauseCause.SERVER_STOPPED: tr("Paused: the server was restarted."),
        PauseCause.RELAY_LOST: tr("Paused: the host lost the broker."),
        PauseCause.ADDRESS_LOST: tr("Paused: the host lost its network address."),
        PauseCause.LINK_LOST: tr("Paused: the host's link was lost, or has changed."),
    }
    return known.get(cause, tr("Paused."))


def removal_news(cause: str) -> str:
    known: dict[str, str] = {
        RemovalCause.CLOSED: tr("The server's host has closed this room."),
        RemovalCause.BANNED: tr("A ban took away your seat in this room."),
        RemovalCause.ORGANISER: tr("The organiser has removed you from the tournament."),
        RemovalCause.ERASED: tr("Your name, rating and seats were erased from this server."),
    }
    return known.get(cause, tr("The server's host has closed this room, or taken your seat away."))


def describe_move(name: str, mark: str, cell: tuple[int, int]) -> str:
    return tr("{name} ({mark}) played {row} {col}.", name=name, mark=mark, row=cell[0], col=cell[1])


def outcome(game: GameSummary) -> str:
    """A word or two for a list: how the game went for this player, and what it did to a rating."""
    winner = game.result.winner
    if winner is None:
        word = tr("draw") if game.result.is_draw else tr("no winner")
    elif game.you:
        word = tr("won") if winner == game.you else tr("lost")
    else:
        word = tr("{mark} won", mark=winner)
    if game.practice:
        return tr("{outcome} (practice)", outcome=word)
    change = next((side.rating_change for side in game.players if side.mark == game.you), None)
    return word if change is None else f"{word} ({change:+})"


def when(unix_time: int | None) -> str:
    try:
        return "?" if unix_time is None else f"{datetime.fromtimestamp(unix_time):%Y-%m-%d %H:%M}"
    except (OverflowError, OSError, ValueError):
        return "?"


def room_status(status: str) -> str:
    return {
        "waiting": tr("waiting"),
        "playing": tr("playing"),
        "your_turn": tr("your turn"),
        "their_turn": tr("their turn"),
        "over": tr("over"),
        "kept": tr("over"),
        "tournament": tr("tournament"),
        "removed": tr("closed by the host"),
        "banned": tr("you are banned"),
    }.get(status, "?")


def only_while_hosting() -> str:
    return tr(
        "Your guest can move only while this is running. "
        "For a game of days, keep a server up with `velha serve`."
    )


def still_hosting() -> str:
    return tr(
        "Your seat continues on another device. "
        "The game runs here, so keep this open until it is over."
    )


def seat_link_warning() -> str:
    return tr("This link takes a player's seat, so go on only if it is yours.")


def farewell(is_hosting_others: bool) -> str:
    if is_hosting_others:
        return tr("Your seat is kept: `velha resume` starts the server again and returns to it.")
    return tr("Your seat is kept: `velha resume` returns to the game.")


def until_next_time(name: str) -> str:
    return tr(
        "The room and its score are kept: `velha again` plays {name} again.", name=local_name(name)
    )


def waiting_for_room(name: str, server: str, room: str, has_other_game: bool) -> str:
    name = local_name(name)
    if has_other_game:
        return tr(
            "Another game is being hosted at {server}, so {name} may have given your room up. Ask "
            "for the new invite, or wait for them to run `velha again`. "
            "`velha again --forget {room}` drops the room.",
            name=name,
            server=server,
            room=room,
        )
    waiting = tr(
        "The room is not open at {server}. Waiting for {name} to run `velha again`. If they "
        "send a new invite, give that to `velha join`.",
        name=name,
        server=server,
    )
    return f"{waiting} {may_have_given_up(name)}"


def may_have_given_up(name: str) -> str:
    return tr("If {name} has given this room up, you need a new one.", name=name)


def room_given_up(name: str) -> str:
    return tr(
        "{name} has given this room up. To play again, open a new one.", name=local_name(name)
    )


def not_told(name: str) -> str:
    return tr(
        "{name} could not be told that you gave the room up. Let them know, or they may wait.",
        name=local_name(name),
    )


def describe_total(name: str, total: Counter[str]) -> str:
    return tr(
        "Against {name}: {won}, {lost}, {drawn}.",
        name=local_name(name),
        won=tr_plural("{count} won", "{count} won", total["won"]),
        lost=tr_plural("{count} lost", "{count} lost", total["lost"]),
        drawn=tr_plural("{count} drawn", "{count} drawn", total["drawn"]),
    )


def waiting_for_guest(name: str, seconds: int) -> str:
    return tr(
        "{name} has not seen the result. Waiting up to {seconds} s for them.",
        name=local_name(name),
        seconds=seconds,
    )
