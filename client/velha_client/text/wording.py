"""States and finished games in the player's language. Both views use these sentences."""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime

from velha_client.channel import Reconnected, Reconnecting
from velha_client.text.i18n import tr
from velha_protocol.replies import (
    Chat,
    GamePlayer,
    GameSummary,
    PauseCause,
    Player,
    RemovalCause,
    Result,
    Rules,
    State,
    Step,
)

Players = Collection[Player] | Collection[GamePlayer]


def valid_range(rules: Rules) -> str:
    return tr("Type a row and a column, each from 0 to {last}, such as 1 2.", last=rules.size - 1)


def link_news(
    event: Reconnecting | Reconnected, is_on_the_clock: bool = False, is_over: bool = False
) -> str:
    if isinstance(event, Reconnected):
        return tr("Reconnected.")
    if event.needs_invite:
        return unproved_server()
    if event.is_closed_by_host and is_over:
        return tr("The host has closed the room for now.")
    if event.is_closed_by_host:
        return tr("The host has closed the game. It goes on when they resume it.")
    if event.is_host_away:
        return tr("The host is away. The game goes on when they are back.")
    if event.cause == "server":
        return tr("The server cannot save right now; trying again.")
    if is_on_the_clock:
        return tr("Connection lost; reconnecting. Your time may be running.")
    return tr("Connection lost; reconnecting.")


def unproved_server() -> str:
    return tr(
        "The game may have moved. Ask the host for the new invite, and give it to `velha resume`."
    )


def describe_rules(rules: Rules) -> str:
    parts = [tr("{size}x{size}, {line} in a row", size=rules.size, line=rules.line)]
    if rules.diagonals == "main":
        parts.append(tr("main diagonal only"))
    if rules.clock:
        parts.append(tr("{seconds} s a move", seconds=rules.clock))
    return ", ".join(parts)


def describe_room(state: State) -> str:
    rules = describe_rules(state.rules)
    return tr("{rules}, rated", rules=rules) if state.rated else rules


def local_name(name: str) -> str:
    """Translate the names that a server gives to its bots, and to nameless or erased players."""
    return {
        "Player 1": tr("Player 1"),
        "Player 2": tr("Player 2"),
        "(erased)": tr("(erased)"),
        "Easy bot": tr("Easy bot"),
        "Medium bot": tr("Medium bot"),
        "Perfect bot": tr("Perfect bot"),
    }.get(name, name)


def name_of(players: Players, mark: str | None) -> str:
    return next((local_name(player.name) for player in players if player.mark == mark), mark or "?")


def verdict(result: Result, players: Players) -> str:
    if result.winner is None:
        return tr("It is a draw.") if result.reason == "full" else tr("The game has no winner.")
    winner = f"{name_of(players, result.winner)} ({result.winner})"
    loser = name_of(players, "O" if result.winner == "X" else "X")
    match result.reason:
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
        case _:
            return tr("{winner} wins.", winner=winner)


def headline(result: Result, mark: str | None) -> str | None:
    """How a game went for the player with `mark`. A draw's verdict says all there is to say."""
    if mark is None or result.winner is None:
        return None
    return tr("You win!") if result.winner == mark else tr("You lose.")


def rating_news(game: GameSummary) -> str | None:
    """What a quick match did to this player's rating."""
    for side in game.players:
        if side.mark == game.you:
            if side.rating is None or side.rating_change is None:
                return tr("Not rated: a game counts once each player has moved.")
            change = f"{side.rating_change:+}"
            return tr("Your rating: {rating} ({change}).", rating=side.rating, change=change)
    return None


def undelivered(chat: Chat, state: State, seats: Collection[int]) -> str | None:
    """Tell the sender of a line if the opponent was not there to get it."""
    away = [player for player in state.players if not player.online]
    if chat.seat in seats and away:
        return tr("Not delivered: {name} is offline.", name=local_name(away[0].name))
    if chat.seat in seats and len(state.players) < 2:
        return tr("Not delivered: nobody has joined yet.")
    return None


