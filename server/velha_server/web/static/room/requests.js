// The buttons under the board that ask the server for something: when each shows, and what it does.

import { $, isAccepted, write } from "../dom.js";
import { guard } from "../guard.js";
import { checkConnected, notify } from "../messages.js";
import { channel } from "../net/channel.js";
import { isSolved } from "../rules.js";
import { t } from "../text/language.js";
import { explain } from "../text/wording.js";
import { askNextGame, gameOf } from "./next-game.js";

export class Requests {
  #seat;
  #signal;
  #state;

  /** `onHint(place)` shows a hint on the board. */
  constructor(seat, signal, onHint) {
    [this.#seat, this.#signal] = [seat, signal];
    $("claim").onclick = () => this.claim();
    $("undo").onclick = () => {
      guard($("undo"));
      this.#act("undo", { ply: this.#state.ply });
    };
    $("hint").onclick = () => this.#askForHint(onHint);
    $("draw").onclick = $("take-draw").onclick = () => this.#askForDraw();
    $("resign").onclick = async () => {
      if (await isConfirmed(t("Resign this game?"))) this.#act("resign");
    };
    $("rematch").onclick = () => {
      const { proposal } = this.#opponent;
      this.#act("rematch", proposal && gameOf(proposal));
    };
    $("other-game").onclick = async () => {
      const game = checkConnected() && (await askNextGame(this.#state.rules, this.#opponent.bot));
      if (game) this.#act("rematch", game);
    };
  }

  get #opponent() {
    return this.#seat === null ? undefined : this.#state.players[1 - this.#seat];
  }

  get mayPlayAgain() {
    const { status, players } = this.#state;
    return status === "over" && Boolean(this.#opponent) && !players.some(({ left }) => left);
  }

  /** Wins the game, or calls it off if it is paused. Resolves to whether that worked. */
  async claim() {
    return !(await this.#act("claim")).code;
  }

  draw(state) {
    this.#state = state;
    const [me, opponent] = [state.players[this.#seat], this.#opponent];
    const isPlaying = state.status === "playing" && Boolean(me);
    const isOnBoard = ["line", "full"].includes(state.result?.reason) && !me?.left;
    $("resign").hidden = !isPlaying;
    $("hint").hidden = !(isPlaying && opponent.bot);
    $("undo").hidden = !(opponent?.bot && (isPlaying || isOnBoard));
    this.#drawDraw(isPlaying, me, opponent);

    $("rematch").hidden = !this.mayPlayAgain || channel.status === "closed";
    $("other-game").hidden = $("rematch").hidden || Boolean(state.rated);
    $("rematch").disabled = Boolean(me?.rematch) && !opponent.rematch;
    // A tap that was aimed at one offer must not accept another.
    $("rematch").dataset.purpose = JSON.stringify(opponent?.proposal);
    const offer = opponent?.rematch ? t("Accept the rematch") : t("Rematch");
    write($("rematch"), $("rematch").disabled ? t("Rematch asked") : offer);
  }

  #drawDraw(isPlaying, me, opponent) {
    const { dead, rules } = this.#state;
    const isDue = Boolean(dead || opponent?.draw);
    $("draw").hidden = !isPlaying || !(isDue || (!isSolved(rules) && !opponent.bot));
    $("draw").disabled = Boolean(me?.draw) && !isDue;
    $("draw").classList.toggle("primary", isDue);
    // It may be below the fold, so the bar has a copy.
    $("take-draw").hidden = !isPlaying || !isDue;
    const offer = me?.draw ? t("Draw offered") : t("Offer a draw");
    write($("draw"), dead ? t("End in a draw") : isDue ? t("Accept the draw") : offer);
  }

  async #askForDraw() {
    const isOffered = this.#opponent.draw;
    write($("draw-question"), isOffered ? t("End this game in a draw?") : t("Offer a draw?"));
    write($("draw-answer"), isOffered ? t("Draw") : t("Offer it"));
    if (this.#state.dead || (checkConnected() && (await isAccepted($("confirm-draw"))))) {
      this.#act("draw");
    }
  }

  async #askForHint(onHint) {
    const { game, ply } = this.#state;
    const { cell } = await this.#act("hint");
    const now = this.#state;
    if (!cell || this.#signal.aborted || now.game !== game || now.ply !== ply || now.result) return;
    onHint(cell);
    notify(t("Hint: try row {row}, column {col}.", { row: cell[0], col: cell[1] }));
  }

  async #act(type, fields) {
    const answer = await channel.ask({ type, game: this.#state.game, ...fields });
    if (answer.code && !this.#signal.aborted) notify(explain(answer));
    return answer;
  }
}

export function isConfirmed(question, answer = t("Give up")) {
  write($("question"), question);
  write($("answer"), answer);
  return checkConnected() && isAccepted($("confirm"));
}
