"""A game as lines of text: one sentence for each event, and the board."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import zip_longest

from velha_client.play.controller import Controller, progress
from velha_client.play.invitation import Invitation
from velha_client.text import ultimate, wording
from velha_client.text.analysis import describe_lead, describe_mistake, graph, legend
from velha_client.text.drawing import needs_ascii, qr_rows
from velha_client.text.i18n import tr
from velha_protocol.replies import Analysis, Cell, Result, Review, State, Step

MOST_COLUMNS = 72  # Of the graph.
_INKS = "#:-|"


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


def _diagram(shown: State | Step, result: Result | None) -> Iterable[str]:
    winning = result.line if result else None
    if not shown.boards:
        return _board_lines(shown.board, winning)
    legal = shown.legal if isinstance(shown, State) else None
    return _ultimate_lines(shown.board, shown.boards, winning, legal or ())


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
        taken_back = wording.undo_news(before, state)
        if is_new_game and len(state.players) == 2 and not taken_back:
            yield _line_up(state)
            yield from ultimate.rule_lines() if controller.is_new_to_ultimate else ()
        if taken_back:
            yield taken_back
        elif state.last and (is_new_game or (before and before.ply != state.ply)):
            mark = "X" if state.ply % 2 else "O"
            yield wording.describe_move(wording.name_of(state.players, mark), mark, state.last)
        yield from position(controller)
        if state.dead and not (before and before.dead):
            yield tr("Nobody can complete a line any more.")
    elif before.paused and not state.paused:
        yield tr("The game goes on.")
        yield _turn(controller)
    if state.watchers != (before.watchers if before else 0) and state.watchers is not None:
        yield tr("Watching: {count}.", count=state.watchers)


def position(controller: Controller) -> Iterator[str]:
    state = controller.state
    if state.status == "waiting":
        yield tr("Waiting for an opponent.")
        return
    if len(state.players) < 2:
        return  # The room closed before its game began.
    yield from _diagram(state, state.result)
    if state.result:
        yield from filter(None, [wording.headline(state.result, controller.mark)])
        yield wording.verdict(state)
        score = ", ".join(
            f"{wording.local_name(player.name)} ({player.mark}) {player.wins}"
            for player in state.players
        )
        yield tr("Score: {score}.", score=score)
    else:
        yield _turn(controller)
        if state.legal and controller.is_my_turn:
            yield " ".join(filter(None, [ultimate.where_to_play(state), ultimate.bounds(state)]))


def how_to_answer(before: State | None, controller: Controller) -> Iterator[str]:
    """Tell someone who types what they can do about a new offer, or a dead game."""
    state, opponent = controller.state, controller.opponent
    was = before.players if before else []
    if state.dead and not (before and before.dead):
        yield tr("Type draw to end the game now.")
    elif opponent and opponent.draw and not any(player.draw for player in was):
        yield tr("Type draw to accept, or play on.")
    elif opponent and opponent.proposal and all(p.proposal != opponent.proposal for p in was):
        yield tr("Type rematch to accept.")


def review_pages(review: Review, analyses: Sequence[Analysis]) -> Iterator[list[str]]:
    """Yield the lines of each move in turn."""
    game, count = review.summary, len(review.steps)
    x, o = (wording.name_of(game.players, mark) for mark in "XO")
    yield [_heading(game.game, x, o, wording.describe_rules(game.rules))]
    for number, (step, analysis) in enumerate(zip_longest(review.steps, analyses), 1):
        move = wording.describe_move(x if step.mark == "X" else o, step.mark, step.cell)
        page = [f"{number}. {move}", *_diagram(step, game.result if number == count else None)]
        if mistake := (analysis or step).mistake:
            page.append(describe_mistake(mistake))
        if analysis and not game.rules.is_solved and number < count:
            page.append(describe_lead(analysis))
        yield page
    yield [*_graph(analyses), wording.verdict(game)]


def _graph(analyses: Sequence[Analysis]) -> Iterator[str]:
    if analyses:
        width = min(MOST_COLUMNS, len(analyses) * max(1, MOST_COLUMNS // 2 // len(analyses)))
        yield f"{tr('Who stood better')} ({legend(_INKS)}):"
        yield from (f"  {row}".rstrip() for row in graph(analyses, len(analyses), width, _INKS))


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
