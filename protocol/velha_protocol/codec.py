"""Messages to JSON and back. Whatever comes in, decoding raises only BadMessage."""

import re
from collections.abc import Sequence
from typing import Any, get_args

import msgspec

from velha_common.text import excerpt, printable
from velha_protocol import limits
from velha_protocol.replies import (
    ULTIMATE,
    Advice,
    Analysis,
    Cell,
    Drawing,
    Joined,
    Preview,
    Reply,
    Report,
    Result,
    Review,
    Rules,
    State,
    TournamentState,
)
from velha_protocol.requests import Request

encode = msgspec.json.Encoder().encode

_requests: msgspec.json.Decoder[Request] = msgspec.json.Decoder(Request)
_REPLY_TYPES = [kind.__struct_config__.tag for kind in get_args(Reply)]
_PATTERN_ERROR = re.compile(r"^Expected `str` matching regex '.*'")
_ROOM_FOR_ID = 32
# Longer text from a server is cut, so that it cannot flood a screen.
_LONGEST = {"name": limits.MAX_NAME, "text": limits.MAX_CHAT, "room": 32, "mark": 1, "status": 32}
_LONGEST_TEXT = 1000
UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)


class BadMessage(Exception):
    """A message cannot be understood. `request_id` is its `id`, if that much was readable."""

    def __init__(self, reason: str, request_id: int | str | None = None) -> None:
        super().__init__(excerpt(reason, 200))
        self.request_id = request_id


class _Envelope(msgspec.Struct):
    id: int | str | None = None


def decode_request(message: str | bytes) -> Request:
    if not isinstance(message, str):
        raise BadMessage("Send JSON in a text message, not a binary one")
    try:
        return _requests.decode(message)
    except UNREADABLE as error:
        reason = _PATTERN_ERROR.sub("Expected only A-Z a-z 0-9 _ - (URL-safe base64)", str(error))
        raise BadMessage(reason, _salvage_id(message)) from None


def _salvage_id(message: str) -> int | str | None:
    try:
        return msgspec.json.decode(message, type=_Envelope).id
    except UNREADABLE:
        return None


def check_request(request: Request) -> None:
    """Raise BadMessage now for a request that a server would not understand."""
    try:
        message = encode(request)
    except (UnicodeError, TypeError) as error:
        raise BadMessage(str(error)) from None
    if len(message) > limits.MAX_REQUEST_BYTES - _ROOM_FOR_ID:
        raise BadMessage("The request is over 4 KiB")
    decode_request(message.decode())


def decode_reply(message: str | bytes) -> Reply | None:
    """Decode what a server sent, made safe to print and to draw. An unknown type gives None."""
    try:
        fields = msgspec.json.decode(message, type=dict)
        if fields.get("type") not in _REPLY_TYPES:
            return None
        reply: Reply = msgspec.convert(_scrub(fields), Reply)
    except UNREADABLE as error:
        raise BadMessage(str(error)) from None
    if isinstance(reply, Report):  # It is for a file, and is never printed.
        return Report(fields["text"], reply.more, id=reply.id)
    if isinstance(reply, Drawing):
        lines = fields["text"].split("\n")
        return Drawing("\n".join(map(printable, lines)), id=reply.id)
    if not _is_coherent(reply):
        raise BadMessage(f"A `{fields['type']}` message contradicts itself")
    return reply


def _scrub(value: Any, longest: int = _LONGEST_TEXT) -> Any:
    match value:
        case str():
            return printable(value[:longest])
        case list():
            return [_scrub(item) for item in value]
        case dict():
            return {
                key: _scrub(item, _LONGEST.get(key, _LONGEST_TEXT)) for key, item in value.items()
            }
        case int() if abs(value) > 2**53:
            raise BadMessage("A number is too large")
        case _:
            return value


def _is_coherent(reply: Reply) -> bool:
    """Check what views rely on when they index boards and players."""
    match reply:
        case Joined(seat=seat):
            return seat in (0, 1, None)
        case State(board=board, rules=rules, players=players, turn=turn, events=events):
            is_paired = sorted(player.mark for player in players) == ["O", "X"]
            is_alone = len(players) == 1 and turn is None
            return (
                (is_paired or is_alone)
                and turn in ("X", "O", None)
                and all(event.seat in range(len(players)) for event in events)
                and _is_game(rules, reply.result, [reply.last, *(reply.legal or ())])
                and _is_board(board, rules.size)
                and _are_boards(reply.boards, rules)
            )
        case Preview(state=state, seat=seat):
            return seat in (*range(len(state.players)), None) and _is_coherent(state)
        case Review(summary=summary, steps=steps):
            cells = [step.cell for step in steps] + [s.mistake.better for s in steps if s.mistake]
            return _is_game(summary.rules, summary.result, cells) and all(
                _is_board(step.board, summary.rules.size)
                and _are_boards(step.boards, summary.rules)
                for step in steps
            )
        case TournamentState(rules=rules):
            return _is_game(rules, None, ())
        case Advice(cell=cell):
            return all(0 <= number < limits.MAX_SIZE for number in cell)
        case Analysis(lead=lead):
            return abs(lead) <= 100
        case _:
            return True


def _is_game(rules: Rules, result: Result | None, cells: Sequence[Cell | None]) -> bool:
    line = (result and result.line) or ()
    return (
        limits.MIN_SIZE <= rules.size <= limits.MAX_SIZE
        and (rules.clock is None or 1 <= rules.clock <= limits.MAX_CLOCK)
        and (rules.time is None or 1 <= rules.time <= limits.MAX_TIME)
        and all(0 <= number < rules.size for cell in (*cells, *line) if cell for number in cell)
    )


def _is_board(rows: tuple[str, ...], size: int, marks: str = "XO.") -> bool:
    return len(rows) == size and all(len(row) == size and set(row) <= set(marks) for row in rows)


def _are_boards(rows: tuple[str, ...] | None, rules: Rules) -> bool:
    if rows is None:
        return rules.variant != ULTIMATE
    return rules.size == 9 and _is_board(rows, 3, "XO.-")
