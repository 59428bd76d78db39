// A finished game, one move at a time, in a dialog over the screen that asked for it.

import { analyse, pointAtMove } from "./analysis.js";
import { Board } from "./board.js";
import { $, element, write } from "./dom.js";
import { notify } from "./messages.js";
import { channel } from "./net/channel.js";
import { screenSignal } from "./screens.js";
import { describeLead, describeMistake, mistakeFlag } from "./text/analysis.js";
import { t } from "./text/language.js";
import { boardNews } from "./text/ultimate.js";
import { describeDate, describeRules, explain, lastMove, verdict, versus } from "./text/wording.js";

let kept = null;
let hasHistoryEntry = false; // So that Back closes the review, and not the screen under it.

/** Returns whether this `popstate` only took the review's own entry off the history. */
export function closeReviewOnBack({ isTrusted }) {
  const wasOurs = hasHistoryEntry && isTrusted;
  hasHistoryEntry = false;
  $("review").close();
  return wasOurs;
}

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

function showReview(review) {
  const { summary, summary: { rules } } = review;
  const steps = review.steps.map((step) => ({ ...step })); // The analysis adds to them.
  const start = { board: emptyRows(rules.size), boards: rules.variant && emptyRows(3) };
  const board = new Board($("review-board"), rules);
  const buttons = [t("Start"), ...steps.map(label)].map((text, number) =>
    element("button", { onclick: () => stepTo(number) }, text));
  const closing = new AbortController();
  let shown;

  function judge(index, analysis) {
    const step = Object.assign(steps[index], { analysis, mistake: analysis.mistake });
    write(buttons[index + 1], label(step, index));
    buttons[index + 1].classList.toggle("mistake", Boolean(step.mistake));
    if (shown === index + 1) stepTo(shown);
  }

  function stepTo(number) {
    shown = Math.max(0, Math.min(steps.length, number));
    const step = steps[shown - 1];
    const result = shown === steps.length ? summary.result : null;
    const position = { ...(step ?? start), last: step?.cell };
    board.draw({ ...position, result });
    board.highlight("suggested", step?.mistake?.better);
    write($("review-step"), [
      step
        ? lastMove({ ...position, players: summary.players })
        : `${describeRules(rules)} · ${describeDate(summary.ended_at)}`,
      step?.mistake ? describeMistake(step.mistake) : boardNews(position),
      result ? verdict(result, summary.players) : step?.analysis && describeLead(step.analysis),
    ].filter(Boolean).join("\n"));
    buttons.forEach((button, index) => button.setAttribute("aria-current", index === shown));
    pointAtMove(shown);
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
  $("graph").onclick = ({ target }) =>
    stepTo([...$("graph").children].findIndex((column) => column.contains(target)) + 1);
  $("review").onclose = () => {
    closing.abort();
    if (hasHistoryEntry) history.back();
  };
  history.pushState(history.state, "");
  hasHistoryEntry = true;
  analyse(review, closing.signal, judge);
  stepTo(0);
  $("review").showModal();
  $("review").scrollTop = 0;
}

const emptyRows = (size) => Array(size).fill(".".repeat(size));

function label({ mark, cell: [row, col], mistake }, index) {
  return `${index + 1}. ${mark} ${row} ${col}${mistake ? ` · ${mistakeFlag(mistake)}` : ""}`;
}
