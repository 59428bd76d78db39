"""Drives a room through everything that can happen to it, beside a model that shares no code."""

from types import SimpleNamespace

import msgspec
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from velha_game.position import make_rules
from velha_protocol.net.serving.handler import frame
from velha_protocol.replies import Refusal
from velha_protocol.requests import Claim, Leave, Move, Rematch, Resign
from velha_server.hub.state_encoder import StateEncoder
from velha_server.rooms import actions, reconcile, seating, view
from velha_server.rooms.outages import WayStatus
from velha_server.store import rows

LINES = ["012", "345", "678", "036", "147", "258", "048", "246"]
seats = st.integers(0, 1)
coordinates = st.integers(-1, 3)


def all_work(way):
    return WayStatus()


class Model:
    def __init__(self, clock):
        self.clock = clock
        self.players = 1
        self.game = 1
        self.moves = []
        self.ending = None
        self.turn_began = 0
        self.wins = [0, 0]
        self.asked = set()
        self.left = set()
        self.offline_since = {}
        self.have_met = False

    @property
    def status(self):
        return "over" if self.ending else "playing" if self.players == 2 else "waiting"

    @property
    def mover(self):
        return (len(self.moves) + self.game + 1) % 2

    def mark(self, seat):
        return "X" if (seat + self.game) % 2 else "O"

    def end(self, winner, reason):
        self.ending = (None if winner is None else self.mark(winner), reason)
        if winner is not None:
            self.wins[winner] += 1

    def move(self, seat, row, col, now):
        if self.status != "playing":
            return "not_playing"
        if seat != self.mover:
            return "not_your_turn"
        if not {row, col} <= {0, 1, 2}:
            return "out_of_range"
        if (row, col) in self.moves:
            return "occupied"
        self.moves.append((row, col))
        self.turn_began = now
        held = {str(3 * r + c) for r, c in self.moves[::-2]}
        if any(held >= set(line) for line in LINES):
            self.end(seat, "line")
        elif len(self.moves) == 9:
            self.end(None, "full")
        return None


