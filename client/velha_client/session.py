"""One player's, or one watcher's, conversation with a server."""

import asyncio
import operator
import secrets
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from pathlib import Path
from typing import Self, SupportsIndex, TypeVar

from velha_client.channel import NEXT_GAME, Channel, Event, Refused, Update
from velha_common.errors import Failure
from velha_game.clock import TimeControl
from velha_protocol import replies, requests
from velha_protocol.invites import Invite, has_invite, parse_code, server_in
from velha_protocol.limits import DEFAULT_PAGE_SIZE
from velha_protocol.replies import (
    VARIANTS,
    Cell,
    Code,
    Entered,
    Joined,
    Ok,
    Reason,
    Refusal,
    State,
    TournamentState,
)

A = TypeVar("A", bound=replies.Answer)
T = TypeVar("T")

MAX_UNREAD_EVENTS = 1000  # Past this the oldest are dropped; a program may never read them.
NEW_OPPONENT_TRIES = 10  # A second apart. After that, the last opponent will do.


def new_token() -> str:
    return secrets.token_urlsafe(16)


class Session:
    """Use it with `async with`. It reconnects by itself, and repeats a request only if it is safe.

    `server` is a server's address and `room` a code; an invite will do for either. `secret` (22 to
    128 URL-safe characters) is the identity that history and ratings go by. `ca_file` is a
    certificate authority to trust. With `automated`, rooms and ratings show the player as a bot.
    """

    def __init__(
        self,
        server: str,
        *,
        name: str | None = None,
        secret: str | None = None,
        ca_file: str | Path | None = None,
        automated: bool = False,
    ) -> None:
        self._player = {"name": name, "secret": secret, "automated": automated}
        self._secret = secret
        self._channel = Channel(
            server_in(server), Path(ca_file) if ca_file else None, self._on_event
        )
        self._state: State | None = None
        self._tournament: TournamentState | None = None
        self._events: deque[Event] = deque(maxlen=MAX_UNREAD_EVENTS)
        self._changed = asyncio.Event()
        self._is_entered = False

    async def __aenter__(self) -> Self:
        if self._is_entered:
            raise Failure("A Session can be entered only once. Make a new one.")
        self._is_entered = True
        try:
            await self._channel.open()
        except BaseException:
            self._is_entered = False  # A connection that failed may be tried again.
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        """Close the connection. The seat is kept; `leave` gives it up."""
        await self._channel.close()

    @property
    def state(self) -> State:
        """The latest state of the room."""
        if self._state is None:
            self._check_entered()
            raise Failure("This session is not in a room.")
        return self._state

    @property
    def tournament(self) -> TournamentState:
        """The latest state of the tournament."""
        if self._tournament is None:
            self._check_entered()
            raise Failure("This session is not in a tournament.")
        return self._tournament

    @property
    def seat(self) -> int | None:
        """The index of this player in `state.players`. None for a watcher."""
        return self._channel.joined.seat if self._channel.joined else None

    @property
    def token(self) -> str | None:
        """What `resume` or `enter` needs to take this place back. Keep it private."""
        place = self._channel.entered or self._channel.joined
        return place.token if place else None

    @property
    def removal(self) -> replies.Removed | None:
        """Why the server took this seat away, if it did. It is set before the last state comes."""
        return self._channel.removal

    @property
    def mark(self) -> str | None:
        """X or O, in the current game."""
        return None if self.seat is None else self.state.players[self.seat].mark

    @property
    def invite(self) -> str:
        """The link that lets someone join or watch this room, or this tournament."""
        if entered := self._channel.entered:
            return entered.invite or str(Invite(self._channel.server, entered.tournament, True))
        joined = self._channel.joined
        return (joined and joined.invite) or str(Invite(self._channel.server, self.state.room))

    # Entering. With a token of our own, a request that is repeated gets the same seat.

    async def create(
        self,
        *,
        public: bool = False,
        size: int = 3,
        line: int | None = None,
        diagonals: requests.Diagonals = "both",
        clock: int | str | None = None,
        time: int | None = None,
        increment: int = 0,
        bot: requests.BotLevel | int | None = None,
        mark: requests.Mark = "X",
        variant: requests.VariantName = "classic",
        moves: str | None = None,
    ) -> State:
        """Open a room and take a seat. Against a `bot`, `mark="O"` lets it start.

        `clock` is seconds for each move, or any form that `--clock` takes, such as "3+2" or "2d".
        With `moves`, such as "11 01", the game is practice from there, and you are to move.
        """
        if isinstance(clock, str):
            written = _build(TimeControl.parse, text=clock)
            clock, time, increment = (
                written.clock,
                written.time or time,
                written.increment or increment,
            )
        return await self._take_seat(
            requests.Create,
            public=public,
            size=size,
            line=line,
            diagonals=diagonals,
            clock=clock,
            time=time,
            increment=increment,
            bot=bot,
            mark=mark,
            variant=variant,
            moves=moves,
        )

    async def join(self, room: str, *, token: str | None = None) -> State:
        """Take the free seat of the room with this code. A `token` can be saved beforehand."""
        return await self._take_seat(requests.Join, token, room=_code(room), variants=VARIANTS)

    async def quick(
        self, *, variant: requests.VariantName = "classic", avoid: str | None = None
    ) -> State:
        """Ask for any opponent. The state is `waiting` until there is one.

        Your opponent in the room `avoid` is taken only if nobody else comes for a while.
        """
        for _ in range(NEW_OPPONENT_TRIES if avoid else 0):
            try:
                return await self._take_seat(requests.Quick, variant=variant, avoid=avoid)
            except Refused as refused:
                if refused.reason != Reason.SAME_OPPONENT:
                    raise
                await asyncio.sleep(1)
        return await self._take_seat(requests.Quick, variant=variant)

    async def resume(self, room: str, token: str) -> State:
        """Take a seat back."""
        return await self._enter(requests.Resume, room=_code(room), token=token, variants=VARIANTS)

    async def watch(self, room: str) -> State:
        """Follow a room without a seat."""
        return await self._enter(requests.Watch, room=_code(room), variants=VARIANTS)

    # A tournament.

    async def enter(self, tournament: str, *, token: str | None = None) -> TournamentState:
        """Play in the tournament with this code, or come back to it. The session needs a name."""
        fields = {"token": token or new_token(), "variants": VARIANTS, **self._player}
        return await self._attend(requests.Enter, tournament=_code(tournament), **fields)

    async def games(self) -> AsyncIterator[State]:
        """Yield the state as each of this player's games begins, until the tournament is over."""
        last = None

        def is_new_game() -> bool:
            state = self._state
            return state is not None and state.status == "playing" and state.room != last

        while True:
            await self._until(lambda: self.tournament.status == "over" or is_new_game())
            if self.tournament.status == "over":
                return
            last = self.state.room
            yield self.state

    async def wait_for_tournament(
        self, condition: Callable[[TournamentState], bool]
    ) -> TournamentState:
        """Return the tournament's latest state as soon as it meets `condition`."""
        await self._until(lambda: condition(self.tournament))
        return self.tournament

    async def rest(self) -> None:
        """Take a break, after any game that is in play."""
        await self._ask(Ok, requests.Rest)

    async def ready(self) -> None:
        """Come back from a break."""
        await self._ask(Ok, requests.Ready)

    # Playing. Each call returns once the server has stored the change.

    async def move(
        self, row: SupportsIndex, col: SupportsIndex, *, after: State | None = None
    ) -> None:
        """Mark a cell in answer to the state `after`, by default the latest."""
        state = after or self.state
        row, col = _plain_int(row), _plain_int(col)
        if state.tournament and state.room != self.state.room:
            raise Refused(NEXT_GAME)
        await self._ask(Ok, requests.Move, row=row, col=col, game=state.game, ply=state.ply)

    async def resign(self) -> None:
        await self._finish_game(requests.Resign)

    async def claim(self) -> None:
        """Win against an opponent who has been offline for a minute; or call off a paused game."""
        await self._finish_game(requests.Claim)

    async def draw(self) -> None:
        """Offer a draw, or accept one. If nobody can complete a line, it ends the game at once."""
        await self._finish_game(requests.Draw)

    async def hint(self) -> Cell:
        """Against the computer: return the move that `hard` would play."""
        return (await self._ask(replies.Advice, requests.Hint)).cell

    async def undo(self, *, after: State | None = None) -> None:
        """Against the computer: take back your last move. The game is left out of the score."""
        state = after or self.state
        await self._act(
            requests.Undo(state.game, state.ply),
            is_done=lambda now: now.practice and now.ply > state.ply,
        )

    async def rematch(
        self,
        *,
        variant: requests.VariantName | None = None,
        size: int | None = None,
        line: int | None = None,
        diagonals: requests.Diagonals | None = None,
        bot: requests.BotLevel | int | None = None,
    ) -> None:
        """Ask for the same game again, or for another. It starts when both ask for the same."""
        game = self.state.game
        request = _build(
            requests.Rematch,
            game=game,
            variant=variant,
            size=size,
            line=line,
            diagonals=diagonals,
            bot=bot,
        )
        await self._act(request, is_done=lambda state: state.game > game)

    async def quit(self) -> None:
        """After a game, tell the opponent that no other follows for now. The seat is kept."""
        await self._ask(Ok, requests.Quit, game=self.state.game)

    async def leave(self) -> None:
        """Give up the seat for good, resigning a game in play, or stop watching."""
        await self._ask(Ok, requests.Leave)
        self._state = self._tournament = None

    async def chat(self, text: str) -> None:
        await self._ask(Ok, requests.Say, text=text)

    # Listening.

    async def events(self) -> AsyncIterator[Event]:
        """Yield every State, Chat, Reconnecting and Reconnected, in order, to one reader."""
        while True:
            await self._until(lambda: bool(self._events))
            yield self._events.popleft()

    async def turns(self) -> AsyncIterator[State]:
        """Yield the state whenever it is this player's move, until the game is over.

        After `rematch`, this waits for the next game, unless the opponent leaves or quits.
        """
        while (state := await self.wait_for(self._needs_us)).status != "over":
            yield state
            await asyncio.sleep(0)  # A caller that did not move must not starve the connection.

    async def wait_for(self, condition: Callable[[State], bool]) -> State:
        """Return the latest state as soon as it meets `condition`."""
        await self._until(lambda: self._state is not None and condition(self._state))
        return self.state

    # Looking things up. Pages count from 1, and `more` says whether there is another.

    async def rooms(self, *, page: int = 1, limit: int = DEFAULT_PAGE_SIZE) -> replies.Rooms:
        return await self._ask(
            replies.Rooms, requests.List, page=page, limit=limit, variants=VARIANTS
        )

    async def history(self, *, page: int = 1, limit: int = DEFAULT_PAGE_SIZE) -> replies.Games:
        secret = self._secret
        return await self._ask(
            replies.Games, requests.History, secret=secret, page=page, limit=limit
        )

    async def top(
        self,
        *,
        page: int = 1,
        limit: int = DEFAULT_PAGE_SIZE,
        variant: requests.VariantName = "classic",
    ) -> replies.Ranking:
        """Each variant has ratings of its own."""
        fields = {"secret": self._secret, "page": page, "limit": limit, "variant": variant}
        return await self._ask(replies.Ranking, requests.Top, **fields)

    async def peek(self, room: str, *, token: str | None = None) -> replies.Preview:
        """Look at a room without entering it."""
        return await self._ask(replies.Preview, requests.Peek, room=_code(room), token=token)

    async def replay(self, room: str, game: int | None = None) -> replies.Review:
        """Fetch a finished game, by default the room's latest."""
        return await self._ask(replies.Review, requests.Replay, room=_code(room), game=game)

    async def whoami(self) -> replies.You:
        """Ask whether the host has banned this player, or fixed their name."""
        return await self._ask(replies.You, requests.WhoAmI, secret=self._secret)

    async def erase(self) -> None:
        """Have the server forget this `secret`'s name, rating, history and seats, for good."""
        await self._ask(Ok, requests.Erase, secret=self._secret)

    def _needs_us(self, state: State) -> bool:
        if state.status != "over":
            return state.turn is not None and state.turn == self.mark
        has_asked = self.seat is not None and state.players[self.seat].rematch
        return not has_asked or any(player.left or player.quit for player in state.players)

    async def _take_seat(
        self, kind: type[requests.Entry], token: str | None = None, /, **fields: object
    ) -> State:
        return await self._enter(kind, token=token or new_token(), **self._player, **fields)

    async def _enter(self, kind: type[requests.Entry], **fields: object) -> State:
        joined = await self._ask(Joined, kind, **fields)
        return await self.wait_for(lambda state: state.room == joined.room)

    async def _attend(
        self, kind: Callable[..., requests.TournamentRequest], /, **fields: object
    ) -> TournamentState:
        self._tournament = None
        await self._ask(Entered, kind, **fields)
        await self._until(lambda: self._tournament is not None)
        return self.tournament

    async def _finish_game(
        self, kind: type[requests.Resign | requests.Claim | requests.Draw]
    ) -> None:
        await self._act(kind(self.state.game), is_done=lambda state: state.status == "over")

    async def _act(self, action: requests.Action, is_done: Callable[[State], bool]) -> None:
        answer, is_repeat = await self._channel.ask(action)
        # A repeat is refused when the first try was stored and only its answer was lost.
        if isinstance(answer, Refusal) and not (is_repeat and is_done(self.state)):
            raise Refused(answer)

    async def _ask(
        self, expected: type[A], kind: Callable[..., requests.Request], **fields: object
    ) -> A:
        self._check_entered()
        answer, _ = await self._channel.ask(_build(kind, **fields))
        if isinstance(answer, Refusal):
            raise Refused(answer)
        if not isinstance(answer, expected):
            raise Failure("The server sent nonsense ({cause}).", cause=type(answer).__name__)
        return answer

    async def _until(self, condition: Callable[[], bool]) -> None:
        self._check_entered()
        while not condition():
            if self._channel.failure:
                raise self._channel.failure
            await self._changed.wait()

    def _check_entered(self) -> None:
        if not self._is_entered:
            raise Failure("This Session is not connected. Use it in `async with`.")

    def _on_event(self, event: Update) -> None:
        if isinstance(event, State):
            if (self.seat or 0) >= len(event.players):
                raise Failure("The server sent nonsense ({cause}).", cause="no such seat")
            self._state = event
        if isinstance(event, TournamentState):
            self._tournament = event
        elif event:
            self._events.append(event)
        self._changed.set()
        self._changed.clear()


async def ask_rematch(
    session: Session, rules: replies.Rules | None, bot: requests.BotLevel | None = None
) -> None:
    """Ask for a game with these rules, such as a `proposal`; or with None, for the same again."""
    fields = ("variant", "size", "line", "diagonals") if rules else ()
    await session.rematch(bot=bot, **{field: getattr(rules, field) for field in fields})


def _build(kind: Callable[..., T], **fields: object) -> T:
    try:
        return kind(**fields)
    except ValueError as error:
        raise Refused(Refusal(Code.BAD_MESSAGE, str(error))) from None


def _plain_int(number: SupportsIndex) -> SupportsIndex:
    """Convert integers such as numpy's. Anything else is left to be refused, a bool too."""
    with suppress(TypeError):
        return number if isinstance(number, bool) else operator.index(number)
    return number


def _code(room: str) -> str:
    if has_invite(room):
        return Invite.parse(room).code
    with suppress(Failure):
        return parse_code(room)
    return room  # The server refuses it, as it does any code that it does not know.
