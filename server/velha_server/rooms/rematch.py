"""Agreeing on the next game. It starts when both ask for the same, so nobody gets a surprise."""

from msgspec.structs import replace

from velha_game.clock import TimeControl
from velha_game.position import Position
from velha_game.values import level_named, make_rules
from velha_protocol.replies import CLASSIC, Code, Reason, Refusal, Rules
from velha_protocol.requests import PERFECT_ON_3_ONLY, Rematch
from velha_server.rooms.refusals import COMPUTER_ONLY, not_allowed
from velha_server.rooms.room import Room
from velha_server.rooms.seating import bot_seat


def ask_rematch(room: Room, seat: int, request: Rematch, now: int) -> Room | Refusal:
    player, opponent = room.seats[seat], room.seats[1 - seat]
    rules = _rules_asked(room.game.rules, request)
    proposal = None if rules == room.game.rules else rules
    if opponent.bot:
        return _against_bot(
            room, seat, rules, level_named(request.bot) if request.bot else None, now
        )
    if request.bot:
        return COMPUTER_ONLY
    if proposal and room.is_quick:
        return not_allowed(Reason.QUICK_MATCH, "A quick match is rated, so it keeps its game.")
    if opponent.wants_rematch and opponent.proposal == proposal:
        return _next_game(room, rules, now)
    if player.wants_rematch and player.proposal == proposal:
        return room
    return room.with_seat(seat, wants_rematch=True, proposal=proposal, has_quit=False).changed(now)


def _rules_asked(last: Rules, request: Rematch) -> Rules:
    if not request.names_a_game:
        return last
    diagonals, variant = request.diagonals or "both", request.variant or CLASSIC
    board = make_rules(request.size or 3, request.line, diagonals, variant=variant)
    return TimeControl.of(last).applied_to(board)


def _against_bot(
    room: Room, seat: int, rules: Rules, asked: str | None, now: int
) -> Room | Refusal:
    level = asked or room.seats[1 - seat].bot
    if level == "perfect" and not rules.is_solved:
        if asked:
            return Refusal(Code.BAD_MESSAGE, PERFECT_ON_3_ONLY)
        level = "hard"
    if level and level != room.seats[1 - seat].bot:  # Another opponent, so the score starts again.
        pair = (replace(room.seats[seat], wins=0), bot_seat(level))
        room = replace(room, seats=pair if seat == 0 else pair[::-1])
    return _next_game(room, rules, now)


def _next_game(room: Room, rules: Rules, now: int) -> Room:
    seats = tuple(
        replace(seat, wants_rematch=False, proposal=None, has_quit=False, next_offer_ply=0)
        for seat in room.seats
    )
    agreed = replace(
        room, seats=seats, number=room.number + 1, taken_back=0, given_moves=None, events=()
    )
    return agreed.with_new_game(Position.start(rules), now)
