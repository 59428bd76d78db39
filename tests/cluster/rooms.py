"""Rooms and changes for tests that talk to a store directly."""

from msgspec.structs import replace

from velha_game.values import make_rules
from velha_server.hub import matchmaker
from velha_server.rooms import actions, seating
from velha_server.rooms.seating import Guest
from velha_server.store.base import Change


def waiting(code, host="ana", *, clock=None, **options):
    guest = Guest(f"{code}-0", 1, host.title(), host)
    return seating.open_room(code, guest, make_rules(clock=clock), 0, **options)


def joined(room, guest="rui"):
    way = matchmaker.pair if room.is_quick else seating.join
    return Change(room, way(room, Guest(f"{room.code}-1", 1, guest.title(), guest), 0))


def touched(room):
    return Change(room, room.changed(0))


def won(room, seat=0):
    played = replace(room, game=room.game.after(0).after(1))  # Or it would not be rated.
    return Change(room, actions.forfeit(played, 1 - seat, "resign", 0))


async def keep(store, *changes):
    """Write changes that must succeed, and return the last one's room."""
    assert await store.write(changes) == set()
    return changes[-1].after


async def add(store, code, host="ana", **options):
    return await keep(store, Change(None, waiting(code, host, **options)))


async def add_game(store, code, host="ana", guest="rui", **options):
    return await keep(store, joined(await add(store, code, host, **options), guest))
