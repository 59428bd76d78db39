"""The library, against real servers and links that fail at the worst moment."""

import asyncio
import json
import re
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from websockets.asyncio.client import connect as dial
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

import velha_client
from tests.support.clock import DAY, pass_time
from velha_client import Failure, Reconnected, Reconnecting, Refused, SeatLost, Session, channel
from velha_net.dialing import upgrade
from velha_net.serving.ratelimit import Rate
from velha_protocol.addresses import Address
from velha_protocol.limits import SUBPROTOCOL
from velha_server.hub.quotas import Quotas

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def session(stack):
    return lambda server, **options: stack.enter_async_context(Session(server.url, **options))


@pytest.fixture
def fake_server(stack):
    async def start(handler):
        fake = await stack.enter_async_context(
            serve(handler, "127.0.0.1", 0, subprotocols=[SUBPROTOCOL], close_timeout=0)
        )
        return SimpleNamespace(url=f"ws://127.0.0.1:{fake.sockets[0].getsockname()[1]}")

    return start


@pytest.fixture
async def lossy(server, fake_server):
    """A way to the server that drops the link once, when the next `lose` request is answered."""

    async def relay(client):
        doomed = []

        async def forward():
            with suppress(ConnectionClosed):
                async for message in client:
                    if (request := json.loads(message))["type"] == way.lose:
                        way.lose = None
                        doomed.append(request["id"])
                    await upstream.send(message)
            await upstream.close()

        async with dial(server.url, proxy=None) as upstream:
            forwarding = asyncio.create_task(forward())
            with suppress(ConnectionClosed):
                async for message in upstream:
                    if not doomed:
                        await client.send(message)
                    elif json.loads(message).get("id") in doomed:
                        break
            client.transport.abort()
            await forwarding

    way = await fake_server(relay)
    way.lose = None
    return way


async def next_event(session, kind):
    async for event in session.events():
        if isinstance(event, kind):
            return event
    return None


async def test_every_request_whose_answer_is_lost_counts_once(server, lossy, session, monkeypatch):
    monkeypatch.setattr(channel, "LONGEST_DELAY", channel.FIRST_DELAY)
    ana, rui = await session(lossy), await session(server)
    lossy.lose = "create"
    await rui.join((await ana.create()).room)
    assert await server.node.store.query("SELECT count(*) FROM rooms") == [(1,)]
    await ana.wait_for(lambda state: state.status == "playing")

    lossy.lose = "move"
    await ana.move(0, 0)
    assert (lossy.lose, ana.state.ply) == (None, 1)
    lossy.lose = "resign"
    await ana.resign()
    await rui.rematch()
    lossy.lose = "rematch"
    await ana.rematch()
    assert ana.state.game == 2
    lossy.lose = "chat"
    with pytest.raises(Failure, match="may not have arrived"):
        await ana.chat("once")
    lossy.lose = "leave"
    await ana.leave()
    state = await rui.wait_for(lambda state: state.players[0].left)
    assert [player.wins for player in state.players] == [0, 2]
    assert (await ana.create()).status == "waiting"


async def test_a_move_made_while_the_server_is_down_arrives_when_it_returns(start_server, session):
    server = await start_server()
    ana, eve = await session(server), await session(server)
    await eve.watch((await ana.create(bot="easy")).room)
    await server.stop()
    assert await next_event(ana, Reconnecting) == Reconnecting("link")
    moving = asyncio.create_task(ana.move(1, 1))
    await start_server(port=server.port)
    await moving
    await next_event(ana, Reconnected)
    assert (await eve.wait_for(lambda state: state.ply == 2)).board[1][1] == "X"


async def test_a_move_waits_out_a_failing_store(server, session, expected_errors):
    expected_errors.append("the store is failing")
    ana = await session(server)
    await ana.create(bot="easy")
    await server.node.store.query("PRAGMA query_only = ON")
    moving = asyncio.create_task(ana.move(1, 1))
    assert await next_event(ana, Reconnecting) == Reconnecting("server")
    await server.node.store.query("PRAGMA query_only = OFF")
    await moving
    assert ana.state.board[1][1] == "X"


async def test_a_silent_link_is_noticed(server, session, monkeypatch):
    assert upgrade.PING_INTERVAL + upgrade.PING_TIMEOUT + 1 < 20
    monkeypatch.setattr(upgrade, "PING_INTERVAL", 0.05)
    monkeypatch.setattr(upgrade, "PING_TIMEOUT", 0.2)
    ana = await session(server)
    await ana.create()
    (link,) = server.listener.connections
    link._transport.pause_reading()
    assert await next_event(ana, Reconnecting) == Reconnecting("link")
    link.abort()


async def test_it_backs_off_from_a_server_that_accepts_and_closes(
    fake_server, session, monkeypatch
):
    attempts = asyncio.Queue()
    real = channel.backoff
    monkeypatch.setattr(channel, "backoff", lambda attempt: attempts.put_nowait(attempt) or 0)
    await session(await fake_server(lambda client: client.close()))
    assert [await attempts.get() for _ in range(4)] == [0, 1, 2, 3]
    assert real(0) <= 0.1 < 1.5 <= real(10**6) <= 3
    assert len({real(3) for _ in range(5)}) > 1


async def test_an_invite_names_both_the_server_and_the_room(server, session):
    ana = await session(server)
    await ana.create()
    async with Session(ana.invite) as rui:
        assert (await rui.join(ana.invite)).status == "playing"


