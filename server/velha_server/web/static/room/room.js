// A room, for a player or a watcher: draws each state.

import { go, roomUrl } from "../address.js";
import { $, closeDialogs, write } from "../dom.js";
import { guardAll } from "../guard.js";
import { notify, wordTroubleWith } from "../messages.js";
import { channel } from "../net/channel.js";
import { isReviewKept, keepReview, openReview } from "../review.js";
import { saved } from "../storage.js";
import { t, tPlural } from "../text/language.js";
import { boardNews, describeRule } from "../text/ultimate.js";
import {
  describeOffer, describePause, describeRemoval, describeRules, describeTroubleInRoom, headline,
  lastMove, localName, presence,
} from "../text/wording.js";
import { openChat } from "./chat.js";
import { Countdowns } from "./countdowns.js";
import { Moves } from "./moves.js";
import { drawPlayers } from "./players.js";
import { lookUpRating } from "./rating.js";
import { Requests, isConfirmed } from "./requests.js";
import { offerInvite } from "./sharing.js";

const IS_TOUCH = matchMedia("(pointer: coarse)").matches;

/** `seat` is null for a watcher, and `name` is the one that the player expects to have.
 *  Everything stops when `signal` aborts. */
export function openRoom({ room, seat, invite, isQuick, name }, signal, leave) {
  const isPlayer = seat !== null;
  const countdowns = new Countdowns(seat, signal);
  const moves = new Moves(seat, signal);
  const requests = new Requests(seat, signal, (place) => moves.suggest(place));
  let state;
  let describeRating = null;
  let isJoinable = false;
  let removal = null;
  const me = () => state.players[seat];
  const opponent = () => (isPlayer ? state.players[1 - seat] : undefined);

  function update(next) {
    const isNewStage = next.status !== state?.status || next.game !== state.game;
    if (isNewStage || next.ply !== state.ply) notify("");
    if (next.practice && state && countFree(next) > countFree(state)) {
      notify(t("Move taken back. This game is left out of the score."));
    }
    const ownName = next.players[seat]?.name;
    if (!state && name && ownName !== name) {
      notify(t("Here you are called {name}. A server's host may choose that.", { name: ownName }));
    }
    state = next;
    countdowns.update(state);
    if (isNewStage) beginStage();
    if (isNewStage && state.status === "playing" && scrollY && !isTyping()) {
      scrollTo(0, 0); // The buttons that start a game may be below the board.
      guardAll();
    }
    draw();
    $("room").hidden = false;
    if (isNewStage && state.status === "playing" && !IS_TOUCH && !isTyping()) moves.focus();
  }

  /** The room has begun to wait, to play, or to be over. */
  async function beginStage() {
    const { status, game, rated } = state;
    const isCurrent = () => !signal.aborted && state.status === status && state.game === game;
    describeRating = null;
    closeDialogs();
    if (status === "over" && opponent()) {
      if (state.boards) saved.knowsUltimate = true;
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
    $("status").dataset.status = state.status;
    write($("status"), title);
    wordTroubleWith((trouble) => describeTroubleInRoom(trouble, state, isPlayer));
    drawPlayers(state, seat);
    moves.draw(state);
    drawControls();
    drawRemarks();
    const others = state.players.filter((player) => player !== me() && presence(player));
    const comings = others.map((player) => `${localName(player.name)} ${presence(player)}.`);
    const news = [lastMove(state), boardNews(state), title, ...comings];
    write($("news"), news.filter(Boolean).join(" "));
  }

  function drawControls() {
    const { status, players } = state;
    // Nobody can join a quick match by its code.
    $("sharing").hidden = status !== "waiting" || !isPlayer || Boolean(isQuick);
    $("board").hidden = $("chat").hidden = status === "waiting";
    $("say").hidden = !isPlayer || me().left;
    $("sit-down").hidden = status !== "waiting" || !isJoinable;
    const hasReview = status === "over" && players.length === 2 && state.ply > 0;
    const isClosed = channel.status === "closed";
    $("open-review").hidden = !hasReview || (isClosed && !isReviewKept(room, state.game));
    requests.draw(state);
  }

  function drawRemarks() {
    const { rules, rated, practice, watchers } = state;
    const audience = watchers
      && tPlural("{count} watching", "{count} watching", watchers).replace(" ", "\xa0");
    const stake = rated ? t("rated") : practice && t("practice");
    const facts = [!isQuick && room, describeRules(rules), stake, audience];
    write($("facts"), facts.filter(Boolean).join(" · "));
    write($("rule"), state.boards && !saved.knowsUltimate ? describeRule() : "");

    const offer = opponent() && !removal ? describeOffer(opponent(), me()) : "";
    const dead = state.dead && t("Nobody can complete a line any more.");
    const isInHeadline = removal?.cause === "closed" && state.result?.reason === "abandoned";
    const removed = removal && !isInHeadline ? describeRemoval(removal.cause) : null;
    const remarks = [describeRating?.(), dead || offer, removed, describePause(state)];
    write($("remark"), remarks.filter(Boolean).join(" "));
    write($("review-offer"), offer);
  }

  /** Tells the player what leaving will do. Resolves to whether to go on with it. */
  async function prepareToLeave() {
    if (!isPlayer || channel.status === "closed") return true;
    if (countdowns.callOff === "now") {
      const question = t("Call off this game, with no winner, and give up the room?");
      // A `leave` alone would resign if the opponent had just come back.
      return (await isConfirmed(question, t("Call it off"))) && requests.claim();
    }
    if (countdowns.callOff === "soon") {
      return isConfirmed(t("Leave now, and lose this game? Within a minute you can call it off."));
    }
    if (state.status === "playing") return isConfirmed(t("Leave, and lose this game?"));
    if (!requests.mayPlayAgain || isQuick || opponent().bot) return true;
    return isConfirmed(t("Give up this room and its score? Closing the tab keeps them."));
  }

  $("sit-down").onclick = () => go(roomUrl(room), { replace: true });
  $("open-review").onclick = () => openReview(room, state.game, () => state.status === "over");
  $("leave").onclick = async () => (await prepareToLeave()) && !signal.aborted && leave();
  offerInvite(room, invite ?? roomUrl(room));
  openChat(room, seat, opponent, signal);
  channel.listen("state", update, signal);
  channel.listen("removed", (event) => (removal = event), signal); // A last state follows.
  channel.listen("status", () => channel.isDown && $("confirm").close(), signal);
  channel.listen("status", () => state && drawControls(), signal);
  addEventListener("languagechange", () => state && draw(), { signal });
  signal.addEventListener("abort", clear);
  $("room").hidden = true; // Until the first state, it holds what the last room left there.
}

const isTyping = () => document.activeElement === $("message");
const countFree = ({ board }) => board.join("").split(".").length;

function clear() {
  wordTroubleWith();
  for (const id of ["status", "clock", "facts", "guide", "remark", "review-offer", "news"]) {
    write($(id), "");
  }
}
