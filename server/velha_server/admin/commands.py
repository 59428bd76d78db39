"""What a host can change, and finding the room or the player that they mean."""

import ipaddress
import re
import time
from functools import partial

from velha_common.errors import Failure
from velha_common.text import excerpt
from velha_net.serving.http import quota_key
from velha_protocol.invites import room_in
from velha_server.admin import reports
from velha_server.admin.reports import PlayerLine, RoomLine, TournamentLine
from velha_server.rooms import moderation
from velha_server.store import census, edits, sanctions, tournaments
from velha_server.store.base import Store
from velha_server.store.sanctions import Ban
from velha_server.tournaments import games, progress
from velha_server.tournaments.tournament import OVER, Tournament

SHORTEST_ID = 6  # Characters, so that a slip of the finger names nobody.


async def find_room(store: Store, text: str) -> RoomLine | TournamentLine:
    """`text` is a code or an invite."""
    _, code = room_in(text)
    if room := await store.load(code):
        return reports.room_line(room)
    if tournament := await tournaments.load(store, code):
        return reports.tournament_line(tournament)
    raise Failure("There is no room {code}. `velha admin rooms` lists them.", code=code)


async def find_player(store: Store, text: str) -> PlayerLine:
    """`text` is an id, the start of one, or a name that only one player has."""
    everyone = await reports.players(store)
    # Anyone can take another player's id as a name, so only a whole id settles that.
    found = [p for p in everyone if p.id == text.lower()] or [
        p
        for p in everyone
        if (len(text) >= SHORTEST_ID and p.id.startswith(text.lower()))
        or (text and p.name.casefold() == text.casefold())
    ]
    if not found and re.fullmatch(r"[\d.]+\.\d+(/\d*)?", text):
        raise Failure("'{text}' is no player's name, and no valid address.", text=excerpt(text))
    if not found:
        raise Failure(
            "No player has the id or the name '{text}'. `velha admin players` lists them.",
            text=excerpt(text),
        )
    if len(found) > 1:
        raise Failure(
            "'{text}' fits {count} players. Give one id: {ids}",
            text=excerpt(text),
            count=len(found),
            ids=", ".join(player.id for player in found[:5]),
        )
    return found[0]


async def find_for_rename(store: Store, text: str, name: str | None) -> PlayerLine:
    """A rename that was interrupted has given them `name`, and left the old one here and there."""
    for player, fixed in (await sanctions.fixed_names(store)).items():
        if fixed == name and text.casefold() in map(
            str.casefold, await census.names_of(store, player)
        ):
            return await find_player(store, player)
    return await find_player(store, text)


def network_in(text: str) -> str | None:
    """Return the network that a ban of this address covers, or None if it is not an address."""
    try:
        if "/" not in text:
            text = quota_key(str(ipaddress.ip_address(text)))
        return str(ipaddress.ip_network(text, strict=False))
    except ValueError:
        return None


async def refuse_if_a_name(store: Store, address: str) -> None:
    """A player may call themselves 0.0.0.0/0, so that a ban by name would ban everyone."""
    for player in await reports.players(store):
        if player.name.casefold() == address.casefold():
            raise Failure(
                "'{text}' is an address, and also a player's name. For the player, give the id "
                "{id}. For the address, write --address {text}.",
                text=address,
                id=player.id,
            )


async def close(store: Store, code: str) -> bool:
    """Return False if it was closed already."""
    if is_changed := await edits.edit_room(store, code, moderation.close):
        await sanctions.log(store, "closed a room", code, [code])
    return is_changed


async def close_tournament(store: Store, code: str) -> bool:
    """Return False if it was over already. The bell comes first, so that no more rooms open."""
    before, now = await tournaments.load(store, code), await store.now()
    rung = await tournaments.change(store, code, lambda each: progress.with_bell(each, now))
    if not (before and isinstance(rung, Tournament)) or before.status == OVER:
        return False
    codes = [game.room for game in rung.unfinished]
    for room in codes:
        await edits.edit_room(store, room, partial(games.called_off, code))
    rooms = await store.load_all(codes)
    await tournaments.change(store, code, lambda each: progress.closed(each, rooms, now))
    await sanctions.log(store, "closed a tournament", code, codes)
    return True


async def release_name(store: Store, player: str) -> None:
    entry = sanctions.log_entry("let a player choose their name again", player)
    await store.commit([*sanctions.name_fixing(player, None), entry])


async def ban(
    store: Store, subject: str, address: str | None, seconds: int | None, wants_address: bool
) -> Ban:
    until = int(time.time()) + seconds if seconds else None
    await sanctions.save_ban(store, made := Ban(subject, address, until, wants_address))
    what = "an address" if subject == address else "a player"
    await sanctions.log(store, f"banned {what}", None if subject == address else subject)
    return made


async def unban(store: Store, text: str) -> list[str]:
    """Lift a player's ban, or an address's. Return the players at it, who stay banned."""
    network = network_in(text)
    player = None if network else (await find_player(store, text)).id
    bans = await sanctions.bans(store)
    lifted = [b for b in bans if (b.address == network if network else b.subject == player)]
    if network and not lifted:
        for wider in filter(None, (each.address for each in bans)):
            if ipaddress.ip_network(wider).overlaps(ipaddress.ip_network(network)):
                raise Failure("The ban is on {network}. Lift that one.", network=wider)
    if not lifted:
        raise Failure(
            "'{text}' is not banned. `velha admin bans` lists who is.", text=excerpt(text)
        )
    for each in lifted:
        if network and each.subject != network:
            await sanctions.save_ban(store, each._replace(address=None))
        else:
            await sanctions.lift_ban(store, each.subject)
    await sanctions.log(store, "lifted a ban", player)
    return [each.subject for each in lifted if network and each.subject != network]