async def test_a_replaced_session_ends(server, session):
    first, second = await session(server), await session(server)
    await second.resume((await first.create()).room, first.token)
    with pytest.raises(SeatLost):
        await first.wait_for(lambda state: False)
    with pytest.raises(SeatLost):
        await first.move(0, 0)


async def test_a_session_replaced_during_an_outage_does_not_come_back(server, session, monkeypatch):
    first, second = await session(server), await session(server)
    room, may_redial, dial = (await first.create()).room, asyncio.Event(), channel.dial

    async def dial_later(*arguments, **options):
        await may_redial.wait()
        return await dial(*arguments, **options)

    monkeypatch.setattr(channel, "dial", dial_later)
    first._channel._connection.transport.abort()
    await second.resume(room, first.token)
    may_redial.set()
    with pytest.raises(SeatLost, match="somewhere else"):
        await first.wait_for(lambda state: False)
    await second.chat("still mine")


async def test_a_session_whose_room_expired_ends(start_server, session):
    server = await start_server()
    ana = await session(server)
    await ana.create()
    await server.stop()
    elsewhere = await start_server()
    for _ in range(2):
        await pass_time(elsewhere, 8 * DAY)
    await elsewhere.stop()
    await start_server(port=server.port)
    with pytest.raises(SeatLost, match="does not have your game"):
        await ana.wait_for(lambda state: False)


async def test_refusals_carry_their_code(start_server, session):
    server = await start_server(
        quotas=Quotas(chat=Rate("lines", 0, 1)), public_url=Address.parse("https://a.example/v")
    )
    ana = await session(server)
    room = (await ana.create(bot="perfect")).room
    assert ana.invite == f"https://a.example/v/r/{room}"
    await ana.move(0, 0)
    await ana.wait_for(lambda state: state.ply == 2)
    for attempt, code in [
        (ana.move(0, 0), "occupied"),
        (ana.move("0", 0), "bad_message"),
        (ana.chat("x" * 5000), "bad_message"),
        (ana.chat("hello"), "rate_limited"),
        (ana.join("x" * 5000), "bad_message"),
        (ana.history(), "bad_message"),
    ]:
        with pytest.raises(Refused) as refused:
            await attempt
        assert refused.value.code == code


async def test_turns_carry_on_into_a_rematch(server, session):
    ana = await session(server)
    await ana.create(bot="perfect")
    results = []
    for _ in range(3):
        async for state in ana.turns():
            await ana.move(*divmod("".join(state.board).index("."), 3))
        results.append((ana.state.game, ana.mark, ana.state.result.winner == ana.mark))
        await ana.rematch()
    assert results == [(1, "X", False), (2, "O", False), (3, "X", False)]


@pytest.mark.parametrize(
    "nonsense", ["<html>", '{"type":"state"}', '{"type":"ok","id":1}', '{"type":"joined","id":1}']
)
async def test_a_misbehaving_server_gives_a_failure(fake_server, session, nonsense):
    async def answer(client):
        with suppress(ConnectionClosed):
            async for _ in client:
                await client.send(nonsense)

    with pytest.raises(Failure, match="nonsense"):
        await (await session(await fake_server(answer))).quick()


async def test_the_example_bot_plays_itself(server, spawn, tmp_path):
    script = tmp_path / "dice.py"
    script.write_text(
        re.search(r"```python\n(import asyncio.+?)```", (DOCS / "api.md").read_text(), re.S)[1]
    )
    bots = [await spawn("python", script, server.url) for _ in range(2)]
    one, other = sorted([(await bot.ending()).out for bot in bots])
    assert re.fullmatch(r"([XO.]{3}\n){3}Winner: (X|O|None) - I was O\n", one)
    assert other == one.replace("was O", "was X")


def test_the_page_names_the_whole_api():
    members = [*vars(Session), *vars(velha_client.Game)]
    names = [*velha_client.__all__, *(name for name in members if name[0] != "_")]
    page = ((DOCS / "api.md").read_text() + (DOCS / "bots.md").read_text()).replace("`Game.", "`")
    assert [name for name in names if f"`{name}" not in page] == []


async def test_a_move_takes_any_integer_type_and_nothing_else(server, session):
    class Int64:
        def __index__(self):
            return 1

    ana = await session(server)
    await ana.create(bot="easy")
    for wrong in (True, 1.0, "1", None):
        with pytest.raises(Refused, match="int"):
            await ana.move(wrong, 1)
    await ana.move(Int64(), Int64())
    assert ana.state.board[1][1] == "X"


async def test_a_session_must_be_entered_exactly_once(server):
    ana = Session(server.url)
    for call in (ana.quick, ana.resign, lambda: anext(ana.events()), lambda: anext(ana.turns())):
        with pytest.raises(Failure, match="async with"):
            await call()
    async with ana:
        with pytest.raises(Failure, match="only once"):
            await ana.__aenter__()
        assert (await ana.create()).status == "waiting"
    with pytest.raises(Failure, match="only once"):
        await ana.__aenter__()


async def test_a_session_that_could_not_connect_can_try_again(server, start_server):
    ana = Session(server.url)
    await server.stop()
    with pytest.raises(velha_client.ConnectError):
        await ana.__aenter__()
    await start_server(port=server.port)
    async with ana:
        assert (await ana.create()).status == "waiting"


async def test_a_player_who_is_banned_in_play_is_told_why(server, session, run, tmp_path):
    ana = await session(server, name="Ana", secret="a" * 22)
    await ana.create(bot="easy")
    assert (
        await run("velha", "admin", "ban", "Ana", "--yes", "--data", tmp_path / "data")
    ).status == 0
    with pytest.raises(SeatLost, match="banned"):
        await ana.wait_for(lambda state: False)
