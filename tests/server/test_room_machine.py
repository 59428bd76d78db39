"""Drives a room through everything that can happen to it, beside a model that shares no code."""

from collections import Counter
from types import SimpleNamespace

import msgspec
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.support.room_model import GAMES, MINUTE, RoomModel
from velha_game.clock import TimeControl
from velha_game.values import make_rules
from velha_net.serving.handler import frame
from velha_protocol.replies import Refusal
from velha_protocol.requests import Claim, Draw, Leave, Move, Quit, Rematch, Resign, Undo
from velha_server.hub.state_encoder import StateEncoder
from velha_server.rooms import actions, reconcile, seating, view
from velha_server.rooms.outages import NEVER, WayStatus
from velha_server.store import rows

seats = st.integers(0, 1)
coordinates = st.sampled_from([-1, 0, 1, 2, 3, 4, 8, 9])
variants = st.sampled_from(list(GAMES))
CONTROLS = [TimeControl(), *map(TimeControl.parse, ["100", "3+2", "1h"])]
REQUESTS = {
    kind.__name__.lower(): kind() for kind in (Resign, Draw, Claim, Undo, Rematch, Quit, Leave)
}


def all_work(way):
    return WayStatus("server_stopped")


class RoomMachine(RuleBasedStateMachine):
    def __init__(self, seen):
        super().__init__()
        self.seen = seen

    @initialize(
        variant=variants,
        control=st.sampled_from(CONTROLS),
        bot=st.sampled_from([None, None, "easy"]),
    )
    def create(self, variant, control, bot):
        self.node, self.restarted_at = 1, NEVER
        increment = control.increment if control.time else None
        self.model = RoomModel(variant, control.clock or control.time, bool(bot), increment)
        rules = control.applied_to(make_rules(variant=variant))
        self.room = seating.open_room("K7M2QX", self.guest(0), rules, 0, bot=bot)
        self.connections = [1, None]
        self.sent = []
        self.encoder = StateEncoder(SimpleNamespace(now=lambda: self.now))

    @property
    def now(self):
        return self.model.now

    def guest(self, seat):
        return seating.Guest(f"token{seat}", self.node)

    def expect(self, outcome, code):
        assert (outcome.code if isinstance(outcome, Refusal) else None) == code
        if code is None:
            assert outcome is self.room or outcome.seq == self.room.seq + 1
            assert outcome.may_follow(self.room)
            self.room = outcome

    def act(self, seat, action, code):
        self.expect(actions.apply(self.room, seat, action, self.now), code)

    def reconciled(self, room, now):
        node, at = self.node, self.restarted_at
        membership = reconcile.Membership(node, frozenset([node]), node, at, restarted_at=at)
        return reconcile.reconcile(room, now, membership, self.connections, 0, all_work)

    def reconcile(self):
        self.expect(self.reconciled(self.room, self.now), None)
        assert self.reconciled(self.room, self.now) is self.room

    @rule(seat=seats)
    def join_or_come_back(self, seat):
        if not self.model.is_bot(seat):
            code = self.model.arrive(seat)
            self.expect(seating.join(self.room, self.guest(seat), self.now), code)
            if code is None:
                self.connections[seat] = self.room.seats[seat].connection

    @rule(seat=seats, row=coordinates, col=coordinates)
    def try_any_move(self, seat, row, col):
        if seat in self.model.present:
            move = Move(row, col, self.model.number, self.model.ply)
            code = self.model.move(seat, (row, col))
            self.act(seat, move, code)
            if code is None:
                self.sent.append((seat, move, self.model.taken_back))

    @precondition(lambda self: self.model.status == "playing")
    @rule(pick=st.integers(0, 80), count=st.sampled_from([1, 2, 5, 8, 30, 81]))
    def play_on(self, pick, count):
        for _ in range(count):
            if self.model.status == "playing":
                self.join_or_come_back(self.model.mover)
                legal = self.model.game.legal()
                self.try_any_move(self.model.mover, *legal[pick % len(legal)])

    @precondition(lambda self: self.sent)
    @rule(pick=st.integers(0, 99), by_other=st.booleans())
    def repeat(self, pick, by_other):
        seat, move, taken_back = self.sent[pick % len(self.sent)]
        is_current = (move.game, taken_back) == (self.model.number, self.model.taken_back)
        before = self.room
        outcome = actions.apply(before, seat ^ by_other, move, self.now)
        if is_current or move.game != self.model.number:
            self.expect(outcome, None if is_current and not by_other else "stale")
        assert outcome is before or outcome.code == "stale"

    @rule(seat=seats, action=st.sampled_from([Resign(), Quit(), Leave()]))
    def stop(self, seat, action):
        self.ask(seat, action)

    @rule(seat=seats, action=st.sampled_from([Claim(), Draw(), Undo()]))
    def ask(self, seat, action):
        if self.connections[seat]:
            self.act(seat, action, getattr(self.model, type(action).__name__.lower())(seat))
            if isinstance(action, Leave):
                self.connections[seat] = None

    @precondition(lambda self: self.model.status == "over")
    @rule(seat=seats, variant=st.none() | variants)
    def ask_rematch(self, seat, variant):
        if self.connections[seat]:
            self.act(seat, Rematch(variant=variant), self.model.rematch(seat, variant))

    @rule(seat=seats, action=st.sampled_from([Draw(), Undo()]), stays=st.booleans())
    def ask_in_turn(self, seat, action, stays):
        for asker in (seat, 1 - seat):
            self.join_or_come_back(asker)
            if not stays:
                self.ask(asker, Quit())
            self.ask(asker, action)

    @rule()
    def think_for_an_hour(self):
        for seat in (0, 1):
            self.join_or_come_back(seat)
        self.wait(3600)

    @rule(seat=seats)
    def offer_a_draw_and_play_on(self, seat):
        for arriving in (0, 1):
            self.join_or_come_back(arriving)
        self.ask(seat, Draw())
        self.play_on(pick=0, count=2)

    @rule(seat=seats)
    def ask_rematch_at_any_time(self, seat):
        self.ask_rematch(seat, None)

    @rule(seat=seats)
    def drop(self, seat):
        if self.connections[seat]:
            self.connections[seat] = None
            self.model.drop(seat)
            self.reconcile()

    @rule(seconds=st.sampled_from([1, 39, 59, 60, 100, 3600]))
    def wait(self, seconds):
        self.model.wait(seconds * 1000)
        self.reconcile()

    @rule(seat=seats, seconds=st.sampled_from([59, 60]), action=st.sampled_from([Claim(), Leave()]))
    def give_up_on_the_opponent(self, seat, seconds, action):
        self.drop(1 - seat)
        self.join_or_come_back(seat)
        self.wait(seconds)
        self.ask(seat, action)

    @precondition(lambda self: self.model.status == "waiting")
    @rule(seconds=st.sampled_from([60, 3600]))
    def join_a_creator_who_has_gone(self, seconds):
        self.drop(0)
        self.join_or_come_back(1)
        self.wait(seconds)

    @rule()
    def restart(self):
        self.room = msgspec.json.decode(rows.encode(self.room), type=type(self.room))
        self.model.now += 1  # A store's clock moves on when a server starts.
        self.node, self.restarted_at = self.node + 1, self.now
        self.connections = [None, None]
        self.model.restart()
        self.reconcile()

    @invariant()
    def a_player_who_is_present_can_end_the_game(self):
        """By resigning, at once; or with no loss, by waiting for an opponent who stays away."""
        for seat in (0, 1):
            if self.connections[seat] and self.room.status == "playing":
                assert actions.apply(self.room, seat, Resign(), self.now).status == "over"
                if 1 - seat not in self.model.present:
                    self.check_waiting_it_out(seat)

    def check_waiting_it_out(self, seat):
        room, later = self.room, self.now + (60 * MINUTE if self.model.is_slow else MINUTE)
        if room.seat_to_move == seat:  # Or their own clock might run out.
            move = Move(*self.model.game.legal()[0])
            room = actions.apply(room, seat, move, self.now)
        room = self.reconciled(room, later)
        if room.status == "playing":
            room = actions.apply(room, seat, Claim(), later)
        assert room.game.result.winner in (None, self.model.mark(seat))

    @invariant()
    def can_lists_what_the_rules_and_the_model_take(self):
        for seat, player in enumerate(view.state(self.room, self.now).players):
            if self.connections[seat]:
                taken = {n for n, request in REQUESTS.items() if self.is_taken(seat, request)}
                assert taken == {name for name in REQUESTS if self.model.takes(seat, name)}
                has_hint = self.model.has_bot and self.model.status == "playing"
                taken |= {"chat", "hint"} if has_hint and self.model.mover == seat else {"chat"}
                assert sorted(player.can) == sorted(taken)
                self.seen.update(f"can {name}" for name in taken)
            elif seat in self.model.left:
                assert player.can == []

    def is_taken(self, seat, request):
        return not isinstance(actions.apply(self.room, seat, request, self.now), Refusal)

    @invariant()
    def the_encoder_keeps_nothing_that_has_changed(self):
        assert self.encoder.frame(self.room) == frame(view.state(self.room, self.now))

    @invariant()
    def the_state_is_the_models(self):
        state, model = view.state(self.room, self.now), self.model
        marks = {cell: "XO"[ply % 2] for ply, cell in enumerate(model.game.moves)}
        side = range(model.game.size)
        board = tuple("".join(marks.get((r, c), ".") for c in side) for r in side)
        assert (state.board, state.status, state.game) == (board, model.status, model.number)
        assert (state.ply, state.practice) == (model.ply, model.taken_back > 0)
        assert (state.result and (state.result.winner, state.result.reason)) == model.ending
        assert state.paused == model.paused
        assert state.remaining_ms == model.remaining
        assert [p.time_ms for p in state.players] == [
            model.time_of(s) for s in range(model.players)
        ]
        if model.variant == "ultimate" and model.status == "playing":
            assert sorted(state.legal) == model.game.legal()
        assert [
            (p.mark, p.wins, p.online, p.left, p.rematch, p.quit, p.draw) for p in state.players
        ] == [
            (
                model.mark(s),
                model.wins[s],
                s in model.present,
                s in model.left,
                s in model.asked,
                s in model.has_quit,
                s in model.offering,
            )
            for s in range(model.players)
        ]
        assert [(p.claim_in_ms, p.call_off_in_ms) for p in state.players] == [
            (model.claim_in(s), model.call_off_in(s)) for s in range(model.players)
        ]
        assert {(e.kind, e.seat): e.ply for e in state.events} == model.events
        self.seen.update(event.kind for event in state.events)
        self.seen.update([state.paused, state.result and state.result.reason])
        self.seen["practice"] += state.practice
        self.seen["quit"] += any(player.quit for player in state.players)
        self.seen["ultimate line"] += bool(state.boards and state.result and state.result.line)


@pytest.mark.parametrize("variant", GAMES)
@pytest.mark.parametrize(
    ("clock", "is_creator_gone", "ending"),
    [("3+2", False, ("O", "timeout")), ("1h", True, (None, "called_off"))],
)
def test_endings_that_chance_seldom_reaches(variant, clock, is_creator_gone, ending):
    machine = RoomMachine(Counter())
    machine.create(variant, TimeControl.parse(clock), None)
    if is_creator_gone:
        machine.drop(0)
    machine.join_or_come_back(1)
    machine.wait(3600)
    machine.the_state_is_the_models()
    assert machine.model.ending == ending


def test_a_room_does_what_the_model_does():
    seen = Counter()
    run_state_machine_as_test(
        lambda: RoomMachine(seen), settings=settings(max_examples=300, stateful_step_count=40)
    )
    # Or the test could pass by never getting anywhere.
    endings = {"line", "ultimate line", "resign", "timeout", "abandoned", "agreed", "called_off"}
    assert endings | {"player_away", "server_stopped", "practice", "quit"} <= set(+seen)
    assert {"taken_back", "draw_declined", *(f"can {name}" for name in REQUESTS)} <= set(+seen)
