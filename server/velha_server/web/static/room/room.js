// A room, for a player or a watcher: draws each state.

import { go, roomUrl } from "../address.js";
import { $, closeDialogs, write } from "../dom.js";
import { guardAll } from "../guard.js";
import { notify, wordTroubleWith } from "../messages.js";
import { channel } from "../net/channel.js";
import { openReview } from "../review.js";
import { isReviewKept, keepReview } from "../review/study.js";
import { showRules } from "../rules.js";
import { t, tPlural } from "../text/language.js";
import { boardNews } from "../text/ultimate.js";
import {
  describeAbsence, describeRemovalIn, describeRules, describeTroubleInRoom, describeWait, headline,
  lastMove, localName, presence,
} from "../text/wording.js";
import { alertPlayer } from "./alert.js";
import { openChat } from "./chat.js";
import { Countdowns } from "./countdowns.js";
import { describeEvent, unseenEvents } from "./events.js";
import { Hint } from "./hint.js";
import { Moves } from "./moves.js";
import { drawPlayers } from "./players.js";
import { lookUpRating } from "./rating.js";
import { Requests } from "./requests.js";
import { drawReminder, offerLinks } from "./sharing.js";

const IS_TOUCH = matchMedia("(pointer: coarse)").matches;

/** `seat` is null for a watcher. Everything stops when `signal` aborts. Returns the function that
 *  draws a state, for a caller that has the first one already. */
export function openRoom({ room, seat, token, invite }, signal, { leave, findNextOpponent } = {}) {
  const isPlayer = seat !== null;
  const url = invite ?? roomUrl(room);
  const countdowns = new Countdowns(seat, signal);
  const moves = new Moves(seat, signal);
  const requests = new Requests(seat, signal);
  const hint = new Hint(seat, signal, (place) => moves.showHint(place));
  let state;
  let describeRating = null;
  let isJoinable = false;
  const me = () => state.players[seat];
  const opponent = () => (isPlayer ? state.players[1 - seat] : undefined);

  function update(next) {
    const isNewStage = next.status !== state?.status || next.game !== state.game;
    if (isNewStage || next.ply !== state.ply) notify("");
    const events = unseenEvents(state, next, seat).map((event) => describeEvent(event, next, seat));
    if (events.some(Boolean)) notify(events.join(" "));
    if ((state || next.ply === 0) && isPlayer && next.turn) {
      const isNewTurn = next.turn === next.players[seat].mark && next.turn !== state?.turn;
      if (isNewStage || isNewTurn) alertPlayer();
    }
    // A review that is reloaded opens before the room's first state.
    if (isNewStage && (state || next.status !== "over")) closeDialogs();
    state = next;
    countdowns.update(state);
    if (isNewStage) beginStage();
    if (isNewStage && state.status === "playing" && scrollY && !isTyping()) {
      scrollTo(0, 0); // The buttons that start a game may be below the board.
      guardAll();
    }
    $("room").hidden = false;
    draw();
    if (isNewStage && state.status === "playing" && !IS_TOUCH && !isTyping()) moves.focus();
  }

  /** The room has begun to wait, to play, or to be over. */
  async function beginStage() {
    const { status, game, rated } = state;
    const isCurrent = () => !signal.aborted && state.status === status && state.game === game;
    describeRating = null;
    if (status === "over" && opponent() && !state.tournament) {
      const { mark } = me();
      const review = await keepReview(room, game, signal);
      const words = rated ? await lookUpRating(review, mark, signal) : null;
      if (isCurrent()) describeRating = words;
    } else if (status === "waiting" && !isPlayer) {
      isJoinable = (await channel.askUntilAnswered({ type: "peek", room }, signal))?.joinable;
    } else return;
    if (isCurrent()) draw();
  }

  function draw() {
    const title = headline(state, me()?.mark);
    document.title = `${title} · Velha`;
    $("room").dataset.status = state.status;
    write($("status"), title);
    wordTroubleWith((trouble) => describeTroubleInRoom(trouble, state, isPlayer));
    drawPlayers(state, seat);
    moves.draw(state);
    drawFacts();
    drawControls();
    const whereIs = (player) => presence(player, state.rules);
    const others = state.players.filter((player) => player !== me() && whereIs(player));
    const comings = others.map((player) => `${localName(player.name)} ${whereIs(player)}.`);
    const news = [lastMove(state), boardNews(state), title, ...comings];
    write($("news"), news.filter(Boolean).join(" "));
  }

  function drawControls() {
    const { status, players } = state;
    // Nobody can join a quick match by its code.
    $("sharing").hidden = status !== "waiting" || !isPlayer || Boolean(state.quick);
    $("board").hidden = $("chat").hidden = status === "waiting";
    $("say").hidden = !me()?.can.includes("chat");
    $("sit-down").hidden = status !== "waiting" || !isJoinable;
    const hasReview = status === "over" && players.length === 2 && state.ply > 0;
    $("find-next").hidden = !(state.quick && status === "over" && isPlayer && !me().left);
    $("leave").hidden = !leave;
    const isClosed = channel.status === "closed";
    $("open-review").hidden = !hasReview || (isClosed && !isReviewKept(room, state.game));
    if (state.tournament) $("open-review").hidden = true; // Its table comes back in a moment.
    $("own").hidden = !isPlayer || me().left;
    drawReminder(state, seat, url);
    hint.draw(state);
    requests.draw(state);
  }

  function drawFacts() {
    const { rules, rated, practice, watchers, quick } = state;
    const audience = watchers
      && tPlural("{count} watching", "{count} watching", watchers).replace(" ", "\xa0");
    // The line is cut short on a narrow screen, so what matters most comes first.
    const stake = rated ? t("rated") : practice && t("practice");
    const facts = [stake, audience, describeRules(rules), !quick && !state.tournament && room];
    write($("facts"), facts.filter(Boolean).join(" · "));
    $("open-rules").hidden = !state.boards;
    const remarks = [describeRating?.(), describeRemovalIn(state, seat), describeWait(state)];
    write($("absence"), describeAbsence(state));
    write($("remark"), remarks.filter(Boolean).join(" "));
  }

  $("sit-down").onclick = () => go(roomUrl(room), { replace: true });
  $("open-review").onclick = () => openReview(room, state.game);
  $("leave").onclick = async () => (await requests.prepareToLeave()) && !signal.aborted && leave();
  $("find-next").onclick = () => findNextOpponent(state.rules);
  $("open-rules").onclick = showRules;
  $("open-rules").hidden = true;
  offerLinks(room, url, token);
  openChat({ room, token }, seat, opponent, signal);
  channel.listen("state", update, signal);
  channel.listen("status", () => state && drawControls(), signal);
  addEventListener("languagechange", () => state && draw(), { signal });
  signal.addEventListener("abort", clear);
  $("room").hidden = true; // Until the first state, it holds what the last room left there.
  return update;
}

const isTyping = () => document.activeElement === $("message");

function clear() {
  wordTroubleWith();
  $("unread").hidden = $("in-tournament").hidden = true;
  const ids = ["status", "clock", "facts", "absence", "guide", "offer-text", "remark"];
  for (const id of [...ids, "review-offer", "news"]) write($(id), "");
}
