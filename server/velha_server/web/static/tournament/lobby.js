// A tournament on a phone: the way in, and then what a player sees between their games.

import { go, tournamentUrl } from "../address.js";
import { $, element, onSubmit, write } from "../dom.js";
import { checkConnected } from "../messages.js";
import { openReview } from "../review.js";
import { showSeatLink, warnIfLocal } from "../room/sharing.js";
import { showRules } from "../rules.js";
import { show } from "../screens.js";
import { t } from "../text/language.js";
import {
  describeFormat, describeNextStep, describeOwnGame, describePlace, describeStage,
} from "../text/tournament.js";
import { explain, localName } from "../text/wording.js";
import { takeBreak } from "./games.js";
import { LiveBoards } from "./live-boards.js";
import { drawLine, newLine } from "./table-line.js";

export class Lobby {
  #latest;
  #offer = null; // The way in, while the visitor has no place.
  #boards;

  constructor(latest) {
    this.#latest = latest;
  }

  show() {
    const latest = this.#latest;
    this.#offer = null;
    this.#boards = new LiveBoards($("live"));
    $("own-games").dataset.drawn = "";
    $("rest").onclick = () => takeBreak(!latest.table.you.resting);
    $("tournament-rules").onclick = showRules;
    $("move-place").onclick = () => checkConnected() && showSeatLink(latest.ownLink);
    $("open-projector").onclick = () => go(tournamentUrl(latest.code, { isProjector: true }));
    latest.drawWith(show("tournament"), () => this.#draw(), () => this.#drawStage());
  }

  /** With `returnAs`, a link has named the player. `complaint` is a refusal to show. */
  offerEntry(enter, { returnAs, complaint }) {
    let isEntering = false;
    this.#offer = { returnAs, complaint };
    onSubmit($("enter"), async () => {
      if (isEntering) return;
      isEntering = true;
      await enter();
      isEntering = false;
    });
    this.#draw();
  }

  #draw() {
    const { table, entered, invite, live } = this.#latest;
    const you = entered?.role === "player" ? table?.you : null;
    const isOver = table?.status === "over";
    const title = you ? describePlace(table) : t("Tournament");
    document.title = `${title} · Velha`;
    write($("own-place"), title);
    if (!table) write($("stage"), "");
    write($("next-step"), you ? describeNextStep(table) : "");
    $("next-step").classList.toggle("starting", table?.games?.at(-1)?.status === "starting");
    this.#drawEntry(table, you);
    $("rest").hidden = !you || isOver;
    $("rest").classList.toggle("primary", Boolean(you?.resting));
    $("rest").dataset.purpose = you?.resting;
    write($("rest"), you?.resting ? t("I am back") : t("Take a break"));
    $("tournament-rules").hidden = isOver || table?.rules.variant !== "ultimate";
    $("move-place").hidden = !you;
    $("open-projector").hidden = Boolean(you) && !isOver; // It would take a player offline.
    warnIfLocal(invite);
    drawOwnGames(you ? table : {});
    drawStandings(table, you);
    this.#boards.draw(isOver ? [] : live);
  }

  #drawStage() {
    const { table, secondsLeft } = this.#latest;
    write($("stage"), `${describeStage(table, secondsLeft)}\n${describeFormat(table)}`);
  }

  #drawEntry(table, you) {
    const { returnAs, complaint } = this.#offer ?? {};
    const isOpen = returnAs || ["waiting", "playing"].includes(table?.status);
    $("enter").hidden = !this.#offer || Boolean(you) || !isOpen;
    $("entrant").hidden = $("entrant-name").disabled = Boolean(returnAs);
    const name = returnAs && localName(returnAs);
    write($("enter-button"), name ? t("Return as {name}", { name }) : t("Enter the tournament"));
    const warning = returnAs && t("Go on only if that is you: the seat moves to this browser.");
    write($("not-entered"), (!you && (complaint ? whyNot(complaint) : warning)) || "");
  }
}

const whyNot = (refusal) => (refusal.code === "bad_message"
  ? t("That name has nothing in it that shows. Type another.")
  : explain(refusal));

/** The last result; or in the end, every game, to review. */
function drawOwnGames({ games = [], status }) {
  const finished = games.filter((game) => !["starting", "playing"].includes(game.status));
  const shown = status === "over" ? finished : finished.slice(-1);
  const list = $("own-games");
  list.parentElement.hidden = !shown.length;
  // Redrawing what has not changed would take the focus from a keyboard user.
  const drawn = JSON.stringify([shown, status, document.documentElement.lang]);
  if (list.dataset.drawn === drawn) return;
  list.dataset.drawn = drawn;
  list.replaceChildren(...shown.map((game) => {
    const review = element("button", { onclick: () => openReview(game.room, 1) }, t("Review"));
    review.hidden = status !== "over";
    return element("li", {}, element("span", {}, describeOwnGame(game)), review);
  }));
}

function drawStandings(table, you) {
  const players = table?.players ?? [];
  const isListed = !you || players.some(({ number }) => number === you.number);
  $("standings").parentElement.hidden = !players.length;
  write($("table-title"), table?.status === "waiting" ? t("Who is here") : t("Standings"));
  $("standings").dataset.status = table?.status;
  $("standings").replaceChildren(...(isListed ? players : [...players, you]).map((player) => {
    const line = drawLine(newLine(), player, table.status);
    line.classList.toggle("own", player.number === you?.number);
    return line;
  }));
}
