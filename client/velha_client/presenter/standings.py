"""A tournament in sentences: where it has got to, its table, and a player's own place in it."""

from collections.abc import Iterator

from velha_client.play.tournament import UNFINISHED
from velha_client.presenter.actions import Question
from velha_client.text import times, wording
from velha_client.text.i18n import tr, tr_plural
from velha_common.columns import table
from velha_common.sheets import plain_number
from velha_protocol.replies import Contestant, OwnGame, TournamentState


def describe(now: TournamentState) -> str:
    rules, length = wording.describe_rules(now.rules), times.span(now.minutes * times.MINUTE)
    return tr(
        "Tournament {code}: {rules}, for {time}.", code=now.tournament, rules=rules, time=length
    )


def stage(now: TournamentState, seconds_left: float) -> str:
    time = times.reading(seconds_left)
    if now.status == "waiting":
        return tr_plural(
            "{count} player is waiting for the start.",
            "{count} players are waiting for the start.",
            now.count,
        )
    if now.status == "over":
        return tr("The tournament has ended.")
    if now.paused:
        return tr("Paused, with {time} left: some players' way in is down.", time=time)
    if now.status == "finishing":
        return tr("No new games start. Those in play have {time}.", time=time)
    return tr("{time} left.", time=time)


def lines(now: TournamentState) -> list[str]:
    """The heading, and then a line for each of `shown`."""
    heading = ("#", tr("Player"), tr("Points"), tr("Wins"), tr("Draws"), tr("Losses"), "")
    rows = [
        (
            "" if now.status == "waiting" else player.rank,
            wording.label_of(player),
            plain_number(player.points),
            player.wins,
            player.draws,
            player.losses,
            _note(now, player),
        )
        for player in shown(now)
    ]
    return table(heading, rows)


def shown(now: TournamentState) -> list[Contestant]:
    """A player is always in their own table."""
    return [*now.players, now.you] if now.you and now.you not in now.players else now.players


def place(now: TournamentState) -> str:
    if not now.you or now.status == "waiting":
        return ""
    rank, points = _ordinal(now.you.rank), plain_number(now.you.points)
    return tr(
        "You are {rank} of {count}. Points: {points}.", rank=rank, count=now.count, points=points
    )


def next_step(now: TournamentState) -> str:
    """What a player is waiting for."""
    if not now.you or now.status == "over":
        return ""
    if now.games and now.games[-1].status == "starting":
        game = now.games[-1]
        return tr("Get ready: you are {mark} against {name}.", mark=game.mark, name=game.opponent)
    if now.you.resting:
        return tr("You are on a break.")
    is_waiting = now.status == "playing" and not now.you.playing
    return tr("Finding you an opponent...") if is_waiting else ""


def last_result(now: TournamentState) -> str:
    game = _last_finished(now)
    return _outcome(game) if game else ""


def news(
    before: TournamentState | None, now: TournamentState, *, with_results: bool = False
) -> Iterator[str]:
    """Without `with_results`, the game's own view has told how it ended."""
    if before is None:
        yield describe(now)
    if before and not now.you:
        yield from _comings(before, now)
    if not before or _stage_of(before) != _stage_of(now):
        if before and before.status == "waiting" and now.status == "playing":
            yield tr("The tournament has started.")
        yield stage(now, now.remaining_ms / 1000)
    is_new_result = _last_finished(now) != (before and _last_finished(before))
    if is_new_result and with_results:
        yield last_result(now)
    has_ended = now.status == "over" and (before is None or before.status != "over")
    if has_ended:
        yield from lines(now)
    if is_new_result or has_ended:
        yield from filter(None, [place(now)])
    if (step := next_step(now)) and step != (before and next_step(before)):
        yield step


def projector_note() -> str:
    return tr("For the projector. This link runs the tournament, so keep it to yourself:")


def ending(now: TournamentState) -> Question:
    if now.status == "playing":
        text = tr("End the tournament? The games in play get two more minutes.")
    elif now.status == "finishing":
        text = tr("End it at once? The games in play are drawn.")
    else:
        text = tr("End the tournament?")
    return Question(text, tr("Play on"), tr("End it"))


def removing(player: Contestant) -> Question:
    text = tr("Remove {name}? The others keep their points.", name=player.name)
    return Question(text, tr("Cancel"), tr("Remove"))


def _comings(before: TournamentState, now: TournamentState) -> Iterator[str]:
    earlier, later = ({player.number: player for player in each.players} for each in (before, now))
    for number in sorted(later.keys() - earlier.keys()):
        yield tr("{name} joined.", name=wording.label_of(later[number]))
    for number in sorted(earlier.keys() - later.keys()):
        yield tr("{name} was removed.", name=earlier[number].name)


def _stage_of(now: TournamentState) -> tuple[object, ...]:
    return now.status, now.paused, now.minutes


def _last_finished(now: TournamentState) -> OwnGame | None:
    return next((g for g in reversed(now.games) if g.status not in UNFINISHED), None)


def _outcome(game: OwnGame) -> str:
    name = wording.local_name(game.opponent)
    return {
        "won": tr("You beat {name}.", name=name),
        "lost": tr("You lost to {name}.", name=name),
        "drawn": tr("You drew with {name}.", name=name),
    }.get(game.status, tr("Your game with {name} was called off.", name=name))


def _note(now: TournamentState, player: Contestant) -> str:
    if player == now.you:
        return tr("you")
    if now.status == "over":
        return ""
    if not player.online:
        return tr("offline")
    return tr("playing") if player.playing else tr("on a break") if player.resting else ""


def _ordinal(number: int) -> str:
    endings = {1: tr("{n}st", n=number), 2: tr("{n}nd", n=number), 3: tr("{n}rd", n=number)}
    usual = tr("{n}th", n=number)
    return usual if number % 100 in (11, 12, 13) else endings.get(number % 10, usual)
