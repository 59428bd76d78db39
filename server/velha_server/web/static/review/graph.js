// The graph of who stood better, with a column for each move.

import { $, element } from "../dom.js";

/** `shown` is the number of the move to mark, and `onChoose` gets that of one that is tapped. */
export function drawGraph({ steps, verdicts }, shown, onChoose) {
  $("graph").replaceChildren(...steps.map((_, index) => element(
    "div",
    { className: index + 1 === shown ? "current" : "", onclick: () => onChoose(index + 1) },
    verdicts[index] ? bar(verdicts[index]) : "",
  )));
}

function bar({ lead, proved }) {
  const node = element("i", { className: proved ? "proved" : "" });
  node.dataset.mark = lead > 0 ? "X" : "O";
  node.style.height = `${Math.abs(lead) / 2}%`;
  return node;
}
