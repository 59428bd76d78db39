"""A tournament whose organiser and players speak the bare protocol, and whose time is moved."""

from hashlib import sha256

from tests.support.clock import pass_time

VARIANTS = ["classic", "ultimate"]


async def tick(*servers):
    """Once to end games or to begin them, and once to act on that."""
    for _ in range(2):
        for server in servers:
            for live in list(server.tournaments.live.values()):
                await live.tick()


async def check_stored_tournament(wire):
    """For the one in the fixtures, from format 4 on."""
    await wire.do("enter", tournament="T4RNEY", token="player-" * 4)
    table = await wire.next("tournament")
    assert [(line["name"], line["points"]) for line in table["players"]] == [("Bia", 1), ("Gil", 0)]
    assert (table["status"], table["you"]["name"], len(table["games"])) == ("over", "Bia", 1)


class Hall:
    def __init__(self, server, connect):
        self.server = server
        self._connect = connect

    async def open(self, *names, **options):
        """Return a player for each name. By default the first two meet first, and so on."""
        self.organiser = await self._connect(self.server)
        entered = await self.organiser.do("organise", **{"time": 120, "increment": 2, **options})
        self.code, self.token = entered["tournament"], entered["token"]
        return [await self.enter(name) for name in names]

    async def enter(self, name, server=None, **fields):
        wire = await self._connect(server or self.server)
        fields = {"secret": sha256(str(name).encode()).hexdigest(), "variants": VARIANTS, **fields}
        wire.entered = await wire.do("enter", tournament=self.code, name=name, **fields)
        await wire.next("tournament")
        return wire

    async def refusal(self, **fields):
        reply = await (await self._connect(self.server)).ask(
            "enter", tournament=self.code, **fields
        )
        return reply.get("reason") or reply.get("code")

    async def start(self, *players):
        await self.organiser.do("start")
        await self.begin_games(*players)

    async def begin_games(self, *players):
        await tick(self.server)
        await self.wait(6)
        for player in players:
            await player.do("ping")
            assert player.state["status"] == "playing"

    async def wait(self, seconds):
        await pass_time(self.server, seconds)
        await tick(self.server)

    async def table(self):
        await tick(self.server)
        await self.organiser.do("ping")
        return self.organiser.table

    async def column(self, field):
        return {line["name"]: line.get(field, False) for line in (await self.table())["players"]}
