"""What has happened from one state to the next, in sentences. States between may be missing."""

import math
from collections.abc import Iterator

from velha_client.channel import Reconnected, Reconnecting
from velha_client.play.situation import Situation
from velha_client.presenter import prompts
from velha_client.text import wording
from velha_client.text.i18n import tr
from velha_protocol.replies import Chat, EventKind, Player, RemovalCause, RoomEvent, State


class News:
    def __init__(self, before: Situation | None, now: Situation) -> None:
        """There is no `before` on arriving."""
        self._before, self._now = before, now
        self._events = unseen_events(before, now)
        self._undo = next((e for e in self._events if e.kind == EventKind.TAKEN_BACK), None)

    @property
    def has_moved_on(self) -> bool:
        return self._before is None or self._before.progress != self._now.progress

    @property
    def is_new_game(self) -> bool:
        """Taking back an ending starts another `game`, but not one that the player would count."""
        if not self._before:
            return True
        before, state = self._before.state, self._now.state
        has_begun = before.status == "waiting" and state.status != "waiting"
        return has_begun or (before.game != state.game and not self._undo)

    @property
    def calls_player(self) -> bool:
        """Whether someone who is looking away would want to be told."""
        before, now = self._before, self._now
        is_due = before and self.has_moved_on and (now.is_my_turn or now.state.result)
        offer = now.opponent and prompts.offer_of(now.opponent)
        was_offered = before and before.opponent and prompts.offer_of(before.opponent)
        return bool(is_due or (offer and offer != was_offered))

    def of_restore(self) -> Iterator[str]:
        """A restored server cannot know what it once said, so only a client can tell."""
        before, state = self._before and self._before.state, self._now.state
        if (
            before
            and before.room == state.room
            and (state.game, state.ply) < (before.game, before.ply)
        ):
            yield tr("The server was restored, and the game went back.")

    def of_moves(self) -> Iterator[str]:
        before, state, undo = self._before and self._before.state, self._now.state, self._undo
        if undo:
            yield self._describe(undo)
        is_known = before and (before.game, before.ply) == (state.game, state.ply)
        if state.last and not is_known and not (undo and undo.ply == state.ply):
            mark = state.board[state.last[0]][state.last[1]]
            yield wording.describe_move(wording.name_of(state.players, mark), mark, state.last)

    def of_events(self) -> Iterator[str]:
        """What the room itself does not show, and so is easy to miss."""
        return filter(None, map(self._describe, self._events))

    def of_people(self) -> Iterator[str]:
        """Who came, went or made an offer, and what was done to them."""
        before, now = self._before, self._now
        if now.removal:  # A banned player hears of it from the failure that follows.
            if now.removal != RemovalCause.BANNED and not (before and before.removal):
                yield wording.removal_news(now.removal)
            return
        yield from filter(None, (self._describe(e) for e in self._events if e is not self._undo))
        earlier = before.state.players if before else []
        for seat, player in enumerate(now.state.players):
            was = earlier[seat] if seat < len(earlier) else None
            offer = prompts.offer_of(player, is_own=seat in now.seats)
            was_offered = was and prompts.offer_of(was, is_own=seat in now.seats)
            if offer and offer != was_offered and len(now.seats) < 2:
                yield offer
            if seat not in now.seats:
                yield from self._presence(was, player)
        if (overdue := prompts.overdue(now)) and not (before and prompts.overdue(before)):
            yield overdue

    def _presence(self, was: Player | None, player: Player) -> Iterator[str]:
        name, is_opponent = wording.local_name(player.name), bool(self._now.seats)
        if player.left:
            if not (was and was.left):
                is_banned = player.removed == RemovalCause.BANNED
                yield (
                    tr("{name} was banned.", name=name)
                    if is_banned
                    else tr("{name} has left.", name=name)
                )
            return
        is_slow = self._now.state.rules.is_correspondence  # Coming and going is then no news.
        if self._now.state.tournament and self._now.state.result:
            return  # They have gone on to their next game.
        if is_slow and not (self._before and not was):
            return
        if player.quit and not was:
            yield tr("{name} is not back yet.", name=name)
        elif player.quit and was and not was.quit:
            yield tr("{name} has quit for now.", name=name)
        elif player.online and was and not was.online:
            yield tr("{name} is back.", name=name)
        elif player.online and self._before and not was:
            yield tr("{name} joined.", name=wording.label_of(player))
        elif not (player.online or player.quit) and _is_newly_away(was, player, is_opponent):
            yield _absence(player, is_opponent)
        if is_opponent and not self._before and self._now.state.result and not player.online:
            yield wording.may_have_given_up(name)  # The server may have been closed when they did.

    def _describe(self, event: RoomEvent) -> str:
        player, is_own = self._now.state.players[event.seat], event.seat in self._now.seats
        name = wording.local_name(player.name)
        match event.kind:
            case EventKind.TAKEN_BACK:
                return tr("Move taken back. This game is left out of the score.")
            case EventKind.DRAW_DECLINED if is_own:
                return tr("Your move declined the draw.")
            case EventKind.DRAW_DECLINED:
                return tr("{name} declined the draw.", name=name)
            case EventKind.RENAMED if is_own:
                return tr("The server's host has named you {name}.", name=name)
            case EventKind.RENAMED:
                return tr(
                    "The server's host has renamed {mark} to {name}.", mark=player.mark, name=name
                )
            case _:
                return ""


