// A finished game, one move at a time, in a dialog over the screen that asked for it.

import { Board } from "./board.js";
import { $, element, write } from "./dom.js";
import { notify } from "./messages.js";
import { channel } from "./net/channel.js";
import { screenSignal } from "./screens.js";
import { t } from "./text/language.js";
import {
  describeDate, describeMistake, describeRules, explain, lastMove, verdict, versus,
} from "./text/wording.js";

let kept = null;

export const isReviewKept = (room, game) =>
  kept?.summary.room === room && kept.summary.game === game;

/** Fetches a game as soon as it ends, since a host's server stops when they quit. */
export async function keepReview(room, game, signal) {
  const answer = await channel.askUntilAnswered({ type: "replay", room, game }, signal);
  if (answer && !answer.code) kept = answer;
  return answer;
}

/** `isWanted()` says whether the review still makes sense by the time that it arrives. */
export async function openReview(room, game, isWanted = () => true) {
  const signal = screenSignal();
  const isKept = isReviewKept(room, game);
  const answer = isKept ? kept : await channel.ask({ type: "replay", room, game });
  if (signal.aborted || !isWanted() || document.querySelector("dialog[open]")) return;
  if (answer.code) notify(explain(answer));
  else showReview(answer);
}

function showReview({ summary, steps }) {
  const { size } = summary.rules;
  const board = new Board($("review-board"), size);
  const buttons = [t("Start"), ...steps.map(label)].map((text, number) =>
    element("button", { onclick: () => stepTo(number) }, text));
  let shown;

  function stepTo(number) {
    shown = Math.max(0, Math.min(steps.length, number));
    const step = steps[shown - 1];
    const result = shown === steps.length ? summary.result : null;
    const position = { board: step?.board ?? Array(size).fill(".".repeat(size)), last: step?.cell };
    board.draw({ ...position, result });
    board.highlight("suggested", step?.mistake?.better);
    write($("review-step"), [
      step
        ? lastMove({ ...position, players: summary.players })
        : `${describeRules(summary.rules)} · ${describeDate(summary.ended_at)}`,
      step?.mistake && describeMistake(step.mistake),
      result && verdict(result, summary.players),
    ].filter(Boolean).join("\n"));
    buttons.forEach((button, index) => button.setAttribute("aria-current", index === shown));
    // Not `disabled`, which would drop the focus.
    $("previous").setAttribute("aria-disabled", shown === 0);
    $("next").setAttribute("aria-disabled", shown === steps.length);
  }

  steps.forEach((step, index) => step.mistake && buttons[index + 1].classList.add("mistake"));
  $("moves").replaceChildren(...buttons.map((button) => element("li", {}, button)));
  write($("review-title"), versus(summary.players));
  $("previous").onclick = () => stepTo(shown - 1);
  $("next").onclick = () => stepTo(shown + 1);
  $("review").onkeydown = (event) => {
    const targets = { ArrowLeft: shown - 1, ArrowRight: shown + 1, Home: 0, End: steps.length };
    if (!(event.key in targets) || event.altKey || event.metaKey) return;
    event.preventDefault();
    stepTo(targets[event.key]);
  };
  stepTo(0);
  $("review").showModal();
  $("review").scrollTop = 0;
}

function label({ mark, cell: [row, col], mistake }, index) {
  return `${index + 1}. ${mark} ${row} ${col}${mistake ? ` · ${t("mistake")}` : ""}`;
}