def duration(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def rollback_news(before: State | None, state: State) -> Iterator[str]:
    if before and before.room == state.room and (state.game, state.ply) < (before.game, before.ply):
        yield tr("The server was restored, and the game went back.")


def pause_news(cause: str) -> str:
    known: dict[str, str] = {
        PauseCause.PLAYER_AWAY: tr("Paused: the game began with a player away."),
        PauseCause.HOST_STOPPED: tr("Paused: the host's server was stopped."),
        PauseCause.RELAY_LOST: tr("Paused: the host lost the broker."),
        PauseCause.ADDRESS_LOST: tr("Paused: the host lost its network address."),
        PauseCause.LINK_LOST: tr("Paused: the host's link was lost, or has changed."),
    }
    return known.get(cause, tr("Paused."))


def removal_news(cause: str) -> str:
    known: dict[str, str] = {
        RemovalCause.CLOSED: tr("The server's host has closed this room."),
        RemovalCause.BANNED: tr("A ban took away your seat in this room."),
        RemovalCause.ERASED: tr("Your name, rating and seats were erased from this server."),
    }
    return known.get(cause, tr("The server's host has closed this room, or taken your seat away."))


def presence_news(before: State | None, state: State, seats: Collection[int]) -> Iterator[str]:
    """Say who came, went or wants a rematch. `seats` are the ones at this terminal."""
    if any(state.players[seat].left for seat in seats):
        return  # `removal_news` says why.
    for seat, player in enumerate(state.players):
        was = before.players[seat] if before and seat < len(before.players) else None
        name = local_name(player.name)
        if player.rematch and not (was and was.rematch) and len(seats) < 2:
            asked = tr("You asked for a rematch.")
            yield asked if seat in seats else tr("{name} wants a rematch.", name=name)
        if seat in seats:
            continue
        if player.left:
            if not (was and was.left):
                yield tr("{name} has left.", name=name)
        elif player.quit:
            if not (was and was.quit):
                yield _quitting(name, is_news=was is not None)
        elif not player.online and (was is None or was.online):
            yield _absence(player, is_opponent=bool(seats))
        elif player.online and was and not was.online:
            yield tr("{name} is back.", name=name)
        elif before and was is None:
            yield tr("{name} joined.", name=name)


def _quitting(name: str, is_news: bool) -> str:
    if is_news:
        return tr("{name} has quit for now.", name=name)
    return tr("{name} is not back yet.", name=name)


def _absence(player: Player, is_opponent: bool) -> str:
    if player.claim_in_ms is None or not is_opponent:
        return tr("{name} is offline.", name=local_name(player.name))
    return tr(
        "{name} is offline; you may claim the game in {seconds} s.",
        name=local_name(player.name),
        seconds=math.ceil(player.claim_in_ms / 1000),
    )


def describe_move(name: str, mark: str, cell: tuple[int, int]) -> str:
    return tr("{name} ({mark}) played {row} {col}.", name=name, mark=mark, row=cell[0], col=cell[1])


def describe_mistake(step: Step) -> str | None:
    if not (mistake := step.mistake):
        return None
    row, col = mistake.better
    if mistake.before == "draw":
        return tr("That turned a draw into a loss; {row} {col} was better.", row=row, col=col)
    if mistake.after == "draw":
        return tr("That turned a win into a draw; {row} {col} was better.", row=row, col=col)
    return tr("That turned a win into a loss; {row} {col} was better.", row=row, col=col)


def outcome(game: GameSummary) -> str:
    """A word or two for a list: how the game went for this player, and what it did to a rating."""
    winner = game.result.winner
    if winner is None:
        word = tr("draw") if game.result.reason == "full" else tr("no winner")
    elif game.you:
        word = tr("won") if winner == game.you else tr("lost")
    else:
        word = tr("{mark} won", mark=winner)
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
    }.get(status, "?")


def farewell(is_hosting_others: bool) -> str:
    if is_hosting_others:
        return tr("Your seat is kept: `velha resume` starts the server again and returns to it.")
    return tr("Your seat is kept: `velha resume` returns to the game.")


def until_next_time(name: str) -> str:
    return tr(
        "The room and its score are kept: `velha again` plays {name} again.", name=local_name(name)
    )


def waiting_for_room(name: str, server: str) -> str:
    return tr(
        "The room is not open at {server}. Waiting for {name} to run `velha again`. If they "
        "send a new invite, give that to `velha join`.",
        name=local_name(name),
        server=server,
    )


def describe_total(name: str, total: Counter[str]) -> str:
    return tr(
        "Against {name}: {won} won, {lost} lost, {drawn} drawn.",
        name=local_name(name),
        won=total["won"],
        lost=total["lost"],
        drawn=total["drawn"],
    )


def waiting_for_guest(name: str, seconds: int) -> str:
    return tr(
        "{name} has not seen the result. Waiting up to {seconds} s for them.",
        name=local_name(name),
        seconds=seconds,
    )
