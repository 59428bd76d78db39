"""Rooms, records and tournaments are stored as JSON, and embed types that replies use too.

If this fails, an edit needs a new format: see "Stored formats" in docs/architecture.md.
"""

import msgspec
from msgspec.inspect import StructType

from velha_server.rooms.record import Record
from velha_server.rooms.room import Room
from velha_server.tournaments.tournament import Pairing, Tournament

STORED = {
    "Room": "code: str, seq: int, changed_at: int, seats: [Seat], game: Position, number: int = 1, "
    "clock: Clock|none = None, is_public: bool = False, is_quick: bool = False, "
    "watchers: [(int int)] = (), hold_cause: str|none = None, "
    "first_seat: int = 0, taken_back: int = 0, events: [RoomEvent] = (), "
    "chat: [ChatLine] = (), tournament: str|none = None, given_moves: int|none = None",
    "Tournament": "code: str, seq: int, opened_at: int, organiser: str, rules: Rules, "
    "minutes: int, clock: Clock, status: str = waiting, entrants: [Entrant] = (), "
    "games: [Pairing] = (), paused_at: int|none = None, is_public: bool = False",
    "Entrant": "seat: Seat, ready_at: int, is_resting: bool = False",
    "Pairing": "room: str, x: int, o: int, outcome: str|none = None, starts_at: int|none = None",
    "Clock": "times: [int], increment: int|none = None, deadline: int|none = None",
    "ChatLine": "seat: int, text: str, seq: int",
    "RoomEvent": "kind: str, seat: int, seq: int, ply: int",
    "Seat": "name: str, token: str|none = None, player: str|none = None, bot: str|none = None, "
    "wins: int = 0, wants_rematch: bool = False, has_left: bool = False, connection: int = 0, "
    "session: str|none = None, attempt: int = 0, node: int|none = None, "
    "offline_since: int|none = None, way: str|none = None, is_cut_off: bool = False, "
    "removal: Removal|none = None, has_quit: bool = False, "
    "return_token: str|none = None, proposal: Rules|none = None, offers_draw: bool = False, "
    "next_offer_ply: int = 0, alone_since: int|none = None, "
    "former_node: int|none = None, is_automated: bool = False, is_unaware: bool = False",
    "Removal": "cause: str, until: int|none = None, token: str|none = None",
    "Position": "rules: Rules, board: str, moves: [int] = (), result: Result|none = None",
    "Rules": "size: int, line: int, diagonals: str, clock: int|none, variant: str = classic, "
    "time: int|none = None, increment: int = 0",
    "Result": "winner: str|none, reason: str, line: [(int int)]|none",
    "Record": "room: str, number: int, ended_at: int, rules: Rules, moves: [int], result: Result, "
    "players: [GamePlayer], identities: [str|none], is_rated: bool = False, "
    "is_practice: bool = False",
    "GamePlayer": "name: str, mark: str, rating: int|none = None, rating_change: int|none = None, "
    "automated: bool = False",
}


def describe(kind, structs):
    """Return a short name for a type, and add the fields of each struct in it to `structs`."""
    if isinstance(kind, StructType):
        assert kind.tag is None and kind.array_like == (kind.cls is Pairing)
        structs[kind.cls.__name__] = ", ".join(
            f"{field.encode_name}: {describe(field.type, structs)}"
            + ("" if field.required else f" = {field.default}")
            for field in kind.fields
        )
        return kind.cls.__name__
    if hasattr(kind, "types"):
        return "|".join(describe(each, structs) for each in kind.types)
    if hasattr(kind, "item_types"):
        return f"({' '.join(describe(each, structs) for each in kind.item_types)})"
    if hasattr(kind, "item_type"):
        return f"[{describe(kind.item_type, structs)}]"
    return type(kind).__name__.removesuffix("Type").lower()


def test_the_stored_fields_are_the_released_ones():
    structs = {}
    for root in (Room, Record, Tournament):
        describe(msgspec.inspect.type_info(root), structs)
    assert structs == STORED
