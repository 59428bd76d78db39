"""Questions that the store answers: list, history, top and replay."""

from velha_protocol.addresses import tidy_code
from velha_protocol.replies import Answer, Code, Games, Ranking, Refusal, Rooms, Standing
from velha_protocol.requests import History, List, Query, Replay, Top
from velha_server.game import reconcile, solver, view
from velha_server.game.seating import digest
from velha_server.hub.node import Node
from velha_server.hub.quotas import Limiter

_NO_SUCH_GAME = Refusal(Code.NO_SUCH_GAME, "There is no such finished game here.")


async def look_up(node: Node, limiter: Limiter, quota_key: str, request: Query) -> Answer:
    if isinstance(request, Replay):
        return await _replay(node, limiter, quota_key, request)
    store, limit = node.store, request.limit
    offset = (request.page - 1) * limit
    # One row more than the page holds tells whether there is a next page.
    match request:
        case List():
            rooms, clock = await store.public_rooms(offset, limit + 1), node.clock
            shown = (reconcile.without_dead_nodes(room, clock.membership) for room in rooms[:limit])
            return Rooms([view.summary(room, clock.now()) for room in shown], len(rooms) > limit)
        case History():
            asker = digest(request.secret)
            records = await store.history(asker, offset, limit + 1)
            return Games(
                [record.summary(asker) for record in records[:limit]], len(records) > limit
            )
        case Top():
            me = request.secret and digest(request.secret)
            ratings = await store.ranking(offset, limit + 1)
            standings = [
                Standing(rank, line.name, line.rating, line.games, you=line.player == me)
                for rank, line in enumerate(ratings[:limit], offset + 1)
            ]
            return Ranking(standings, len(ratings) > limit)


async def _replay(node: Node, limiter: Limiter, quota_key: str, request: Replay) -> Answer:
    code = tidy_code(request.room)
    record = await node.store.record(code, request.game) if code else None
    if record is None:
        return limiter.count_guess(quota_key, _NO_SUCH_GAME)
    return limiter.guesses.check(quota_key) or await node.slicer.run(solver.review(record))
