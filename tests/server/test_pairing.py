"""Who plays whom in a tournament, and when its clock stands still. `bench pairing` has figures."""

import pytest
from msgspec.structs import replace

from velha_game.values import make_rules
from velha_server.rooms.outages import WayStatus
from velha_server.rooms.reconcile import Membership
from velha_server.rooms.room import Seat
from velha_server.tournaments import progress
from velha_server.tournaments.pairing import pairs
from velha_server.tournaments.tournament import PLAYING, Entrant, Pairing, opened

SECOND = 1000


def tournament(letters, games="", bots=""):
    """A game such as `ab` was won by its first letter; one such as `ab?` is in play."""
    entrants = tuple(
        Entrant(Seat(name, connection=1, node=1, is_automated=name in bots), ready_at=0)
        for name in letters
    )
    played = tuple(
        Pairing(f"R{n}", *map(letters.index, game[:2]), None if "?" in game else "X")
        for n, game in enumerate(games.split())
    )
    new = opened("T", "", make_rules(clock=30), 30, 0)
    return replace(new, status=PLAYING, entrants=entrants, games=played).with_time(1800 * SECOND, 0)


def paired(given, seconds=0):
    return [given.name_of(x) + given.name_of(o) for x, o in pairs(given, seconds * SECOND)]


@pytest.mark.parametrize(
    ("games", "seconds", "expected"),
    [
        ("ab cd", 0, ["ac", "bd"]),  # Winners meet winners.
        ("ab cd?", 119, []),
        ("ab cd?", 120, ["ba"]),
        ("ab ac bd cd?", 39, []),  # Each has yet to meet one of those who are playing.
        ("ab ac bd cd?", 40, ["ba"]),
        ("ab cd ac bd", 0, ["da", "bc"]),
    ],
)
def test_the_longer_the_wait_the_less_choosy(games, seconds, expected):
    assert paired(tournament("abcd", games), seconds) == expected


def test_with_no_game_running_the_last_opponent_will_do():
    assert paired(tournament("ab", "ab")) == ["ba"]


def test_nobody_waits_for_a_game_that_both_have_left():
    deserted = (
        tournament("abxy", "xy ab?", bots="xy").with_seat(0, node=None).with_seat(1, node=None)
    )
    assert paired(deserted) == ["yx"]


def test_whoever_has_waited_longest_chooses_first():
    assert paired(tournament("abc").with_entrant(0, ready_at=5)) == ["bc"]


def test_a_bot_that_is_ahead_waits_while_people_play():
    assert paired(tournament("abxy", "ax by xy ab?", bots="xy"), 200) == []
    assert paired(tournament("abxy", "ax by ab?", bots="xy"), 200) == ["xy"]
    assert len(paired(tournament("abxy", "xy xy xy", bots="xy"))) == 2


def advanced(given, seconds, is_link_up):
    def status_of(way):
        return WayStatus(is_working=is_link_up or not way, failed_at=100 * SECOND)

    here = {n: 1 for n, entrant in enumerate(given.entrants) if entrant.seat.node}
    facts = progress.Facts(
        seconds * SECOND, Membership(1, frozenset([1]), 1, 0), here, status_of, {}
    )
    return progress.advance(given, facts, lambda: "NEW")


def test_the_clock_stands_still_while_a_way_in_is_down_but_not_for_ever():
    paused = advanced(tournament("abc").with_seat(2, way="link"), 100, is_link_up=False)
    assert (paused.clock.left(10**9), paused.games) == (1700 * SECOND, ())
    back = advanced(paused, 200, is_link_up=True)
    assert (back.clock.left(210 * SECOND), len(back.games)) == (1690 * SECOND, 1)
    gone = advanced(paused, 400, is_link_up=False)
    assert (gone.paused_at, gone.entrants[2].is_resting, len(gone.games)) == (None, True, 1)


@pytest.mark.parametrize(("left_at", "is_paused"), [(98, True), (50, False)])
def test_someone_who_had_gone_before_the_outage_stops_no_clock(left_at, is_paused):
    away = tournament("abc").with_seat(2, way="link", node=None, offline_since=left_at * SECOND)
    assert (advanced(away, 100, is_link_up=False).paused_at is not None) == is_paused