class RoomMachine(RuleBasedStateMachine):
    @initialize(clock=st.sampled_from([None, 100]))
    def create(self, clock):
        self.now, self.node, self.started_at = 0, 1, 0
        self.room = seating.open_room("K7M2QX", self.guest(0), make_rules(clock=clock), 0)
        self.connections = [1, None]
        self.model = Model(clock)
        self.sent = []
        self.encoder = StateEncoder(SimpleNamespace(now=lambda: self.now))

    def guest(self, seat):
        return seating.Guest(f"token{seat}", self.node)

    def expect(self, outcome, code):
        assert (outcome.code if isinstance(outcome, Refusal) else None) == code
        if code is None:
            assert outcome is self.room or outcome.seq == self.room.seq + 1
            self.room = outcome

    def act(self, seat, action, code):
        self.expect(actions.apply(self.room, seat, action, self.now), code)

    def reconcile(self):
        membership = reconcile.Membership(
            self.node, frozenset([self.node]), self.node, self.started_at
        )
        self.expect(
            reconcile.reconcile(self.room, self.now, membership, self.connections, 0, all_work),
            None,
        )
        assert (
            reconcile.reconcile(self.room, self.now, membership, self.connections, 0, all_work)
            is self.room
        )

    @rule(seat=seats)
    def join_or_come_back(self, seat):
        model = self.model
        outcome = seating.join(self.room, self.guest(seat), self.now)
        if seat in model.left or (seat == model.players and model.ending):
            self.expect(outcome, "room_full" if model.players == 2 else "no_such_room")
            return
        self.expect(outcome, None)
        if seat == model.players:
            model.players = 2
        model.offline_since.pop(seat, None)
        self.connections[seat] = self.room.seats[seat].connection
        if all(self.connections) and not model.have_met:
            model.have_met, model.turn_began = True, self.now

    @rule(seat=seats, row=coordinates, col=coordinates)
    def try_any_move(self, seat, row, col):
        if self.connections[seat]:
            move = Move(row, col, self.model.game, len(self.model.moves))
            code = self.model.move(seat, row, col, self.now)
            self.act(seat, move, code)
            self.sent.append((seat, move, code is None))

    @precondition(lambda self: self.model.status == "playing")
    @rule(picks=st.lists(st.integers(0, 8), min_size=1, max_size=9))
    def play_on(self, picks):
        for pick in picks:
            self.join_or_come_back(self.model.mover)
            free = [divmod(cell, 3) for cell in range(9) if divmod(cell, 3) not in self.model.moves]
            self.try_any_move(self.model.mover, *(free[pick % len(free)] if free else (0, 0)))

    @precondition(lambda self: self.sent)
    @rule(pick=st.integers(0, 99), by_other=st.booleans())
    def repeat(self, pick, by_other):
        seat, move, was_stored = self.sent[pick % len(self.sent)]
        if was_stored:
            is_safe = move.game == self.model.game and not by_other
            before = self.room
            self.act(seat ^ by_other, move, None if is_safe else "stale")
            assert self.room is before

    @rule(seat=seats, action=st.sampled_from([Resign(), Claim(), Rematch(), Rematch(), Leave()]))
    def ask(self, seat, action):
        if self.connections[seat]:
            self.act(seat, action, getattr(self, f"_{type(action).__name__.lower()}")(seat))

    def _resign(self, seat):
        return (
            self.model.end(1 - seat, "resign") if self.model.status == "playing" else "not_playing"
        )

    def _claim(self, seat):
        away = self.now - self.model.offline_since.get(1 - seat, self.now)
        is_open = self.model.status == "playing" and self.model.have_met and away >= 60_000
        return self.model.end(seat, "abandoned") if is_open else "not_allowed"

    def _rematch(self, seat):
        model = self.model
        if not model.ending or model.left:
            return "not_allowed"
        model.asked.add(seat)
        if len(model.asked) == 2:
            model.game += 1
            model.moves, model.ending, model.asked, model.turn_began = [], None, set(), self.now
            model.have_met = all(self.connections)
        return None

    def _leave(self, seat):
        if self.model.status == "waiting":
            self.model.end(None, "abandoned")
        self._resign(seat)
        self.model.left.add(seat)
        self.model.asked.discard(seat)
        self.connections[seat] = None

    @rule(seat=seats)
    def drop(self, seat):
        if self.connections[seat]:
            self.connections[seat] = None
            self.model.offline_since[seat] = self.now
            self.reconcile()

    @rule(seconds=st.sampled_from([1, 39, 59, 60, 100]))
    def wait(self, seconds):
        self.now += seconds * 1000
        model = self.model
        is_late = model.clock and self.now - model.turn_began >= model.clock * 1000
        if model.status == "playing" and model.have_met and is_late:
            model.end(1 - model.mover, "timeout")
        self.reconcile()

    @rule()
    def restart(self):
        self.room = msgspec.json.decode(rows.encode(self.room), type=type(self.room))
        self.node, self.started_at = self.node + 1, self.now
        self.model.offline_since |= {s: self.now for s in (0, 1) if self.connections[s]}
        self.connections = [None, None]
        self.reconcile()

    @invariant()
    def the_encoder_keeps_nothing_that_has_changed(self):
        assert self.encoder.frame(self.room) == frame(view.state(self.room, self.now))

    @invariant()
    def the_state_is_the_models(self):
        state, model = view.state(self.room, self.now), self.model
        marks = {cell: "XO"[ply % 2] for ply, cell in enumerate(model.moves)}
        board = tuple("".join(marks.get((r, c), ".") for c in range(3)) for r in range(3))
        assert (state.board, state.status, state.game) == (board, model.status, model.game)
        assert (state.result and (state.result.winner, state.result.reason)) == model.ending
        assert [(p.mark, p.wins, p.online, p.left, p.rematch) for p in state.players] == [
            (
                model.mark(s),
                model.wins[s],
                bool(self.connections[s]),
                s in model.left,
                s in model.asked,
            )
            for s in range(model.players)
        ]
        is_ticking = model.clock and model.have_met and model.status == "playing"
        remaining = model.clock * 1000 - (self.now - model.turn_began) if is_ticking else None
        assert state.remaining_ms == remaining


TestRoom = RoomMachine.TestCase
TestRoom.settings = settings(max_examples=80, stateful_step_count=40)
