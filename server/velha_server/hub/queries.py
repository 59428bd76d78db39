"""Questions that need no seat: lists, finished games and their analysis, and looks at a room."""

from collections.abc import Iterable

from velha_game import notation
from velha_game.analysis import review
from velha_game.position import Position
from velha_net.serving.connection import WebSocketConnection
from velha_protocol.proofs import digest, seat_proof
from velha_protocol.replies import (
    CLASSIC,
    Answer,
    Code,
    Games,
    Preview,
    Proof,
    Ranking,
    Refusal,
    Review,
    Rooms,
    Rules,
    Standing,
)
from velha_protocol.requests import (
    Analyse,
    History,
    List,
    Peek,
    Prove,
    Query,
    Replay,
    Study,
    Top,
    WhoAmI,
)
from velha_server.hub.admission import Lobby
from velha_server.rooms import view
from velha_server.rooms.refusals import IS_TOURNAMENT, NO_NEW_ROOMS, bad_moves
from velha_server.rooms.room import Seat
from velha_server.rooms.seating import NO_SUCH_ROOM
from velha_server.store import tournaments
from velha_server.store.base import Store

_NO_SUCH_GAME = Refusal(Code.NO_SUCH_GAME, "There is no such finished game here.")


async def look_up(lobby: Lobby, connection: WebSocketConnection, request: Query) -> Answer:
    node = lobby.node
    if isinstance(request, Prove):
        return await _prove(lobby, connection, request)
    if isinstance(request, Study) and request.moves is not None:
        return await _study_line(lobby, connection, request.rules, request.moves)
    if isinstance(request, Replay | Analyse | Study):
        return await _replay(lobby, connection, request)
    if isinstance(request, Peek):
        return await _peek(lobby, connection, request)
    if isinstance(request, WhoAmI):
        return lobby.moderator.standing_of(request.secret and digest(request.secret), connection)
    store, limit = node.store, request.limit
    offset = (request.page - 1) * limit
    # One row more than the page holds tells whether there is a next page.
    match request:
        case List():
            await node.unlist_deserted()
            variants = {CLASSIC, *request.variants}
            rooms = await store.public_rooms(offset, limit + 1, variants)
            shown, now = map(node.as_it_stands, rooms[:limit]), node.clock.now()
            summaries = [view.summary(room, now) for room in shown if room.is_listed]
            open_ones = () if offset else await lobby.tournaments.listed(variants)
            return Rooms(summaries, len(rooms) > limit, open_ones)
        case History():
            asker = digest(request.secret)
            records = await store.history(asker, offset, limit + 1)
            games = [each.summary(asker) for each in records[:limit]]
            return Games([game for game in games if lobby.serves(game.room)], len(records) > limit)
        case Top() if lobby.hosted_game:  # Only quick matches are rated.
            return Ranking([], False, None, request.variant)
        case Top():
            return await _ranking(store, request, offset)


async def _ranking(store: Store, request: Top, offset: int) -> Ranking:
    """Equal ratings share a rank."""
    me, variant = request.secret and digest(request.secret), request.variant
    ratings = await store.ranking(offset, request.limit + 1, variant)
    # The first line may be level with some on earlier pages.
    first = await store.standing(ratings[0].player, variant) if offset and ratings else None
    ranks = {first.rating: first.rank} if first else {}
    standings = [
        Standing(
            ranks.setdefault(line.rating, place),
            line.name,
            line.rating,
            line.games,
            line.player == me,
            bool(line.is_automated),
        )
        for place, line in enumerate(ratings[: request.limit], offset + 1)
    ]
    own = await store.standing(me, variant) if me else None
    return Ranking(standings, len(ratings) > request.limit, own, variant)


async def _replay(
    lobby: Lobby, connection: WebSocketConnection, request: Replay | Analyse | Study
) -> Answer:
    node, limiter = lobby.node, lobby.limiter
    code = lobby.served_code(request.room or "")
    record = await node.store.record(code, request.game) if code else None
    if record is None:
        return limiter.count_guess(connection, _NO_SUCH_GAME)
    if refusal := limiter.check_guesses(connection):
        return refusal
    if isinstance(request, Replay):
        steps = await node.computer.slicer.run(review(record.rules, record.moves))
        return Review(record.summary(), steps)
    game, owner = Position.of(record.rules, record.moves), connection.quota_key
    if isinstance(request, Study):
        return await lobby.analyst.lesson(game, owner, record)
    if request.step > len(record.moves):
        return Refusal(Code.OUT_OF_RANGE, f"That game has {len(record.moves)} moves.")
    return await lobby.analyst.one_move(game, owner, record, request.step)


async def _study_line(
    lobby: Lobby, connection: WebSocketConnection, rules: Rules, moves: str
) -> Answer:
    if lobby.hosted_game:  # A player's own machine works only on that player's games.
        return NO_NEW_ROOMS
    if isinstance(game := notation.read(rules, moves), notation.BadMove):
        return bad_moves(game)
    return await lobby.analyst.lesson(game, connection.quota_key)


async def _peek(lobby: Lobby, connection: WebSocketConnection, request: Peek) -> Answer:
    node, limiter = lobby.node, lobby.limiter
    if (room := await lobby.stored_room(request.room)) is None:
        if await lobby.is_tournament(request.room, connection):
            return IS_TOURNAMENT
        count = limiter.count_return if request.token else limiter.count_guess
        return count(connection, NO_SUCH_ROOM)
    seat = room.seat_of(digest(request.token)) if request.token else None
    if seat is None and request.token and limiter.hides_rooms_from(connection.quota_key):
        return NO_SUCH_ROOM
    if seat is None and not request.token and (refusal := limiter.check_guesses(connection)):
        return refusal
    if seat is not None and (ban := lobby.moderator.refusal(room.seats[seat].player, connection)):
        return ban
    room = node.as_it_stands(room)
    state = view.state(room, node.clock.now())
    removed = room.removal_cause(digest(request.token)) if request.token else None
    return Preview(state, room.status == "waiting" and not room.is_quick, seat, removed)


async def _prove(lobby: Lobby, connection: WebSocketConnection, request: Prove) -> Answer:
    if room := await lobby.stored_room(request.room):
        seats: Iterable[Seat] = room.seats
    elif (code := lobby.served_code(request.room)) and (
        tournament := await tournaments.load(lobby.node.store, code)
    ):
        seats = (entrant.seat for entrant in tournament.entrants)
    else:
        return lobby.limiter.count_return(connection, NO_SUCH_ROOM)
    if lobby.limiter.hides_rooms_from(connection.quota_key):
        return NO_SUCH_ROOM
    if (address := connection.entrance.address) is None:
        return Proof([])  # Through a relay or a link, a certificate shows who this is.
    tokens = filter(None, (seat.token for seat in seats))
    return Proof([seat_proof(token, request.nonce, address.host, address.port) for token in tokens])
