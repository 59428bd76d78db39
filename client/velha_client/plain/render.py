"""A game as lines of text: one sentence for each event, and the board."""

import math
from collections.abc import Collection, Iterator, Sequence

from velha_client.play.controller import Controller, progress
from velha_client.play.invitation import Invitation
from velha_client.text import wording
from velha_client.text.drawing import needs_ascii, qr_rows
from velha_client.text.i18n import tr
from velha_protocol.replies import Cell, Review, State


def board_lines(rows: Sequence[str], winning: Collection[Cell] | None = None) -> list[str]:
    def cell(row: int, col: int) -> str:
        return f"[{rows[row][col]}]" if (row, col) in (winning or ()) else f" {rows[row][col]} "

    numbers = range(len(rows))
    heading = "    " + "".join(f" {col} " for col in numbers)
    body = [f"  {row} " + "".join(cell(row, col) for col in numbers) for row in numbers]
    return [line.rstrip() for line in (heading, *body)]


def news(before: State | None, controller: Controller) -> Iterator[str]:
    """Tell what changed between `before` and the controller's state."""
    state = controller.state
    yield from wording.rollback_news(before, state)
    yield from wording.presence_news(before, state, controller.seats)
    if (removal := controller.removal) and not controller.is_banned:
        yield wording.removal_news(removal.cause)
    if state.paused and not (before and before.paused):
        yield wording.pause_news(state.paused)
        yield tr("No clock or claim runs until both players are here.")
    if before is None or progress(before) != progress(state):
        is_new_game = before is None or before.game != state.game or before.status == "waiting"
        if is_new_game and len(state.players) == 2:
            yield _line_up(state)
        if state.last and (is_new_game or (before and before.ply != state.ply)):
            mark = "X" if state.ply % 2 else "O"
            yield wording.describe_move(wording.name_of(state.players, mark), mark, state.last)
        yield from position(controller)
    if state.watchers != (before.watchers if before else 0) and state.watchers is not None:
        yield tr("Watching: {count}.", count=state.watchers)


def position(controller: Controller) -> Iterator[str]:
    state = controller.state
    if state.status == "waiting":
        yield tr("Waiting for an opponent.")
        return
    if len(state.players) < 2:
        return  # The room closed before its game began.
    yield from board_lines(state.board, state.result.line if state.result else None)
    if state.result:
        yield from filter(None, [wording.headline(state.result, controller.mark)])
        yield wording.verdict(state.result, state.players)
        score = ", ".join(
            f"{wording.local_name(player.name)} ({player.mark}) {player.wins}"
            for player in state.players
        )
        yield tr("Score: {score}.", score=score)
    else:
        yield _turn(controller)


def review_pages(review: Review) -> Iterator[list[str]]:
    """Yield the lines of each move in turn."""
    game = review.summary
    x, o = (wording.name_of(game.players, mark) for mark in "XO")
    yield [_heading(game.game, x, o, wording.describe_rules(game.rules))]
    for number, step in enumerate(review.steps, 1):
        move = wording.describe_move(x if step.mark == "X" else o, step.mark, step.cell)
        board = board_lines(step.board, game.result.line if number == len(review.steps) else None)
        yield [f"{number}. {move}", *board, *filter(None, [wording.describe_mistake(step)])]
    yield [wording.verdict(game.result, game.players)]


def _heading(number: int, x: str, o: str, rules: str) -> str:
    return tr(
        "Game {number}: {x} (X) against {o} (O); {rules}.", number=number, x=x, o=o, rules=rules
    )


def _line_up(state: State) -> str:
    x, o = (wording.name_of(state.players, mark) for mark in "XO")
    return _heading(state.game, x, o, wording.describe_room(state))


def invitation_lines(invitation: Invitation) -> Iterator[str]:
    if invitation.is_link and not needs_ascii():  # First, or it would scroll the link away.
        yield from (*(f"    {row}" for row in qr_rows(invitation.line)), "")
    yield from (invitation.heading, "", f"    {invitation.line}", "")
    yield from invitation.notes


def _turn(controller: Controller) -> str:
    state = controller.state
    name, mark = wording.name_of(state.players, state.turn), state.turn
    if not controller.is_my_turn:
        return tr("Waiting for {name} ({mark}).", name=name, mark=mark)
    if state.remaining_ms is None:
        return tr("Your turn, {name} ({mark}): type a row and a column.", name=name, mark=mark)
    return tr(
        "Your turn, {name} ({mark}), with {seconds} s: type a row and a column.",
        name=name,
        mark=mark,
        seconds=math.ceil(state.remaining_ms / 1000),
    )
