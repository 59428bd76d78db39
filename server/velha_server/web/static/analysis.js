// Has the server judge a finished game, a move at a time, and draws who stood better.

import { $, element, write } from "./dom.js";
import { channel } from "./net/channel.js";
import { t, tPlural } from "./text/language.js";
import { pause } from "./timers.js";

/** Calls `onVerdict(index, analysis)` for each move, until `signal` aborts. */
export async function analyse({ summary: { room, game }, steps }, signal, onVerdict) {
  const caption = (text) => write($("graph-caption"), text);
  const columns = steps.map(() => element("div", {}));
  $("graph").replaceChildren(...columns);
  for (let done = 0; done < steps.length;) {
    caption(tPlural(
      "Analysing: {done} of {count} move.", "Analysing: {done} of {count} moves.",
      steps.length, { done },
    ));
    const answer = await channel.askQuietly({ type: "analyse", room, game, step: done + 1 });
    if (answer.code === "rate_limited") await pause(1000 * answer.retry_after, signal);
    if (signal.aborted) return;
    if (!answer.code) {
      columns[done].append(bar(answer));
      onVerdict(done++, answer);
    } else if (answer.code !== "rate_limited") {
      return caption(t("The server cannot analyse this game just now."));
    }
  }
  caption(t("Who stood better: X above, O below. Solid is proved, and striped is estimated."));
}

/** Marks the column of a move. The first is 1. */
export function pointAtMove(number) {
  [...$("graph").children].forEach((column, index) =>
    column.classList.toggle("current", index + 1 === number));
}

function bar({ lead, proved }) {
  const node = element("i", { className: proved ? "proved" : "" });
  node.dataset.mark = lead > 0 ? "X" : "O";
  node.style.height = `${Math.abs(lead) / 2}%`;
  return node;
}