def unseen_events(before: Situation | None, now: Situation) -> list[RoomEvent]:
    """On arriving, what has been played on from is no longer news. The page picks the same."""
    known_seats = {*now.seats, *range(len(before.state.players) if before else 0)}
    # Someone who is met for the first time has had no other name here.
    events = [e for e in now.state.events if e.kind != EventKind.RENAMED or e.seat in known_seats]
    if before:
        return [event for event in events if event not in before.state.events]
    return [event for event in events if _is_recent(event, now.state)]


def _is_recent(event: RoomEvent, state: State) -> bool:
    if event.kind == EventKind.RENAMED:  # The opponent may have moved while this player was away.
        return state.ply - event.ply <= 1
    return event.ply == state.ply and not state.result


def _is_newly_away(was: Player | None, player: Player, is_opponent: bool) -> bool:
    if was is None or was.online:
        return True
    return is_opponent and was.call_off_in_ms is None and player.call_off_in_ms is not None


def _absence(player: Player, is_opponent: bool) -> str:
    name = wording.local_name(player.name)
    seconds = math.ceil((player.call_off_in_ms or player.claim_in_ms or 0) / 1000)
    if not (seconds and is_opponent):
        return tr("{name} is offline.", name=name)
    if player.call_off_in_ms:
        return tr(
            "{name} is away; you may call the game off in {seconds} s.", name=name, seconds=seconds
        )
    return tr(
        "{name} is offline; you may claim the game in {seconds} s.", name=name, seconds=seconds
    )


def of_connection(event: Reconnecting | Reconnected, now: Situation | None) -> str:
    """There is no `now` between a tournament's games."""
    if isinstance(event, Reconnected):
        return tr("Reconnected.")
    if event.needs_invite:
        return wording.unproved_server()
    if event.is_closed_by_host and now and now.state.result:
        return tr("The host has closed the room for now.")
    if event.is_closed_by_host:
        return tr("The host has closed the game. It goes on when they resume it.")
    if event.is_host_away:
        return tr("The host is away. The game goes on when they are back.")
    if event.cause == "server":
        return tr("The server cannot save right now; trying again.")
    if now and now.seats and now.state.remaining_ms is not None:
        return tr("Connection lost; reconnecting. Your time may be running.")
    return tr("Connection lost; reconnecting.")


def of_delivery(chat: Chat, now: Situation) -> Iterator[str]:
    """Tell the sender of a line if the opponent was not there to get it."""
    if chat.seq is not None:
        return  # The room keeps it for them.
    if chat.seat in now.seats and not now.others and len(now.seats) == 1:
        yield tr("Not delivered: nobody has joined yet.")
    elif chat.seat in now.seats and now.opponent and not now.opponent.online:
        yield tr("Not delivered: {name} is offline.", name=wording.local_name(now.opponent.name))
