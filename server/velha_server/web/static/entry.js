// Takes the visitor into a room and out of it, and keeps the stored seat up to date meanwhile.

import { ROOT, go, isAtHome, roomUrl } from "./address.js";
import { showExplanation, showRefusal, showSeatMoved } from "./explanation.js";
import { checkConnected, notify } from "./messages.js";
import { ownName } from "./name.js";
import { channel } from "./net/channel.js";
import { openRoom } from "./room/room.js";
import { screenSignal, show } from "./screens.js";
import { forget, hold, noteEnded, noteRefusal, release, seatDetails } from "./seats.js";
import { newToken, saved } from "./storage.js";
import { t } from "./text/language.js";
import { explain } from "./text/wording.js";
import { pause } from "./timers.js";

const NEW_OPPONENT_TRIES = 10;

let enteringFrom = null; // The signal of the screen whose request is on its way.

/** `request` is a create, join, quick or watch. */
export function enter(request) {
  if (request.type === "watch") return send(request, null);
  // With our own token, a request that is repeated after a drop returns the same seat.
  const [token, name] = [newToken(), ownName() || null];
  const isQuick = request.type === "quick";
  const seat = { room: request.room, token, name, isQuick, isUnfinished: true };
  if (request.public) seat.isPublic = true;
  return send({ ...request, token, name, secret: saved.secret }, seat);
}

export const resume = (seat) => send({ type: "resume", room: seat.room, token: seat.token }, seat);

async function send(request, seat) {
  const signal = screenSignal();
  if (enteringFrom === signal) return;
  enteringFrom = signal;
  if (request.type === "join") hold(seat); // Before the answer, which a reload could lose.
  signal.addEventListener("abort", release);
  const answer = await askForSeat(request, signal);
  if (!answer) return;
  enteringFrom = null;
  if (!answer.code) return arrive(answer, seat, "moves" in request);

  // After any other refusal, an earlier try whose answer was lost may have taken the seat.
  if (request.type === "join" && ["bad_message", "room_full"].includes(answer.code)) forget(seat);
  else if (seat) noteRefusal(seat, answer);
  const isNewSeat = seat && request.type !== "resume";
  if (isNewSeat && answer.code === "bad_message") {
    notify(t("That name has nothing in it that shows. Type another."));
  } else if (isNewSeat && answer.code === "rate_limited") notify(explain(answer));
  else if (request.type === "join" && ["room_full", "no_such_room"].includes(answer.code)) {
    go(roomUrl(request.room)); // Another look at the room tells what has become of it.
  } else showRefusal(answer);
}

/** The opponent whom a quick match would `avoid` is taken if nobody else comes for a while. */
async function askForSeat(request, signal) {
  for (let tries = request.avoid ? NEW_OPPONENT_TRIES : 0; tries; tries--) {
    const answer = await channel.askUntilAnswered(request, signal);
    if (answer?.reason !== "same_opponent") return answer;
    await pause(1000, signal);
  }
  return channel.askUntilAnswered({ ...request, avoid: undefined }, signal);
}

/** Whether a request to enter is on its way from the screen now shown. */
export const isEntering = () => enteringFrom === screenSignal();

function arrive(joined, unplacedSeat, isFromReview) {
  const seat = unplacedSeat && { ...unplacedSeat, room: joined.room };
  const address = roomUrl(joined.room, { isWatching: !seat });
  // A review over this room keeps its address. From a practice game, Back returns to the review.
  if (history.state?.under !== address) {
    history[isAtHome() && !isFromReview ? "pushState" : "replaceState"](null, "", address);
  }
  const signal = show("room");
  let mayHaveLeft = false;
  const goHome = () => go(ROOT, { replace: true });

  async function leave() {
    if (channel.status === "closed") return goHome(); // That screen says that the seat is kept.
    const answer = await channel.ask({ type: "leave" });
    mayHaveLeft ||= answer.code === "unanswered";
    if (seat && !answer.code) forget(seat);
    if (signal.aborted) return;
    // The player must know if an opponent, who was not told, may go on waiting for them.
    if (answer.code && (seat?.isUnfinished || seat?.mayBeAsked)) notify(explain(answer));
    else goHome();
  }

  async function findNextOpponent({ variant }) {
    const answer = await channel.ask({ type: "leave" });
    if (answer.code) return notify(explain(answer));
    forget(seat);
    if (signal.aborted) return;
    showExplanation(() => ({ reason: t("Looking for someone new...") }));
    enter({ type: "quick", variant, avoid: joined.room });
  }

  function end(refusal) {
    if (seat) noteRefusal(seat, refusal);
    // If the connection dropped once the leave was stored, the seat is gone because it worked.
    if (mayHaveLeft && refusal.code === "bad_token") goHome();
    else if (refusal.code === "replaced") showReplaced(seat);
    else showRefusal(refusal.code === "no_such_room" ? { code: "bad_token" } : refusal);
  }

  if (seat) hold(seat);
  signal.addEventListener("abort", release);
  channel.listen("state", (state) => {
    if (!seat) return;
    Object.assign(seat, seatDetails(state, joined.seat));
    (state.players[joined.seat].left ? forget : hold)(seat);
  }, signal);
  channel.listen("removed", ({ cause, until }) => {
    if (cause !== "banned") return; // The room stays on screen, and says what happened.
    // With the seat, a reload is told of the ban again.
    if (seat) noteEnded(seat);
    showRefusal({ code: "banned", until });
  }, signal);
  channel.listen("moved", (elsewhere) => arrive(elsewhere, seat), signal);
  channel.listen("ended", end, signal);
  openRoom(joined, signal, { leave, findNextOpponent });
}

async function showReplaced(seat) {
  const signal = showExplanation(() => ({
    reason: t("This seat was opened somewhere else, and continues there."),
    remedy: t("Continue here"),
  }), { onRemedy: () => checkConnected() && resume(seat) });
  const { room, token } = seat;
  const preview = await channel.askUntilAnswered({ type: "peek", room, token }, signal);
  if (preview?.seat !== null) return; // The token still holds the seat, or nobody can say.
  forget(seat);
  showSeatMoved();
}
