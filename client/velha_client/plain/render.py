"""A game as lines of text: one sentence for each event, and the board."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from velha_client.play.controller import Controller
from velha_client.play.invitation import Invitation
from velha_client.play.situation import Situation
from velha_client.presenter import actions, prompts
from velha_client.presenter.news import News
from velha_client.text import times, ultimate, wording
from velha_client.text.drawing import needs_ascii, qr_rows
from velha_client.text.i18n import tr
from velha_protocol.replies import Cell, Result, State, Step


def _board_lines(rows: Sequence[str], winning: Collection[Cell] | None) -> list[str]:
    numbers = range(len(rows))
    heading = "    " + "".join(f" {col} " for col in numbers)
    body = [
        f"  {row} " + "".join(_cell(rows[row][col], (row, col), winning) for col in numbers)
        for row in numbers
    ]
    return [line.rstrip() for line in (heading, *body)]


def _cell(mark: str, cell: Cell, winning: Collection[Cell] | None) -> str:
    return f"[{mark}]" if cell in (winning or ()) else f" {mark} "


def _ultimate_lines(
    rows: Sequence[str],
    boards: Sequence[str],
    winning: Collection[Cell] | None,
    legal: Collection[Cell],
) -> Iterator[str]:
    """A small board that is won is filled with its winner's mark. A star is a legal move."""

    def cell(row: int, col: int) -> str:
        owner = boards[row // 3][col // 3]
        mark = "*" if (row, col) in legal else owner if owner in "XO" else rows[row][col]
        return _cell(mark, (row, col), winning)

    thirds = [range(start, start + 3) for start in (0, 3, 6)]
    yield ("    " + " ".join("".join(f" {col} " for col in third) for third in thirds)).rstrip()
    for row in range(9):
        if row in (3, 6):
            yield "    " + "+".join(["-" * 9] * 3)
        parts = ("".join(cell(row, col) for col in third) for third in thirds)
        yield f"  {row} {'|'.join(parts)}".rstrip()
    yield from ultimate.owners(boards)


def diagram(shown: State | Step, result: Result | None) -> Iterable[str]:
    winning = result.line if result else None
    if not shown.boards:
        return _board_lines(shown.board, winning)
    legal = shown.legal if isinstance(shown, State) else None
    return _ultimate_lines(shown.board, shown.boards, winning, legal or ())


def changes(before: Situation | None, controller: Controller) -> Iterator[str]:
    """Tell what has happened since `before`."""
    now, state, last = controller.now, controller.now.state, before and before.state
    news = News(before, now)
    yield from (*news.of_restore(), *news.of_people())
    if state.paused and not (last and last.paused):
        yield wording.pause_news(state.paused)
        if not state.rules.is_correspondence:
            yield tr("No clock or claim runs until both players are here.")
    if news.has_moved_on:
        if news.is_new_game and len(state.players) == 2:
            yield heading(state.game, state.players, wording.describe_room(state))
            yield from ultimate.rule_lines() if controller.is_new_to_ultimate else ()
        yield from (*news.of_moves(), *position(now))
        if state.dead and not (last and last.dead):
            yield tr("Nobody can complete a line any more.")
        if before and (reminder := actions.reminder(controller)):
            yield tr("Tell {name}: {line}", name=reminder.name, line=reminder.line)
    elif last and last.paused and not state.paused:
        yield from (tr("The game goes on."), *_totals(state))
        yield _turn(now)
    if state.watchers != (last.watchers if last else 0) and state.watchers is not None:
        yield tr("Watching: {count}.", count=state.watchers)


def position(now: Situation) -> Iterator[str]:
    state = now.state
    if state.status == "waiting":
        yield tr("Waiting for an opponent.")
        return
    if len(state.players) < 2:
        return  # The room closed before its game began.
    yield from diagram(state, state.result)
    if state.result:
        yield from filter(None, [wording.headline(state.result, now.mark)])
        yield wording.verdict(state)
        score = ", ".join(
            f"{wording.local_name(player.name)} ({player.mark}) {player.wins}"
            for player in state.players
        )
        yield from () if state.tournament else [tr("Score: {score}.", score=score)]
    else:
        yield from _totals(state)
        yield _turn(now)
        if state.legal and now.is_my_turn:
            yield " ".join(filter(None, [ultimate.where_to_play(state), ultimate.bounds(state)]))


def what_to_type(before: Situation | None, now: Situation) -> Iterator[str]:
    """For someone who types, and has just been told of the changes since `before`."""
    if before is None and not now.state.tournament:
        yield tr("Type help for the commands.")
        if now.is_queued:
            yield tr("Type computer to play the computer instead.")
    if now.can("rematch") and not (now.awaits_rematch or (before and before.state.result)):
        yield tr("Type rematch, review or quit.")
    if now.state.quick and now.state.result and not (before and before.state.result):
        yield tr("Type next for another opponent.")
    prompt = prompts.prompt(now, _how_to)
    if prompt and prompt != (before and prompts.prompt(before, _how_to)):
        yield prompt.advice


def _how_to(request: str) -> str:
    return {
        "claim": tr("Type claim"),
        "draw": tr("Type draw"),
        "rematch": tr("Type rematch"),
        "next": tr("Type next"),
    }[request]


def heading(number: int, players: wording.Players, rules: str) -> str:
    x, o = wording.line_up(players)
    return tr(
        "Game {number}: {x} (X) against {o} (O); {rules}.", number=number, x=x, o=o, rules=rules
    )


def invitation_lines(invitation: Invitation) -> Iterator[str]:
    if invitation.is_link and not needs_ascii():  # First, or it would scroll the link away.
        yield from (*(f"    {row}" for row in qr_rows(invitation.line)), "")
    yield from (invitation.heading, "", f"    {invitation.line}", "")
    yield from invitation.notes


def _totals(state: State) -> Iterator[str]:
    totals = [
        f"{wording.local_name(player.name)} ({player.mark}) {_reading(player.time_ms)}"
        for player in state.players
        if player.time_ms is not None
    ]
    if totals:
        yield tr("Time left: {times}.", times=", ".join(totals))


def _turn(now: Situation) -> str:
    state = now.state
    name, mark = wording.name_of(state.players, state.turn), state.turn
    if not now.is_my_turn:
        return tr("Waiting for {name} ({mark}).", name=name, mark=mark)
    if state.remaining_ms is None or (state.rules.time and not now.is_first_move_timed):
        return tr("Your turn, {name} ({mark}): type a row and a column.", name=name, mark=mark)
    seconds = times.seconds_left(state.remaining_ms)
    return tr(
        "Your turn, {name} ({mark}), with {time}: type a row and a column.",
        name=name,
        mark=mark,
        time=times.reading(seconds) if seconds >= times.HOUR else times.span(max(1, seconds)),
    )


def _reading(milliseconds: int) -> str:
    return times.reading(times.seconds_left(milliseconds))
