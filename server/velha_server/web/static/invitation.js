// A room's address: looks the room up, and offers only what can be done there.
// No seat is taken until the visitor asks, so a link preview takes nothing.

import { ROOT, go, roomUrl, tournamentUrl } from "./address.js";
import { $, element, onSubmit, write } from "./dom.js";
import { enter, isEntering, resume } from "./entry.js";
import { showExplanation, showOtherGame, showOtherServer, showRefusal } from "./explanation.js";
import { returnTokenIn } from "./invites.js";
import { checkConnected } from "./messages.js";
import { checkStanding } from "./name.js";
import { channel } from "./net/channel.js";
import { explainOnce } from "./rules.js";
import { drawInEachLanguage, show } from "./screens.js";
import { forget, noteRefusal, seatToResume, seats } from "./seats.js";
import { t } from "./text/language.js";
import {
  describeRemovalIn, describeRules, labelOf, localName, presence, verdict, versus,
} from "./text/wording.js";
import { repeat } from "./timers.js";

const REFRESH_MS = 5000;

const seatsIn = (room) => seats().filter((seat) => seat.room === room);
const seatsOnOffer = (room, { returning }) => (returning ? [returning] : seatsIn(room));

export async function openInvitation(room, { isWatching }) {
  const signal = show("invitation");
  let preview = null;
  // The token stays in the address until it is used, for a reload or a move to another browser.
  const returnToken = returnTokenIn(location.href);
  history.replaceState(history.state, "", roomUrl(room, { isWatching, returnToken }));
  onSubmit($("invitation"), async () => {
    const isReady = checkConnected() && (await explainOnce(preview?.state.rules.variant));
    if (isReady && checkConnected()) enter({ type: "join", room });
  });
  $("watch").onclick = () => checkConnected() && enter({ type: "watch", room });
  $("own-seats").replaceChildren();
  drawInEachLanguage(signal, () => draw(room, preview));

  function accept(answer) {
    if (answer.code) return refuse(room, answer);
    const words = !seatsOnOffer(room, answer).length && whyShut(answer);
    if (words) return showExplanation(words);
    draw(room, (preview = answer));
  }

  const first = await lookUp(room, signal);
  if (!first) return;
  if (first.reason === "tournament") {
    const url = tournamentUrl(room, { isProjector: isWatching });
    return go(url, { replace: true, state: { token: returnToken } });
  }
  if (!first.code && isWatching) return enter({ type: "watch", room });
  if (!first.code && !first.returning && seatToResume(room)) return resume(seatToResume(room));
  accept(first);
  checkStanding();
  // On a phone, the keyboard would cover the invitation.
  if (!signal.aborted && matchMedia("(pointer: fine)").matches) {
    ($("own-seats").firstElementChild ?? $("guest-name")).focus();
  }
  repeat(REFRESH_MS, signal, async () => {
    const answer = !document.hidden && !isEntering() && (await lookUp(room, signal));
    if (answer && answer.code !== "rate_limited" && !isEntering()) accept(answer);
    if (answer && !signal.aborted) await checkStanding();
  });
}

/** Also drops tokens that hold no seat. Resolves to null if the screen goes. A preview gains
 *  `returning`, the seat that a return link gives back. */
async function lookUp(room, signal) {
  const token = returnTokenIn(location.href);
  const seat = token ? { room, token } : seatToResume(room) ?? seatsIn(room)[0];
  const answer = await channel.askUntilAnswered({ type: "peek", room, token: seat?.token }, signal);
  if (!seat || !answer) return answer;
  if (answer.code) {
    noteRefusal(seat, answer);
    return answer;
  }
  if (answer.seat !== null) {
    const { name } = answer.state.players[answer.seat];
    return { ...answer, returning: token && { ...seat, name } };
  }
  forget(seat);
  history.replaceState(history.state, "", location.pathname + location.search);
  if (answer.removed) return { code: "bad_token", reason: answer.removed };
  return lookUp(room, signal);
}

function refuse(room, refusal) {
  const server = history.state?.server;
  const isElsewhere = server && `${server}/` !== ROOT.href && refusal.code === "no_such_room";
  const mayHaveSeat = seatsIn(room).length || returnTokenIn(location.href);
  if (isElsewhere) showOtherServer(server, room, returnTokenIn(location.href));
  else if (refusal.reason === "other_game" && mayHaveSeat) showOtherGame();
  else showRefusal(refusal, room);
}

/** The explanation for a room with nothing to join or watch, or else null. */
function whyShut({ joinable, state: { status, players, result } }) {
  if (status === "waiting" && !joinable) {
    return () => ({ reason: t("That room is a quick match, which nobody can join by its code.") });
  }
  if (!players.some((player) => player.left)) return null;
  return () => ({
    reason: players.length === 1
      ? t("{name} has left, so this invite no longer works.", { name: localName(players[0].name) })
      : describeRemovalIn({ players, result }) || t("That game is over."),
    advice: players.length === 1 ? t("Ask for a new one.") : verdict(result, players),
  });
}

/** `preview` is null until the server has answered. */
function draw(room, preview) {
  const own = preview ? seatsOnOffer(room, preview) : [];
  write($("invited"), heading(preview, own.length > 0));
  write($("invited-to"), preview ? details(preview, own.length > 0) : room);
  $("sit").hidden = !preview?.joinable;
  $("watch").hidden = !preview;
  $("watch").classList.toggle("primary", !own.length && !preview?.joinable);
  $("take-seat").classList.toggle("primary", !own.length);
  write($("take-seat"), own.length ? t("Take the other seat") : t("Take the seat"));

  const buttons = own.map((seat) => {
    const label = seat.name ? t("Return as {name}", { name: localName(seat.name) }) : t("Return");
    const onclick = () => checkConnected() && resume(seat);
    return element("button", { type: "button", className: "primary", onclick }, label);
  });
  // Redrawing what has not changed would take the focus from a keyboard user.
  const labels = buttons.map((button) => button.textContent).join("");
  if ($("own-seats").textContent !== labels) $("own-seats").replaceChildren(...buttons);
}

function heading(preview, hasSeat) {
  if (!preview) return t("Looking for the room…");
  if (preview.returning) {
    const name = localName(preview.returning.name);
    return t("This link gives {name} their seat back.", { name });
  }
  if (hasSeat) return t("You have a seat in this room.");
  if (!preview.joinable) return t("That room is full, but you can watch.");
  return t("{name} invites you to play", { name: labelOf(preview.state.players[0]) });
}

function details({ joinable, returning, state: { players, rules } }, hasSeat) {
  const name = localName(players[0].name);
  const isMissed = joinable && presence(players[0], rules);
  const absence = isMissed && t("{name} is offline just now.", { name });
  const mayBeTheirs = !joinable && !hasSeat && players.some((player) => !player.online);
  const wayBack = mayBeTheirs && document.body.dataset.games === "one"
    && t("If a seat here is yours, ask the host for the link that gives it back.");
  const warning = returning && t("Go on only if that is you: the seat moves to this browser.");
  const game = [!joinable && versus(players), describeRules(rules)];
  return [...game, absence, wayBack, warning].filter(Boolean).join("\n");
}
