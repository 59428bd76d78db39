// The buttons that ask the server for something. Each shows while the server says that it `can`.

import { $, write } from "../dom.js";
import { guard } from "../guard.js";
import { botAt } from "../levels.js";
import { checkConnected, notify } from "../messages.js";
import { channel } from "../net/channel.js";
import { explainOnce } from "../rules.js";
import { t } from "../text/language.js";
import { explain } from "../text/wording.js";
import { closeIfUntrue, isConfirmed } from "./confirm.js";
import { askNextGame, gameOf } from "./next-game.js";
import { drawOffer } from "./offer.js";
import { nextLevel, noteProgress } from "./progress.js";

export class Requests {
  #seat;
  #signal;
  #state;

  constructor(seat, signal) {
    [this.#seat, this.#signal] = [seat, signal];
    $("claim").onclick = () => this.#act("claim");
    $("undo").onclick = () => {
      guard($("undo"));
      this.#act("undo", { ply: this.#state.ply });
    };
    $("draw").onclick = () => this.#askForDraw();
    $("resign").onclick = async () => {
      if (await isConfirmed(() => givingUp(t("Resign this game?")))) this.#act("resign");
    };
    $("rematch").onclick = () => this.#act("rematch");
    $("level-up").onclick = () => {
      this.#act("rematch", { bot: botAt(nextLevel(this.#state, seat), this.#state.rules) });
    };
    $("accept").onclick = () => {
      if (this.#answer === "draw") this.#askForDraw();
      else this.#acceptRematch();
    };
    $("other-game").onclick = async () => {
      const game = checkConnected() && (await askNextGame(this.#state.rules, this.#opponent.bot));
      if (game && (await explainOnce(game.variant))) this.#act("rematch", game);
    };
  }

  draw(state) {
    if (state !== this.#state) noteProgress(state, this.#seat);
    this.#state = state;
    const [me, answer] = [state.players[this.#seat], this.#answer];
    $("resign").hidden = !this.#can("resign");
    // It comes and goes with the turn, so it keeps its place.
    const isPlayingBot = this.#opponent?.bot && this.#can("resign");
    $("undo").hidden = !isPlayingBot && !this.#can("undo");
    $("undo").disabled = !this.#can("undo");

    $("draw").hidden = !this.#can("draw") || Boolean(answer);
    $("draw").disabled = Boolean(me?.draw);
    write($("draw"), me?.draw ? t("Draw offered") : t("Offer a draw"));
    const number = this.#can("rematch") && nextLevel(state, this.#seat);
    $("level-up").hidden = !number;
    if (number) write($("level-up"), t("Play level {number}", { number }));
    $("rematch").classList.toggle("primary", !number);
    $("rematch").hidden = !this.#can("rematch") || Boolean(answer);
    $("rematch").disabled = Boolean(me?.rematch);
    write($("rematch"), me?.rematch ? t("Rematch asked") : t("Rematch"));
    $("other-game").hidden = !this.#can("rematch") || Boolean(state.quick);
    drawOffer(state, this.#seat, answer);
    closeIfUntrue();
  }

  /** Tells the player what leaving will do. Resolves to whether to go on with it. */
  async prepareToLeave() {
    const callsOff = this.#mayCallOff;
    if (!(await isConfirmed(() => this.#leaving()))) return false;
    // A `leave` alone would resign if the opponent had just come back.
    return !callsOff || !(await this.#act("claim")).code;
  }

  #leaving() {
    if (this.#mayCallOff) {
      const question = t("Call off this game, with no winner, and give up the room?");
      return { question, no: t("Keep waiting"), yes: t("Call it off") };
    }
    if (this.#can("resign")) {
      return givingUp(this.#opponent.call_off_in_ms == null
        ? t("Leave, and lose this game?")
        : t("Leave now, and lose this game? Within a minute you can call it off."));
    }
    if (!this.#can("rematch") || this.#state.quick || this.#opponent.bot) return null;
    const question = t("Give up this room and its score? Closing the tab keeps them.");
    return { question, no: t("Stay"), yes: t("Leave for good") };
  }

  /** A server that its host has closed takes nothing. */
  #can(request) {
    const me = this.#state.players[this.#seat];
    return Boolean(me?.can.includes(request)) && channel.status !== "closed";
  }

  get #opponent() {
    return this.#seat === null ? undefined : this.#state.players[1 - this.#seat];
  }

  get #mayCallOff() {
    return Boolean(this.#state.paused) && this.#can("claim");
  }

  get #answer() {
    if (this.#can("draw") && (this.#state.dead || this.#opponent.draw)) return "draw";
    return this.#can("rematch") && this.#opponent.rematch ? "rematch" : null;
  }

  async #askForDraw() {
    const words = () => {
      if (this.#state.dead) return null; // Nothing can be lost.
      return this.#opponent.draw
        ? { question: t("End this game in a draw?"), no: t("Keep playing"), yes: t("Draw") }
        : { question: t("Offer a draw?"), no: t("Keep playing"), yes: t("Offer it") };
    };
    if (await isConfirmed(words)) this.#act("draw");
  }

  async #acceptRematch() {
    const [{ proposal }, offer] = [this.#opponent, $("accept").dataset.purpose];
    if (!(await explainOnce(proposal?.variant))) return;
    // It may have changed while the rules were read.
    if (offer === $("accept").dataset.purpose) this.#act("rematch", proposal && gameOf(proposal));
  }

  async #act(type, fields) {
    const answer = await channel.ask({ type, game: this.#state.game, ...fields });
    if (answer.code && !this.#signal.aborted) notify(explain(answer));
    return answer;
  }
}

const givingUp = (question) => ({ question, no: t("Keep playing"), yes: t("Give up") });
