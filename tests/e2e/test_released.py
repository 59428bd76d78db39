"""Each release's commands play against today's, both ways round."""

import json
import pickle
from datetime import datetime, timedelta, timezone

import pytest

from tests.support.releases import since_a7f1d12
from tests.support.services import OpenBroker
from velha_client import Game, Refused, Session

# Prints the public API as JSON: each name, its members, and their parameters.
DESCRIBE_API = """
import inspect, json, velha_client
def parameters(member):
    found = inspect.signature(member).parameters.values() if inspect.isfunction(member) else ()
    return [f"{each.name} {each.kind.name} {each.default!r}" for each in found]
print(json.dumps({
    f"{name}.{member}": parameters(getattr(kind, member))
    for name in velha_client.__all__ for kind in [getattr(velha_client, name)]
    for member in dir(kind) if member == "__init__" or not member.startswith("_")
}))
"""


@pytest.fixture
def sides(released, old):
    """The variables of the server, and of its clients."""
    return (released, {}) if old == "server" else ({}, released)


@pytest.fixture
async def server(sides, spawn, tmp_path):
    where = ("--host", "127.0.0.1", "--port", 0, "--data", tmp_path / "data")
    return await (await spawn("velha", "serve", *where, env=sides[0])).ready()


@pytest.mark.parametrize("old", ["server", "clients"])
async def test_a_rated_game_across_versions(sides, server, spawn, run, tmp_path):
    client_env = sides[1]
    where = ("--server", server.url)
    ana_env, rui_env = ({**client_env, "VELHA_HOME": str(tmp_path / name)} for name in "ar")
    ana = await spawn("velha", "quick", *where, "--name", "Ana", env=ana_env)
    await ana.expect("Waiting for an opponent")
    rui = await spawn("velha", "quick", *where, "--name", "Rui", env=rui_env)
    ana.type("say hello\n0 0\n0 1\n0 2\n")
    ending = await rui.ending("1 0\n1 1\n")
    assert (ending.status, (await ana.ending("")).status) == (0, 0)
    assert "Ana says: hello" in ending.out and "Ana (X) wins" in ending.out
    assert "1516" in (await run("velha", "top", *where, env=ana_env)).out


@since_a7f1d12
@pytest.mark.parametrize("old", ["server", "clients"])
async def test_a_game_through_a_broker_across_versions(sides, spawn, run, stack, tmp_path):
    broker = stack.enter_context(OpenBroker())
    where = ("--host", "127.0.0.1", "--port", 0, "--relay", broker.url)
    ana = await spawn("velha", "host", *where, "--name", "Ana", env=sides[0])
    invite = (await ana.expect(r"velha join (velha://\S+)"))[1]
    ana.type("0 0\n0 1\n0 2\n")
    elsewhere = {**sides[1], "VELHA_HOME": str(tmp_path / "rui")}
    rui = await run("velha", "join", invite, stdin="1 0\n1 1\n", env=elsewhere)
    assert (rui.status, "Ana (X) wins" in rui.out) == (0, True)


@since_a7f1d12
@pytest.mark.parametrize("old", ["server", "clients"])
async def test_a_guest_is_told_that_the_host_has_closed(sides, spawn, tmp_path):
    ana = await spawn("velha", "host", "--host", "127.0.0.1", "--port", 0, env=sides[0])
    invite = (await ana.expect(r"velha join (http://\S+)"))[1]
    rui = await spawn("velha", "join", invite, env={**sides[1], "VELHA_HOME": str(tmp_path / "r")})
    await rui.expect("Waiting for Player 1")
    ana.child.terminate()
    await rui.expect("The host has closed the game")


