// The seats that this browser holds. Each tab holds its own, so two tabs can play each other.
// A seat that someone may be waiting on is forgotten only when the server says that it is gone.
//
// A seat has `room`, `token`, `name`, `title` (the players' names) and these:
//   index         which of the room's two it is
//   isQuick       it came from quick match
//   isPublic      its room is listed while this player is in it
//   isWaiting     nobody has taken the other seat
//   mayBeAsked    the game is over, and the opponent is a person who could ask for another
//   isUnfinished  a game is waiting, in play, or could start without this player doing anything
//   isOpen        a tab is showing it
//   chatSeq       the latest of the room's kept chat lines that has been shown
//   removed       why the server took it away, and `removedAt`, when this browser heard of that
//   missingSince  when the server said it had no such room. The room's own server may come back

import { saved, tab } from "./storage.js";

const MAX_FINISHED = 20;
// Asking for a room that is not there counts against the server's limit on wrong codes.
const MAX_RETRIED = 3;
const DAY_MS = 24 * 60 * 60 * 1000;
const RETRY_FOR_MS = 7 * DAY_MS;

let held = null;

export const seats = () => (Array.isArray(saved.seats) ? saved.seats.filter(Boolean) : []);
export const hasSeatIn = (room) => seats().some((seat) => seat.room === room);
export const openSeats = () => seats().filter((seat) => seat.isUnfinished && !seat.missingSince);
export const recentlyMissingSeats = () =>
  seats().filter((seat) => seat.missingSince > Date.now() - RETRY_FOR_MS).slice(0, MAX_RETRIED);
export const seatsForRematch = () =>
  seats().filter((seat) => seat.mayBeAsked && !seat.isUnfinished && !seat.missingSince)
    .slice(0, MAX_RETRIED);
export const removedSeats = () => seats().filter((seat) => seat.removedAt > Date.now() - DAY_MS);
const seatsBut = ({ token }) => seats().filter((seat) => seat.token !== token);

/** The tab's history has the seat too, because it outlasts a reload where storage is blocked. */
const tabSeats = () => [history.state?.seat, tab.seat].filter(Boolean);

/** This tab's seat from before a reload, or else one that no other tab has open. */
export function seatToResume(room) {
  const candidates = [...tabSeats(), ...seats().filter((seat) => !seat.isOpen)];
  return candidates.find((seat) => seat.room === room);
}

/** What a room's state says about the seat with this index. */
export function seatDetails({ status, players, quick }, index) {
  const mayPlayAgain = players[index].can.includes("rematch");
  return {
    index,
    isQuick: Boolean(quick),
    name: players[index].name,
    title: players.map((player) => player.name).join(" × "),
    isWaiting: status === "waiting",
    mayBeAsked: mayPlayAgain && !players.some((player) => player.bot),
    isUnfinished: status !== "over" || (mayPlayAgain && players[index].rematch),
    missingSince: null,
  };
}

export function hold(seat) {
  tab.seat = held = { ...seat, isOpen: true, chatSeq: chatSeqOf(seat.token) };
  // Safari limits how often the history may be written.
  if (history.state?.seat?.token !== seat.token) history.replaceState({ seat }, "");
  let finished = 0;
  const isWithFriend = (other) => other.mayBeAsked && !other.isQuick;
  const isKept = (other) => other.isUnfinished || isWithFriend(other) || ++finished <= MAX_FINISHED;
  // A seat has one token. A return link gives it a new one, and the old one is then of no use.
  const isSame = (other) => other.room === seat.room && other.index === (seat.index ?? -1);
  saved.seats = [held, ...seatsBut(seat).filter((other) => !isSame(other))].filter(isKept);
}

export function updateSeat({ token }, changes) {
  saved.seats = seats().map((seat) => (seat.token === token ? { ...seat, ...changes } : seat));
}

const chatSeqOf = (token) => seats().find((seat) => seat.token === token)?.chatSeq;

/** Returns whether this browser is showing the kept line for the first time. */
export function noteChat(token, seq) {
  if (seq <= chatSeqOf(token)) return false;
  updateSeat({ token }, { chatSeq: seq });
  return true;
}

/** For a banned player, who gets no last state. */
export const noteEnded = (seat) => updateSeat(seat, { isUnfinished: false, mayBeAsked: false });

export function noteRemoval(seat, removed) {
  noteEnded(seat);
  updateSeat(seat, { removed, removedAt: Date.now() });
}

/** This tab is no longer showing its seat, so any tab may resume it. */
export function release() {
  if (held) updateSeat(held, { isOpen: false });
  held = null;
}

/** This tab must not go back to the seat unasked. */
function disown({ token }) {
  if (held?.token === token) held = null;
  if (tab.seat?.token === token) tab.seat = null;
  if (history.state?.seat?.token === token) history.replaceState(null, "");
}

export function forget(seat) {
  disown(seat);
  saved.seats = seatsBut(seat);
}

/** Records what the server's refusal says about the seat. */
export function noteRefusal(seat, { code }) {
  if (code === "bad_token") forget(seat);
  else if (code === "replaced") disown(seat);
  else if (code === "no_such_room") {
    updateSeat(seat, { missingSince: seat.missingSince ?? Date.now() });
  }
}

addEventListener("pagehide", release);
