"""The chat that a correspondence room keeps, since its players are seldom there together."""

from velha_protocol.limits import MAX_KEPT_CHAT
from velha_protocol.replies import Chat
from velha_server.rooms.room import ChatLine, Room


def with_line(room: Room, seat: int, text: str, now: int) -> Room:
    line = ChatLine(seat, text, room.seq + 1)
    return room.changed(now, chat=(*room.chat, line)[-MAX_KEPT_CHAT:])


def kept(room: Room) -> list[Chat]:
    return [Chat(room.seats[line.seat].name, line.text, line.seat, line.seq) for line in room.chat]
