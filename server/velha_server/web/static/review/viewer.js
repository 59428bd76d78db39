// Draws a review, and moves the reader through it.

import { reviewUrl } from "../address.js";
import { Board } from "../board.js";
import { $, element, write } from "../dom.js";
import { channel } from "../net/channel.js";
import { isCopied } from "../room/sharing.js";
import { t } from "../text/language.js";
import {
  describeMoment, describeStep, describeStudy, labelMove, nameLine, nameSides, writeMoves,
} from "./words.js";
import { drawGraph } from "./graph.js";
import { Place } from "./place.js";
import { offerPractice } from "./practice.js";
import { study } from "./study.js";

const emptyRows = (size) => Array(size).fill(".".repeat(size));
// Not `disabled`, which would drop the focus.
const dim = (id, isDimmed) => $(id).setAttribute("aria-disabled", isDimmed);

/** `start` is the place that the address names. Everything stops when `signal` aborts. */
export function showGame(source, start, lesson, signal) {
  const place = new Place(start);
  let known = {};
  let board;

  function update(news) {
    known = news;
    if (known.steps) {
      place.follow(known);
      board ??= new Board($("review-board"), place.game.rules);
    }
    draw();
  }

  function goTo(number, depth) {
    place.goTo(number, depth);
    draw();
  }

  /** On a screen too small to keep the board in view, it is brought back. */
  function pick(number) {
    goTo(number);
    $("review-board").scrollIntoView({ block: "nearest" });
  }

  function stepBy(by) {
    place.stepBy(by);
    draw();
  }

  function draw() {
    const { game } = place;
    write($("review-title"), game?.players ? nameSides(game.players) : t("Review"));
    write($("review-summary"), describeStudy(game ?? known, channel));
    // Or a screen reader would read out the progress every second.
    $("review-summary").setAttribute("aria-busy", !(known.findings || known.refusal));
    $("review-game").hidden = !game;
    if (!game) return;

    const { step, mistake, depth, result } = place;
    const empty = { board: emptyRows(game.rules.size), boards: game.rules.variant && emptyRows(3) };
    board.draw({ ...(step ?? empty), last: step?.cell, result });
    board.highlight("suggested", !depth && mistake?.better);
    write($("review-step"), describeStep(place));
    dim("previous", !place.number);
    dim("next", place.isAtEnd);
    dim("next-mistake", !place.nextMoment);
    $("show-line").hidden = !mistake?.line;
    if (mistake?.line) write($("show-line"), depth ? t("Back to the game") : nameLine(mistake));
    offerPractice(place);
    drawMoves($("moments"), place.moments, describeMoment);
    drawMoves($("moves"), [0, ...game.steps.map((_, index) => index + 1)], labelMove);
    drawGraph(game, place.number, pick);
    if (place.isChosen || game.findings) keepInAddress(reviewUrl(source, place.inAddress));
  }

  /** The buttons are made once, so that they keep the focus. */
  function drawMoves(list, numbers, label) {
    numbers.forEach((number, index) => {
      const button = list.children[index]
        ?? list.appendChild(element("button", { onclick: () => pick(number) }));
      write(button, label(number, place));
      button.classList.toggle("mistake", Boolean(place.mistakeAt(number)));
      button.setAttribute("aria-current", number === place.number);
    });
  }

  $("previous").onclick = () => stepBy(-1);
  $("next").onclick = () => stepBy(1);
  $("next-mistake").onclick = () => place.nextMoment && goTo(place.nextMoment);
  $("show-line").onclick = () => goTo(place.number, place.depth ? 0 : 1);
  // On the window, since the focus leaves the dialog when the button that had it is hidden.
  addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!by || !board || event.altKey || event.metaKey) return;
    event.preventDefault();
    stepBy(by);
  }, { signal });
  $("copy-moves").onclick = () => copy(writeMoves(place.game.steps), t("Moves copied."));
  $("copy-review").onclick = () => copy(location.href, t("Link copied."));

  for (const id of ["moments", "moves"]) $(id).replaceChildren();
  $("all-moves").open = false;
  $("copied-text").hidden = true;
  write($("copied"), "");
  channel.listen("status", draw, signal);
  draw();
  study(source, lesson, signal, update);
}

/** The text stays in view, for a browser that will not copy it. */
function copy(text, news) {
  $("copied-text").hidden = false;
  $("copied-text").value = text;
  write($("copied"), isCopied($("copied-text")) ? news : "");
  $("copied").scrollIntoView({ block: "nearest" });
}

function keepInAddress(url) {
  try {
    if (url !== location.href) history.replaceState(history.state, "", url);
  } catch {
    // Safari limits how often the history may be written, and a held arrow key exceeds that.
  }
}
