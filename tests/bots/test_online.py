"""`velha bot`, and `velha local` with a bot's file."""

import signal

import pytest

from tests.support.clock import pass_time
from velha_client import Session


@pytest.fixture
async def ana(server, stack):
    return await stack.enter_async_context(Session(server.url, name="Ana"))


async def test_a_bot_joins_by_invite_takes_a_rematch_and_ends_when_left(write, spawn, ana):
    await ana.create()
    bot = await spawn("velha", "bot", write("mine.py"), ana.invite)
    for row in range(3):
        await anext(ana.turns())
        await ana.move(row, 2)
    await ana.rematch()
    assert (await anext(ana.turns())).board == ("X..", "...", "...")
    assert [player.automated for player in ana.state.players] == [False, True]
    await ana.leave()
    ending = await bot.ending()
    assert ending.status == 0
    assert "Ana (X) wins" in ending.out


async def test_a_bot_outlives_a_game_that_ends_while_it_thinks(write, spawn, ana, server):
    source = "def choose(game):\n    while game.turn == 'O': pass\n    return 2, 2"
    room = (await ana.create(clock=600)).room
    bot = await spawn("velha", "bot", write("slow.py", source), room, "--server", server.url)
    await anext(ana.turns())
    await ana.move(0, 0)
    await pass_time(server, 700)
    await bot.expect("slow ran out of time")
    await ana.rematch()
    assert (await anext(ana.turns())).last == (2, 2)


async def test_a_bot_claims_when_its_opponent_has_gone(write, spawn, server):
    async with Session(server.url, name="Ana") as ana:
        await ana.create()
        bot = await spawn("velha", "bot", write("mine.py"), ana.invite)
        await anext(ana.turns())
    await bot.expect("Ana is offline")
    await pass_time(server, 61)
    ending = await bot.ending()
    assert ending.status == 0
    assert "mine (O) wins: Ana did not come back." in ending.out


async def test_a_bot_calls_off_a_game_that_its_opponent_never_comes_to(write, spawn, server):
    async with Session(server.url, name="Ana") as ana:
        await ana.create()
    bot = await spawn("velha", "bot", write("mine.py"), ana.invite)
    await bot.expect("Ana is away")
    await pass_time(server, 61)
    ending = await bot.ending()
    assert ending.status == 0
    assert "The game was called off" in ending.out


async def test_quick_matches_go_on_until_ctrl_c(write, spawn, ana, server):
    bot = await spawn("velha", "bot", write("mine.py"), "--server", server.url, "--name", "Bia")
    await bot.expect("Waiting for an opponent")
    await ana.quick()
    await bot.expect("Bia .X. against Ana")
    await ana.leave()
    await bot.expect("Waiting for an opponent")
    await ana.quick()
    await anext(ana.turns())
    bot.child.send_signal(signal.SIGINT)
    assert (await bot.ending()).status == 130
    assert (await ana.wait_for(lambda state: state.result)).result.winner == "O"


async def test_a_file_that_cannot_load_takes_no_seat(write, run, ana):
    await ana.create()
    for command in (["bot", "bad.py", ana.invite], ["local", "--bot", write("bad.py", "\nx")]):
        ending = await run("velha", *command)
        assert (ending.status, ending.out) == (1, "")
        assert ending.err.startswith("velha: bad.py, line 2: NameError")
    assert ana.state.status == "waiting"


async def test_a_local_game_is_resumed_from_another_folder(write, run, monkeypatch, home):
    first = await run("velha", "local", "--bot", write("mine.py"), "--mark", "o", stdin="10\n")
    assert "mine (X) played 0 1" in first.out
    monkeypatch.chdir(home)
    second = await run("velha", "resume", stdin="11\nrematch\n02\n12\n22\n")
    assert "Score: mine (O) 1, Player 2 (X) 1." in second.out
    assert "offline" not in second.out
    assert list((home / "seats").iterdir()) == []


async def test_a_local_bot_that_fails_resigns_and_is_read_again(write, spawn):
    file = write("mine.py", "def choose(game):\n    print('thinking')\n    return 1 / 0")
    velha = await spawn("velha", "local", "--plain", "--bot", file)
    velha.type("11\n")
    await velha.expect("mine resigned")
    write("mine.py")
    velha.type("rematch\n")
    await velha.expect("mine .X. played 0 0")
    ending = await velha.ending("resign\n")
    assert ending.err == "thinking\nvelha: mine.py, line 3: ZeroDivisionError: division by zero\n"


async def test_perfect_says_why_it_declines_a_larger_board(server, connect, spawn):
    ana = await connect(server)
    await ana.do("create")
    await spawn("velha", "bot", "perfect", ana.room, "--server", server.url)
    await ana.until(status="playing")
    await ana.do("resign")
    await ana.do("rematch", size=5)
    assert "only on 3x3" in (await ana.next("chat"))["text"]
    await ana.do("rematch", size=3)
    await ana.until(game=2)


async def test_perfect_refuses_a_larger_board_before_it_takes_the_seat(server, connect, run):
    ana = await connect(server)
    await ana.do("create", size=5)
    for where in ([ana.room], ["--variant", "ultimate"]):
        ending = await run("velha", "bot", "perfect", *where, "--server", server.url)
        assert (ending.status, "only on 3x3" in ending.err) == (1, True)
    assert (await ana.do("peek", room=ana.room))["joinable"]
