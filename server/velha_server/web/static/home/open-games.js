// "Your open games": the stored seats, checked against the server.

import { $ } from "../dom.js";
import { resume } from "../entry.js";
import { checkConnected, notify } from "../messages.js";
import { channel } from "../net/channel.js";
import {
  forget, noteEnded, noteRefusal, noteRemoval, openSeats, recentlyMissingSeats, removedSeats,
  seatDetails, seatsForRematch, updateSeat,
} from "../seats.js";
import { t } from "../text/language.js";
import { isCorrespondence, reading } from "../text/times.js";
import {
  describeOffers, describeRules, explain, headline, localName, versus,
} from "../text/wording.js";
import { RowList } from "./row-list.js";

/** Returns `refresh()`, which calls `onEnded` if a game has ended; `redraw()`; and `clear()`,
 *  which drops what the server last said. */
export function openOpenGames(signal, onEnded) {
  const list = new RowList($("seats"));
  const previews = new Map(); // By token.
  let isFirst = true;

  function items() {
    const shown = [...openSeats(), ...seatsForRematch()]
      .filter((seat) => needsPlayer(seat, previews.get(seat.token)));
    const due = ({ token }) => secondsToMove(previews.get(token)) ?? Number.MAX_VALUE;
    shown.sort((a, b) => due(a) - due(b));
    return [
      ...shown.map((seat) => toItem(seat, previews.get(seat.token))),
      ...removedSeats().map((seat) => toItem(seat, { code: "bad_token", reason: seat.removed })),
    ];
  }

  async function refresh() {
    const before = openSeats().length;
    const missing = isFirst ? recentlyMissingSeats() : [];
    for (const seat of [...openSeats(), ...seatsForRematch(), ...missing]) {
      const answer = await channel.askQuietly({ type: "peek", room: seat.room, token: seat.token });
      if (signal.aborted) return;
      if (answer.code === "banned") {
        previews.set(seat.token, answer);
        const asStranger = await channel.askQuietly({ type: "peek", room: seat.room });
        if (signal.aborted) return;
        if (asStranger.state?.result) noteEnded(seat);
      } else if (answer.code) noteRefusal(seat, answer);
      else if (answer.removed) noteRemoval(seat, answer.removed);
      else if (answer.seat === null || hasLeftQueue(seat, answer)) forget(seat);
      else {
        announceEnd(seat, answer);
        previews.set(seat.token, answer);
        updateSeat(seat, seatDetails(answer.state, answer.seat));
      }
    }
    list.update(items(), { isAsked: isFirst });
    isFirst = false;
    if (openSeats().length < before) onEnded();
  }

  list.update(items(), { isAsked: true });
  const redraw = () => list.update(items());
  function clear() {
    for (const [token, { state }] of previews) if (state && !state.result) previews.delete(token);
    redraw();
  }
  return { refresh, redraw, clear };
}

/** Its row goes, which would otherwise be the only sign of a game lost on time. */
function announceEnd({ isUnfinished }, { state, seat }) {
  const { mark, rematch } = state.players[seat];
  if (!isUnfinished || !state.result || rematch) return; // Who asked for a rematch saw the end.
  notify(`${versus(state.players)}: ${headline(state, mark)}`);
}

/** Nobody is paired with a player who is offline, so that seat is of no more use. */
const hasLeftQueue = ({ isQuick, isOpen }, { state }) =>
  isQuick && !isOpen && state.status === "waiting" && !state.players[0].online;

/** `preview` is undefined until the server has answered, and a refusal for a banned player. */
function needsPlayer(seat, preview) {
  if (preview?.state?.status === "over") return preview.state.players[1 - preview.seat]?.rematch;
  return seat.isUnfinished && !(seat.isQuick && seat.isWaiting);
}

/** The time that is left, if a correspondence game waits for this player's move. */
function secondsToMove({ state, seat } = {}) {
  const isMyTurn = state && state.turn === state.players[seat].mark;
  if (!isMyTurn || !isCorrespondence(state.rules)) return null;
  return Math.ceil((state.remaining_ms ?? state.rules.clock * 1000) / 1000);
}

function progress(seat, preview) {
  if (preview.code) return explain(preview);
  const { state, state: { players } } = preview;
  const [me, offers] = [players[preview.seat], describeOffers(state, preview.seat)];
  if (state.result) return offers;
  if (seat.isPublic && seat.isWaiting && !me.online) {
    return t("Not in the public rooms until you return.");
  }
  if (secondsToMove(preview) !== null) return [describeRules(state.rules), offers].join(" ");
  const isRunning = state.remaining_ms !== null && !isCorrespondence(state.rules);
  const clock = isRunning && t("The clock is running.");
  return [headline(state, me.mark), clock, offers].filter(Boolean).join(" ");
}

const playerCalled = (name) => ({ name });

function toItem(seat, preview) {
  const state = preview?.state;
  const where = seat.isQuick ? t("Quick match") : seat.room;
  const seconds = secondsToMove(preview);
  const name = seconds !== null && localName(state.players[1 - preview.seat].name);
  const players = state?.players ?? (seat.title ?? seat.name ?? "").split(" × ").map(playerCalled);
  return {
    key: seat.token,
    title: name
      ? t("Your move against {name}, {time} left", { name, time: reading(seconds) })
      : versus(players),
    detail: preview ? `${where} · ${progress(seat, preview)}` : where,
    action: preview?.code ? "" : t("Return"),
    onclick: () => checkConnected() && resume(seat),
    isUrgent: Boolean(state && (state.result || state.turn === state.players[preview.seat].mark)),
  };
}
