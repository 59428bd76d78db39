"""What clients may see of a tournament: no tokens, no identities, no nodes."""

from collections.abc import Mapping

from velha_protocol.replies import (
    CLASSIC,
    Contestant,
    LiveGame,
    OwnGame,
    TournamentState,
    TournamentSummary,
)
from velha_server.rooms.room import Room
from velha_server.tournaments.scores import ranks, scores
from velha_server.tournaments.tournament import OVER, WAITING, Pairing, Tournament

# Unless it is in full, a state has this much, so its size does not grow with the tournament's.
LEADERS = 10
LATEST_ARRIVALS = 30
GAMES_IN_THE_END = 100


def summary(tournament: Tournament, now: int) -> TournamentSummary:
    return TournamentSummary(
        tournament.code,
        tournament.status,
        tournament.rules,
        tournament.minutes,
        tournament.clock.left(now),
        len(tournament.listed),
    )


class Table:
    """One version of a tournament, worked out once for all who are shown it."""

    def __init__(self, tournament: Tournament) -> None:
        self.tournament = tournament
        self._scores = scores(tournament)
        busy = tournament.busy
        self.lines = {n: self._line(n, rank, n in busy) for n, rank in ranks(tournament).items()}

    def state(self, number: int | None, is_full: bool, now: int) -> TournamentState:
        """`number` is that of the entrant whom it is for."""
        tournament, players = self.tournament, list(self.lines.values())
        if not (is_full or tournament.status == OVER):
            is_waiting = tournament.status == WAITING
            players = players[-LATEST_ARRIVALS:] if is_waiting else players[:LEADERS]
        # While it runs, the last result and the next game.
        latest = GAMES_IN_THE_END if tournament.status == OVER else 2
        return TournamentState(
            tournament.code,
            tournament.status,
            tournament.rules,
            tournament.minutes,
            tournament.clock.left(now),
            len(self.lines),
            players,
            tournament.paused_at is not None,
            None if number is None else self.lines.get(number),
            ()
            if number is None
            else [self._own(g, number) for g in self.games_of(number)[-latest:]],
        )

    def games_of(self, number: int) -> list[Pairing]:
        return self._scores[number].games

    def live(self, games: list[Pairing], rooms: Mapping[str, Room], count: int) -> list[LiveGame]:
        """Return the first few of these games, by their players' ranks."""

        def places(game: Pairing) -> list[int]:
            return sorted(self.lines[number].rank for number in (game.x, game.o))

        listed = (g for g in games if g.room in rooms and {g.x, g.o} <= self.lines.keys())
        return [self._live(game, rooms[game.room]) for game in sorted(listed, key=places)[:count]]

    def _line(self, number: int, rank: int, is_playing: bool) -> Contestant:
        entrant, score = self.tournament.entrants[number], self._scores[number]
        return Contestant(
            number,
            entrant.seat.name,
            rank,
            score.points,
            len(score.beaten),
            len(score.drawn),
            score.losses,
            entrant.seat.is_present,
            is_playing,
            entrant.is_resting,
            entrant.seat.is_automated,
        )

    def _own(self, game: Pairing, number: int) -> OwnGame:
        mark, opponent = ("X", game.o) if game.x == number else ("O", game.x)
        if game.outcome in ("X", "O"):
            status = "won" if game.outcome == mark else "lost"
        else:
            status = game.outcome or ("playing" if game.is_in_play else "starting")
        return OwnGame(game.room, self.tournament.name_of(opponent), mark, status)

    def _live(self, game: Pairing, room: Room) -> LiveGame:
        position, name_of = room.game, self.tournament.name_of
        return LiveGame(
            game.room,
            name_of(game.x),
            name_of(game.o),
            position.rows,
            None if position.result else position.turn,
            divmod(position.moves[-1], position.rules.size) if position.moves else None,
            position.result,
            None if position.rules.variant == CLASSIC else position.boards,
        )
