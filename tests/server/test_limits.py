import asyncio
import ipaddress
import time

import pytest
from websockets.exceptions import InvalidStatus

from tests.support.wire import DRAW, X_WINS, fetch, play
from velha_net.serving.ratelimit import Rate
from velha_protocol.addresses import Address
from velha_server.hub.live_room import CROWD
from velha_server.hub.quotas import Quotas

LOOPBACK = [ipaddress.ip_network("127.0.0.0/8")]


def only(count):
    return Rate("things", burst=count, per_second=0.001)


@pytest.fixture
def upgrade_status(connect):
    async def status(server, **options):
        try:
            await connect(server, **options)
        except InvalidStatus as refused:
            return refused.response.status_code
        return 101

    return status


async def test_two_hundred_people_behind_one_address_can_play(server, pair):
    games = await asyncio.gather(*(pair(server) for _ in range(100)))
    endings = await asyncio.gather(*(play(*game, X_WINS) for game in games))
    assert {state["status"] for state in endings} == {"over"}


async def test_messages_are_limited_but_stored_moves_are_free(start_server, pair):
    ana, rui = await pair(await start_server(quotas=Quotas(messages=only(3))))
    await play(ana, rui, DRAW)
    await ana.do("rematch")
    assert [await ana.refusal("nonsense") for _ in range(2)] == ["bad_message"] * 2
    refusal = await ana.ask("ping")
    assert (refusal["code"], refusal["retry_after"] > 0) == ("rate_limited", True)
    await rui.do("rematch")


async def test_chat_and_new_rooms_are_limited(start_server, pair, connect):
    server = await start_server(quotas=Quotas(chat=only(1), rooms=only(1)))
    ana, _ = await pair(server)
    assert [await ana.refusal("chat", text="hi") for _ in range(2)] == [None, "rate_limited"]
    eve = await connect(server)
    assert [await eve.refusal(kind) for kind in ("create", "quick")] == ["rate_limited"] * 2


async def test_endless_rematches_are_limited(start_server, connect):
    ana = await connect(await start_server(quotas=Quotas(rematches=only(1))))
    await ana.do("create", bot="easy")
    codes = [await ana.refusal(kind) for kind in ("resign", "rematch") * 2]
    assert codes == [None, None, None, "rate_limited"]


async def test_so_is_losing_and_taking_it_back(start_server, connect):
    ana = await connect(await start_server(quotas=Quotas(rematches=only(2))))
    await ana.do("create", bot="perfect", secret="a" * 22)
    codes = []
    for _ in range(3):
        while (await ana.until(lambda state: state["turn"] != "O"))["status"] == "playing":
            row, col = divmod("".join(ana.state["board"]).index("."), 3)
            await ana.do("move", row=row, col=col)
        codes.append(await ana.refusal("undo"))
    assert codes == [None, None, "rate_limited"]
    assert len((await ana.do("history", secret="a" * 22))["games"]) == 3


async def test_guessing_stops_telling_right_from_wrong_but_never_blocks_resume(
    start_server, pair, connect
):
    server = await start_server(quotas=Quotas(guesses=only(2)))
    (ana, _), eve = await pair(server), await connect(server)
    await ana.do("resign")
    assert await eve.refusal("join", room="222222") == "no_such_room"
    assert await eve.refusal("watch", room="222222") == "no_such_room"
    for _ in range(2):
        assert await eve.refusal("resume", room=ana.room, token="x") == "bad_token"
    for room in ("222222", ana.room):
        for kind in ("join", "watch", "replay", "peek"):
            assert await eve.refusal(kind, room=room) == "rate_limited"
        for kind in ("resume", "peek"):
            assert await eve.refusal(kind, room=room, token="x" * 22) == "no_such_room"
    await eve.do("resume", room=ana.room, token=ana.token)


@pytest.mark.parametrize(("proxies", "second"), [(LOOPBACK, None), ([], "rate_limited")])
async def test_forwarded_addresses_count_only_from_a_trusted_proxy(
    start_server, connect, proxies, second
):
    server = await start_server(listen={"trusted_proxies": proxies}, quotas=Quotas(rooms=only(1)))

    async def create(forwarded):
        wire = await connect(server, additional_headers={"X-Forwarded-For": forwarded})
        return await wire.refusal("create")

    assert await create("2001:db8::1") is None
    assert await create("198.51.100.7") == second
    assert await create("203.0.113.9, 2001:db8::2") == "rate_limited"  # Forged, and the same /64.


async def test_a_browsers_origin_must_be_known(start_server, upgrade_status):
    server = await start_server(
        listen={"origins": ["https://friend.example"]},
        public_url=Address.parse("https://games.example/velha"),
    )
    known = [f"http://127.0.0.1:{server.port}", "https://friend.example", "https://games.example"]
    unknown = ["http://127.0.0.1:1", "https://friend.example.evil.example", "null"]
    statuses = [await upgrade_status(server, origin=origin) for origin in known + unknown]
    assert statuses == [101] * 3 + [403] * 3


async def test_a_flood_of_large_drawings_that_nobody_reads_holds_one_each(server, pair, connect):
    floods = [await connect(server) for _ in range(2)]
    for flood in floods:
        flood.socket.transport.pause_reading()
        for _ in range(100):
            await flood.send("shape", kind="cross", char="👨‍👩‍👧‍👦", side=200)
    assert (await play(*await pair(server), DRAW))["status"] == "over"
    probe = await connect(server)
    while sum(connection._overflow is not None for connection in server.listener.connections) < 2:
        await probe.do("shape", kind="square", char="*", side=200)
    await probe.do("shape", kind="square", char="*", side=200)
    assert (
        max(
            connection._transport.get_write_buffer_size()
            for connection in server.listener.connections
        )
        < 2**20
    )


async def test_watchers_who_come_and_go_do_not_flood_the_players(server, pair, connect):
    (ana, _), eve = await pair(server), await connect(server)
    before, began = ana.state["seq"], time.monotonic()
    for _ in range(60):
        await eve.do("watch", room=ana.room)
        await eve.do("leave")
    await eve.do("watch", room=ana.room)
    await ana.do("ping")
    await ana.until(watchers=1)
    assert ana.state["seq"] - before <= CROWD + 2 * (time.monotonic() - began) + 2


async def test_behind_a_trusted_proxy_each_address_has_its_own_uplink(start_server, connect):
    server = await start_server(
        listen={"trusted_proxies": LOOPBACK, "uplink": 20_000},
        public_url=Address.parse("https://games.example"),
    )
    eve, bob, rui = [
        await connect(server, additional_headers={"X-Forwarded-For": f"192.0.2.{number}"})
        for number in (1, 1, 2)
    ]
    await eve.send("shape", kind="cross", char="*", side=200)
    await bob.send("shape", kind="square", char="*", side=26)
    waiting = asyncio.create_task(bob.receive())
    await rui.do("shape", kind="square", char="*", side=100)
    assert not waiting.done()
    waiting.cancel()


async def test_metrics_are_totals_only(server, pair):
    ana, rui = await pair(server)
    await play(ana, rui, X_WINS)
    await ana.do("rematch")
    await rui.do("rematch")
    status, _, body = await fetch(server.port, "/metrics")
    assert status == 200
    assert {"velha_moves_total 5.0", "velha_games_total 1.0", "velha_rooms 1.0"} <= set(
        body.split("\n")
    )
    assert ana.room not in body
    assert "Ana" not in body
