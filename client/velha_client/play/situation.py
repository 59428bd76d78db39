"""A room as one terminal sees it. It only reads the server's state, and knows no rule."""

from dataclasses import dataclass

from velha_client.channel import Reconnecting
from velha_protocol.replies import Player, RemovalCause, Rules, State


@dataclass(frozen=True)
class Situation:
    state: State
    seats: frozenset[int]  # This terminal's: none for a watcher, and two at a shared keyboard.
    outage: Reconnecting | None = None

    def can(self, request: str) -> bool:
        """Whether the server would take this request. In an outage, none is sent."""
        return not self.outage and any(request in player.can for player in self.own)

    @property
    def own(self) -> list[Player]:
        return [self.state.players[seat] for seat in sorted(self.seats)]

    @property
    def others(self) -> list[Player]:
        return [player for n, player in enumerate(self.state.players) if n not in self.seats]

    @property
    def opponent(self) -> Player | None:
        return self.others[0] if len(self.others) == len(self.seats) == 1 else None

    @property
    def mark(self) -> str | None:
        """This terminal's mark, if it has exactly one seat."""
        return self.own[0].mark if len(self.seats) == 1 else None

    @property
    def is_my_turn(self) -> bool:
        return any(player.mark == self.state.turn for player in self.own)

    @property
    def is_first_move_timed(self) -> bool:
        """Whether the mover's clock is not their total, as for a tournament's first moves."""
        state = self.state
        total = next((player.time_ms for player in state.players if player.mark == state.turn), 0)
        return bool(state.tournament) and state.ply < 2 and state.remaining_ms != total

    @property
    def is_queued(self) -> bool:
        return self.state.quick and self.state.status == "waiting" and bool(self.seats)

    @property
    def awaits_rematch(self) -> bool:
        return self.can("rematch") and any(player.rematch for player in self.own)

    @property
    def next_game(self) -> Rules | None:
        """The one that the opponent asks for."""
        if not (self.opponent and self.opponent.rematch):
            return None
        return self.opponent.proposal or self.state.rules

    @property
    def has_player_left(self) -> bool:
        """Whether a player has gone for good, so that nothing more can happen."""
        return any(player.left for player in self.state.players)

    @property
    def is_closed_by_host(self) -> bool:
        return self.outage is not None and self.outage.is_closed_by_host

    @property
    def removal(self) -> str | None:
        """Why this terminal's seat was taken away, or the room closed."""
        causes = [player.removed for player in self.own]
        causes += [p.removed for p in self.others if p.removed == RemovalCause.CLOSED]
        return next(filter(None, causes), None)

    @property
    def progress(self) -> tuple[int, int, str]:
        return progress(self.state)


def progress(state: State) -> tuple[int, int, str]:
    """What changes when a game moves on, and not when someone only comes or goes."""
    return state.game, state.ply, state.status
