// The "Hint" button. The tab keeps the last hint, so that a reload shows it again.

import { $, write } from "../dom.js";
import { checkConnected, notify } from "../messages.js";
import { channel } from "../net/channel.js";
import { tab } from "../storage.js";
import { describeHint } from "../text/analysis.js";
import { t } from "../text/language.js";
import { explain } from "../text/wording.js";

const positionOf = ({ room, game, board, last, status }) => `${[room, game, board, last, status]}`;

export class Hint {
  #seat;
  #signal;
  #onShow;
  #state;
  #isThinking = false;

  /** `onShow(place)` marks the hint on the board. */
  constructor(seat, signal, onShow) {
    [this.#seat, this.#signal, this.#onShow] = [seat, signal, onShow];
    $("hint").onclick = () => checkConnected() && this.#ask();
  }

  draw(state) {
    const can = (request) =>
      Boolean(state.players[this.#seat]?.can.includes(request)) && channel.status !== "closed";
    const isFirst = !this.#state;
    this.#state = state;
    // It comes and goes with the turn, so it keeps its place.
    $("hint").hidden = !(can("resign") && state.players[1 - this.#seat].bot);
    $("hint").disabled = !can("hint") || this.#isThinking;
    write($("hint"), this.#isThinking ? t("Thinking...") : t("Hint"));
    if (isFirst && can("hint") && tab.hint?.position === positionOf(state)) this.#show(tab.hint);
  }

  async #ask() {
    const position = positionOf(this.#state);
    this.#setThinking(true);
    // Quietly, since a search that takes a while is no trouble with the connection.
    const answer = await channel.askQuietly({ type: "hint" });
    if (this.#signal.aborted) return;
    this.#setThinking(false);
    if (position !== positionOf(this.#state)) return;
    if (answer.code) notify(explain(answer));
    else this.#show((tab.hint = { ...answer, position }));
  }

  #show(advice) {
    this.#onShow(advice.cell);
    notify(describeHint(advice));
  }

  #setThinking(isThinking) {
    this.#isThinking = isThinking;
    this.draw(this.#state);
  }
}
