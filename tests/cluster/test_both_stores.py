"""What a hub may expect of a store, whichever it is."""

import pytest

from tests.cluster.rooms import add, add_game, joined, keep, touched, waiting, won
from velha_server.store import open_store
from velha_server.store.base import Change, StoreError


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return request.getfixturevalue("database") if request.param == "postgres" else None


@pytest.fixture
async def store(url, tmp_path):
    store = await open_store(url, tmp_path)
    yield store
    await store.close()


async def test_a_write_holds_only_on_the_version_it_came_from(store):
    first, second = await add(store, "A"), await add(store, "B", "中 'ç' \\ 🎲")
    current = await keep(store, joined(first))

    assert await store.write([joined(first, "eva"), touched(second)]) == {"A"}
    assert await store.write([Change(None, waiting("A", "eva"))]) == {"A"}
    assert await store.write([touched(waiting("GONE"))]) == {"GONE"}
    assert await store.load("A") == current
    assert await store.load("GONE") is None
    assert await store.load("B") == touched(second).after

    await store.delete(first)
    assert await store.load("A") == current
    await store.delete(current)
    assert await store.load("A") is None


async def test_a_commit_that_fails_keeps_nothing(store):
    other, room = await add(store, "A"), await add_game(store, "B")
    await store.query("INSERT INTO games (room, number, record) VALUES ('B', 1, 'in the way')")

    with pytest.raises(StoreError):
        await store.write([touched(other), Change(None, waiting("C")), won(room)])
    assert [await store.load(code) for code in "ABC"] == [other, room, None]
    await keep(store, touched(other))


async def test_rooms_are_found_by_token_by_listing_and_by_deadline(store):
    private = await add_game(store, "A", clock=5)
    older, newer = [await add_game(store, code, is_public=True) for code in "BC"]

    assert [await store.room_of(token) for token in ("A-0", "B-1", "D-0")] == ["A", "B", None]
    assert await store.public_rooms(0, 9) == [newer, older]
    assert await store.public_rooms(1, 1) == [older]
    await keep(store, won(newer))
    assert await store.public_rooms(0, 9) == [older]
    assert await store.due(private.deadline - 1, 9) == []
    assert await store.due(private.deadline + 10_000, 9) == ["A"]
    assert await store.due(2 * older.expires_at, 1) == ["A"]


async def test_only_one_new_room_at_a_time_waits_for_a_quick_match(store):
    rooms = [waiting(code, is_quick=True) for code in "AB"]
    assert await store.write([Change(None, room) for room in rooms]) == {"B"}
    assert await store.queue("classic") == ["A"]
    await keep(store, joined(rooms[0]))
    assert await store.queue("classic") == []
    await keep(store, Change(None, rooms[1]))


async def test_a_finished_game_is_kept_once_and_outlives_its_room(store):
    endings = [won(await add_game(store, "A")), won(await add_game(store, "B", "rui", "eva"), 1)]
    for ending in endings:
        await keep(store, ending)
        assert await store.write([ending]) == {ending.after.code}
        await store.delete(ending.after)

    assert [record.room for record in await store.history("rui", 0, 9)] == ["B", "A"]
    assert [record.room for record in await store.history("rui", 1, 1)] == ["A"]
    assert (await store.record("B", None)).result.winner == "O"
    assert await store.record("B", 2) is None
    assert await store.ranking(0, 9) == []
    assert await store.write([Change(None, waiting("A"))]) == {"A"}


async def test_rated_games_in_one_commit_build_on_each_other(store):
    first = await add_game(store, "A", is_quick=True)
    second = await add_game(store, "B", guest="eva", is_quick=True)
    await keep(store, won(first), won(second))

    table = [(line.name, line.rating, line.games) for line in await store.ranking(0, 9)]
    assert table == [("Ana", 1531, 2), ("Eva", 1485, 1), ("Rui", 1484, 1)]
    assert [(await store.standing(player)).rank for player in ("ana", "eva", "rui")] == [1, 2, 3]
    assert await store.standing("nobody") is None
    assert [side.rating_change for side in (await store.record("B", 1)).players] == [15, -15]


async def test_a_restart_keeps_the_rooms_and_the_clock_and_is_a_new_node(url, tmp_path):
    store = await open_store(url, tmp_path)
    room = await add_game(store, "A")
    await store.query("UPDATE clock SET ms = ms + $1", 2**40)
    before = await store.beat()
    await store.close()

    store = await open_store(url, tmp_path)
    after = await store.beat()
    assert await store.load("A") == room
    await store.close()
    assert after.now >= before.now >= 2**40
    assert after.membership.is_dead(before.membership.me)
    assert not after.membership.is_dead(after.membership.me)
