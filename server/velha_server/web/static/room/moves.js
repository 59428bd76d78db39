// The room's board, and the one move that may be on its way to the server.

import { Board } from "../board.js";
import { $ } from "../dom.js";
import { checkConnected, notify } from "../messages.js";
import { channel } from "../net/channel.js";
import { t } from "../text/language.js";
import { explain } from "../text/wording.js";

export class Moves {
  #seat;
  #signal;
  #board;
  #state;
  #pending = null;

  constructor(seat, size, signal) {
    [this.#seat, this.#signal] = [seat, signal];
    this.#board = new Board($("board"), size, (row, col) => this.#play(row, col));
  }

  draw(state) {
    if (state.ply !== this.#state?.ply || state.result) this.#board.highlight("suggested", null);
    this.#state = state;
    this.#board.draw(state, state.players[this.#seat]?.mark);
  }

  focus() {
    this.#board.focus();
  }

  async #play(row, col) {
    const { game, ply, turn, board, players } = this.#state;
    if (this.#pending) {
      const isAnother = String(this.#pending) !== String([row, col]);
      return isAnother && notify(t("Your last move is still on its way."));
    }
    // A move may wait for the link, but only one that shows on the board while it does.
    const isShown = turn === players[this.#seat]?.mark && board[row][col] === ".";
    if (!isShown && !checkConnected()) return;
    if (channel.isDown) notify(t("Your move will be sent when the connection is back."));

    this.#board.highlight("pending", (this.#pending = [row, col]));
    const request = { type: "move", row, col, game, ply };
    const answer = await channel.askUntilAnswered(request, this.#signal);
    this.#board.highlight("pending", (this.#pending = null));
    if (answer?.code) notify(explain(answer));
    if (answer?.suggestion) {
      this.#board.highlight("suggested", answer.suggestion); // A touch screen shows no focus ring.
      this.#board.focus(answer.suggestion);
    }
  }
}
