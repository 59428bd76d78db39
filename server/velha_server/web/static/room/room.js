// A room, for a player or a watcher: draws each state, and turns buttons into requests.

import { go, roomUrl } from "../address.js";
import { $, isAccepted, write } from "../dom.js";
import { checkConnected, notify, wordTroubleWith } from "../messages.js";
import { channel } from "../net/channel.js";
import { isReviewKept, keepReview, openReview } from "../review.js";
import { t } from "../text/language.js";
import {
  describePause, describeRemoval, describeRules, describeTroubleInRoom, explain, headline,
  lastMove, localName, presence,
} from "../text/wording.js";
import { openChat } from "./chat.js";
import { Countdowns } from "./countdowns.js";
import { Moves } from "./moves.js";
import { drawPlayers } from "./players.js";
import { lookUpRating } from "./rating.js";
import { offerInvite } from "./sharing.js";

const IS_TOUCH = matchMedia("(pointer: coarse)").matches;

/** `seat` is null for a watcher. Everything stops when `signal` aborts. */
export function openRoom({ room, seat, invite, isQuick }, signal, leave) {
  const isPlayer = seat !== null;
  const countdowns = new Countdowns(seat, signal);
  let state, moves;
  let describeRating = null;
  let isJoinable = false;
  let removal = null;
  const me = () => state.players[seat];
  const opponent = () => (isPlayer ? state.players[1 - seat] : undefined);
  const mayPlayAgain = () =>
    state.status === "over" && Boolean(opponent()) && !state.players.some(({ left }) => left);

  function update(next) {
    const isNewStage = next.status !== state?.status || next.game !== state.game;
    if (isNewStage || next.ply !== state.ply) notify("");
    state = next;
    moves ??= new Moves(seat, state.rules.size, signal);
    countdowns.update(state);
    if (isNewStage) beginStage();
    draw();
    $("room").hidden = false;
    const isTyping = document.activeElement === $("message");
    if (isNewStage && state.status === "playing" && !IS_TOUCH && !isTyping) moves.focus();
  }

  /** The room has begun to wait, to play, or to be over. */
  async function beginStage() {
    const { status, game, rated } = state;
    const isCurrent = () => !signal.aborted && state.status === status && state.game === game;
    describeRating = null;
    $("confirm").close();
    $("review").close();
    if (status === "over" && opponent()) {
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
    write($("news"), [lastMove(state), title, ...comings].join(" ").trim());
  }

  function drawControls() {
    const { status, players } = state;
    // Nobody can join a quick match by its code.
    $("sharing").hidden = status !== "waiting" || !isPlayer || Boolean(isQuick);
    $("board").hidden = $("chat").hidden = status === "waiting";
    $("say").hidden = !isPlayer || me().left;
    $("sit-down").hidden = status !== "waiting" || !isJoinable;
    $("resign").hidden = status !== "playing" || !isPlayer;
    const hasReview = status === "over" && players.length === 2 && state.ply > 0;
    const isClosed = channel.status === "closed";
    $("open-review").hidden = !hasReview || (isClosed && !isReviewKept(room, state.game));
    $("rematch").hidden = !mayPlayAgain() || isClosed;
    $("rematch").disabled = Boolean(me()?.rematch);
    const offer = opponent()?.rematch ? t("Accept the rematch") : t("Rematch");
    write($("rematch"), me()?.rematch ? t("Rematch asked") : offer);
  }

  function drawRemarks() {
    const { rules, rated, watchers } = state;
    const audience = watchers && t("{count} watching", { count: watchers }).replace(" ", "\xa0");
    const facts = [!isQuick && room, describeRules(rules), rated && t("rated"), audience];
    write($("facts"), facts.filter(Boolean).join(" · "));

    const isAsked = opponent()?.rematch && !removal;
    const offer = isAsked ? t("{name} wants a rematch.", { name: localName(opponent().name) }) : "";
    const isInHeadline = removal?.cause === "closed" && state.result?.reason === "abandoned";
    const removed = removal && !isInHeadline ? describeRemoval(removal.cause) : null;
    const remarks = [describeRating?.(), offer, removed, describePause(state)];
    write($("remark"), remarks.filter(Boolean).join(" "));
    write($("review-offer"), offer);
  }

  async function act(type) {
    const answer = await channel.ask({ type, game: state.game });
    if (answer.code && !signal.aborted) notify(explain(answer));
  }

  function isConfirmed(question) {
    write($("question"), question);
    return checkConnected() && isAccepted($("confirm"));
  }

  $("sit-down").onclick = () => go(roomUrl(room), { replace: true });
  $("rematch").onclick = () => act("rematch");
  $("claim").onclick = () => act("claim");
  $("open-review").onclick = () => openReview(room, state.game, () => state.status === "over");
  $("resign").onclick = async () => {
    if (await isConfirmed(t("Resign this game?"))) act("resign");
  };
  $("leave").onclick = async () => {
    if (mayPlayAgain() && !isQuick && !opponent().bot) {
      write($("question"), t("Give up this room and its score? Closing the tab keeps them."));
      return (await isAccepted($("confirm"))) && leave();
    }
    const isFree = !isPlayer || state.status !== "playing" || channel.status === "closed";
    if (isFree || (await isConfirmed(t("Leave, and lose this game?")))) leave();
  };
  offerInvite(room, invite ?? roomUrl(room));
  openChat(seat, opponent, signal);
  channel.listen("state", update, signal);
  channel.listen("removed", (event) => (removal = event), signal); // A last state follows.
  channel.listen("status", () => channel.isDown && $("confirm").close(), signal);
  channel.listen("status", () => state && drawControls(), signal);
  addEventListener("languagechange", () => state && draw(), { signal });
  signal.addEventListener("abort", clear);
  $("room").hidden = true; // Until the first state, it holds what the last room left there.
}

function clear() {
  wordTroubleWith();
  for (const id of ["status", "clock", "facts", "remark", "review-offer", "news"]) write($(id), "");
}
