// The room's board, and the one move that may be on its way to the server.

import { Board } from "../board.js";
import { $, write } from "../dom.js";
import { guardAll } from "../guard.js";
import { checkConnected, notify } from "../messages.js";
import { channel } from "../net/channel.js";
import { t } from "../text/language.js";
import { boardOf, consequence, isAmong, whereToPlay, whyWrong } from "../text/ultimate.js";
import { explain } from "../text/wording.js";

const SMALL_CELLS_FROM = 8; // A board of this size has cells of 36 px on a narrow phone.

export class Moves {
  #seat;
  #signal;
  #board;
  #state;
  #pending = null;
  #chosen = null; // Where cells are smaller than a thumb, a first tap only chooses one.

  constructor(seat, signal) {
    [this.#seat, this.#signal] = [seat, signal];
  }

  draw(state) {
    const before = this.#state;
    if (state.rules.size !== before?.rules.size || state.rules.variant !== before.rules.variant) {
      this.#pending = null;
      this.#board = new Board($("board"), state.rules, (...tap) => this.#tap(...tap));
    }
    this.#state = state;
    this.#board.draw(state, state.players[this.#seat]?.mark);
    const hasMovedOn = state.ply !== before?.ply || state.game !== before.game || state.result;
    if (hasMovedOn) {
      this.#board.highlight("suggested", null);
      this.#board.preview(null);
    }
    this.#choose(hasMovedOn ? null : this.#chosen);
    if (hasMovedOn) this.#followPlay();
  }

  focus() {
    this.#board.focus();
  }

  suggest(place) {
    this.#board.highlight("suggested", place); // A touch screen shows no focus ring.
    if (!this.#chosen) this.#board.focus(place); // A hint may come after the player has chosen.
  }

  /** The button that asks for a hint may be a screen's height below the board. */
  showHint(place) {
    const scrolled = scrollY;
    this.suggest(place);
    for (const part of [$("board"), $("board").querySelector(".suggested")]) {
      part.scrollIntoView({ block: "nearest" });
    }
    if (scrollY !== scrolled) guardAll();
  }

  get #isMyTurn() {
    return this.#state.turn === this.#state.players[this.#seat]?.mark;
  }

  #mayPlay([row, col]) {
    const { legal, board } = this.#state;
    return this.#isMyTurn && (legal ? isAmong(legal, [row, col]) : board[row][col] === ".");
  }

  /** Spares someone who plays by keyboard the way to the board that they were sent to. */
  #followPlay() {
    const { legal } = this.#state;
    if (!this.#isMyTurn || !legal?.length || !$("board").querySelector(":focus-visible")) return;
    if (boardOf(legal[0]) === boardOf(legal.at(-1))) this.#board.focus(legal[legal.length >> 1]);
  }

  #choose(place) {
    const state = this.#state;
    this.#board.highlight("chosen", (this.#chosen = place));
    const hasAdvice = state.legal && this.#isMyTurn;
    const advice = hasAdvice && (place ? consequence(state, place) : whereToPlay(state));
    write($("guide"), [place && t("Tap it again to play."), advice].filter(Boolean).join(" "));
  }

  #tap(row, col, isByFinger) {
    const place = [row, col];
    const isRisky = isByFinger && this.#state.rules.size >= SMALL_CELLS_FROM && !this.#pending;
    if (!isRisky || !this.#mayPlay(place) || `${place}` === `${this.#chosen}`) {
      return this.#play(place);
    }
    notify("");
    this.#board.highlight("suggested", null);
    this.#choose(place);
    this.#board.preview(place);
    this.#board.focus(place); // Which also makes a double tap count as one.
  }

  async #play(place) {
    const [state, [row, col]] = [this.#state, place];
    if (this.#pending) {
      const isAnother = String(this.#pending) !== String(place);
      return isAnother && notify(t("Your last move is still on its way."));
    }
    // A move may wait for the connection, but only one that shows on the board while it does.
    if (!this.#mayPlay(place) && !checkConnected()) return;
    const mustWait = channel.isDown;
    if (mustWait) notify(t("Your move will be sent when the connection is back."));

    this.#choose(null);
    if (this.#mayPlay(place)) this.#board.guard(place); // Or a double tap would be refused.
    this.#board.highlight("pending", (this.#pending = place));
    const request = { type: "move", row, col, game: state.game, ply: state.ply };
    const answer = await channel.askUntilAnswered(request, this.#signal);
    this.#board.highlight("pending", (this.#pending = null));
    if (!answer && mustWait) notify(t("Your waiting move was not sent."));
    else if (answer?.code === "wrong_board") notify(whyWrong(state, answer.suggestion));
    else if (answer?.code) notify(explain(answer));
    if (answer?.suggestion) this.suggest(answer.suggestion);
  }
}