@since_a7f1d12
@pytest.mark.parametrize("old", ["server", "clients"])
@pytest.mark.parametrize("command", ["ban", "close"])
async def test_a_removal_across_versions(old, sides, server, spawn, run, tmp_path, command):
    in_brazil = {**sides[1], "TZ": "BRT3"}
    ana = await spawn("velha", "new", "--server", server.url, "--name", "Ana", env=in_brazil)
    code = (await ana.expect(r"/r/(\w+)"))[1]
    words = ("ban", "Ana", "--for", "1h") if command == "ban" else ("close", code)
    done = await run("velha", "admin", *words, "--yes", "--data", tmp_path / "data", env=sides[0])
    if command == "close":
        await ana.expect("has closed this room, or taken your seat away")
        return
    end = datetime.fromisoformat(done.out.partition("until ")[2][:16] + "Z")
    local = f"{end.astimezone(timezone(timedelta(hours=-3))):%F %H:%M}."
    ending = await ana.ending()
    assert ending.status == 1
    assert ending.err.endswith(f"until {local if old == 'server' else f'{end:%F %H:%M} UTC.'}\n")


@pytest.mark.parametrize("old", ["server"])
async def test_a_released_servers_refusal_is_given_a_reason(server):
    async def reason_for(request):
        with pytest.raises(Refused) as caught:
            await request()
        return caught.value.reason

    async with Session(server.url) as ana, Session(server.url) as rui:
        await rui.join((await ana.create()).room)
        assert await reason_for(rui.claim) == "unknown"
        await rui.resign()
        assert await reason_for(rui.claim) == "not_playing"
        await ana.leave()
        assert await reason_for(rui.rematch) == "opponent_left"


async def test_the_public_api_has_only_grown(released, run):
    then, now = [
        json.loads((await run("python", "-c", DESCRIBE_API, env=env)).out) for env in (released, {})
    ]
    assert "Session.move" in then
    assert [name for name in then if name not in now or set(then[name]) - set(now[name])] == []


@since_a7f1d12
async def test_a_game_that_a_bot_pickled_still_loads(released, run):
    code = "import pickle, velha_client as v; print(pickle.dumps({v.Game().after(1, 1): 7}).hex())"
    learnt = pickle.loads(bytes.fromhex((await run("python", "-c", code, env=released)).out))
    assert learnt[Game().after(1, 1)] == 7
    assert len(next(iter(learnt)).after(0, 0).legal_moves) == 7


@pytest.mark.parametrize("old", ["server"])
async def test_a_released_server_never_starts_the_wrong_game(server, run):
    async def is_too_old(request):
        with pytest.raises(Refused, match="too old"):
            await request
        return True

    async with Session(server.url) as ana, Session(server.url) as rui:
        assert await is_too_old(ana.create(variant="ultimate", public=True))
        assert await is_too_old(ana.quick(variant="ultimate"))
        assert await is_too_old(ana.create(bot="hard"))
        assert await is_too_old(ana.top(variant="ultimate"))
        assert (await rui.rooms()).rooms == []
        await rui.join((await ana.create()).room)
        for request in (rui.draw, rui.hint, rui.undo):
            assert await is_too_old(request())
        await rui.resign()
        assert await is_too_old(rui.rematch(size=6))
        assert not any(player.rematch for player in rui.state.players)
    ending = await run("velha", "new", "--server", server.url, "--variant", "ultimate")
    assert (ending.status, "too old" in ending.err) == (1, True)


@pytest.mark.parametrize("old", ["clients"])
async def test_a_released_client_is_told_to_upgrade_and_never_plays_ultimate(
    sides, server, run, spawn
):
    async with Session(server.url) as ana:
        room = (await ana.create(variant="ultimate", public=True)).room
        where = ("--server", server.url)
        assert room not in (await run("velha", "rooms", *where, env=sides[1])).out
        for command in ("join", "watch"):
            ending = await run("velha", command, room, *where, env=sides[1])
            assert (ending.status, "Upgrade Velha" in ending.err) == (1, True)

        await ana.leave()
        rui = await spawn("velha", "join", (await ana.create()).room, *where, env=sides[1])
        await ana.wait_for(lambda state: state.status == "playing")
        await ana.resign()
        await ana.rematch(variant="ultimate")
        rui.type("rematch\n")
        state = await ana.wait_for(lambda state: state.players[1].rematch)
        assert (state.status, state.players[1].proposal) == ("over", None)
