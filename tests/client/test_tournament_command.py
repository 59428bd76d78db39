"""`velha tournament`, and the other commands at a tournament, in plain mode."""

import asyncio

import pytest

from tests.support.tournaments import Hall
from tests.support.wire import X_WINS, play
from velha_client import Refused, Session

LINKS = r"(http://\S+/t/(\w+))\n[\s\S]*\1#(\S+)\n"


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--results", "out.txt"], "must end in .csv or .json"),
        (["--results", "no/such/folder/out.csv"], "cannot be written"),
        (["--clock", "2d"], "less than an hour"),
        (["--server", "127.0.0.1:1"], "--host is for a server of your own"),
    ],
)
async def test_what_cannot_work_is_refused_at_the_start(run, options, complaint):
    ending = await run("velha", "tournament", "--host", "127.0.0.1", "--port", 0, *options)
    assert (ending.status, complaint in ending.err) == (2, True)


async def test_a_shared_servers_tournament_is_run_from_a_pipe(server, connect, spawn, tmp_path):
    results = tmp_path / "turma ç.CSV"
    organiser = await spawn(
        "velha", "tournament", "--server", server.url, "--size", 3, "--results", results
    )
    hall = Hall(server, connect)
    link, hall.code, _ = (await organiser.expect(LINKS)).groups()
    await organiser.expect("3x3, 3 in a row, 2 min \\+ 2 s, for 30 min")
    assert not results.exists()
    organiser.type("start\n")  # It waits for two players.
    ana, rui = await hall.enter("Ana"), await hall.enter("Rui")
    await organiser.expect("has started")
    await hall.begin_games(ana, rui)
    await hall.enter("Rute")
    await organiser.expect("Rute joined")
    organiser.type("remove ru\nremove RUTE\n")
    await organiser.expect("More than one name starts with ru.\n(.*\n)*Rute was removed")
    await play(ana, rui, X_WINS)
    organiser.type("end\n")
    ending = await organiser.ending()
    assert (ending.status, "1  Ana     1 " in ending.out) == (0, True)
    assert results.read_text("utf-8-sig").splitlines()[1] == "1,Ana,1,0,0,1,,1"

    for command in (["join", link, "--name", "Late"], ["watch", hall.code, "--server", server.url]):
        late = await (await spawn("velha", *command)).ending()
        assert (late.status, "1  Ana     1 " in late.out) == (0, True)


async def test_a_player_who_was_renamed_comes_back_as_themselves(server, connect, spawn, run):
    hall = Hall(server, connect)
    await hall.open()
    join = ("velha", "join", hall.code, "--server", server.url)
    assert "needs your name" in (await run(*join)).err
    for name in ("Bia", "Rui"):  # Two people share this folder.
        assert "Your place is kept" in (await run(*join, "--name", name, stdin="quit\n")).err
    await hall.organiser.do("rename", player=0, name="Beatriz")
    bia = await spawn(*join, "--name", "Bia")
    bia.type("break\n")
    await bia.expect("You are on a break")
    assert await hall.column("resting") == {"Beatriz": True, "Rui": False}
    assert (await run("velha", "resume", "--list")).out.endswith(f"/t/{hall.code}\n")


async def test_a_token_that_another_terminal_replaced_is_passed_over(server, connect, spawn, run):
    hall = Hall(server, connect)
    await hall.open()
    join = ("velha", "join", hall.code, "--server", server.url, "--name", "Bia")
    first = await spawn(*join)
    await first.expect("waiting for the start")
    second = await spawn(*join)
    assert "opened somewhere else" in (await first.ending()).err
    assert (await run(*join, stdin="quit\n")).status == 0
    assert ((await second.ending()).status, (await hall.table())["count"]) == (1, 1)


async def test_a_request_that_a_drop_held_up_stays_out_of_the_next_game(server, connect, stack):
    hall = Hall(server, connect)
    (rui,) = await hall.open("Rui")
    bia = await stack.enter_async_context(Session(server.url, name="Bia"))
    await bia.enter(hall.code)
    await hall.start(rui)
    first = await anext(bia.games())
    connection, is_lost = bia._channel._connection, asyncio.Event()

    async def lose(*arguments, **options):
        is_lost.set()

    connection.send = lose
    resigning = asyncio.create_task(bia.resign())
    await is_lost.wait()
    await rui.do("resign")
    await hall.begin_games(rui)
    connection.transport.abort()
    with pytest.raises(Refused, match="next game"):
        await resigning
    assert (bia.state.room != first.room, bia.state.status) == (True, "playing")


async def test_next_finds_another_opponent_after_a_quick_match(server, connect, spawn):
    rui, eva = await connect(server), await connect(server)
    await rui.do("quick", name="Rui", secret="r" * 22)
    bia = await spawn("velha", "quick", "--server", server.url)
    await rui.until(status="playing")
    await rui.do("leave")
    await rui.do("quick", name="Rui", secret="r" * 22)
    bia.type("next\n")
    await bia.expect("Looking for someone new")
    assert (await eva.do("quick", name="Eva"))["room"] == rui.room
    await bia.expect("Waiting for an opponent")
