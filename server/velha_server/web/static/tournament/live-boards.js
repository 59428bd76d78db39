// A few of a tournament's games, as they are played.

import { Board } from "../board.js";
import { element, newMark, write } from "../dom.js";
import { localName } from "../text/wording.js";

export class LiveBoards {
  #container;
  #shown = new Map(); // By room.

  constructor(container) {
    this.#container = container;
    container.replaceChildren();
  }

  draw(games) {
    const before = this.#shown;
    this.#shown = new Map(games.map((game) => [game.room, before.get(game.room) ?? newView(game)]));
    for (const [room, { figure }] of before) if (!this.#shown.has(room)) figure.remove();
    games.forEach((game, order) => {
      const view = this.#shown.get(game.room);
      if (!view.figure.isConnected) this.#container.append(view.figure);
      view.figure.style.order = order;
      drawView(view, game);
    });
    this.#container.dataset.count = games.length;
  }
}

function newView({ board, boards }) {
  const [x, o] = ["X", "O"].map((mark) => {
    const side = element("p", {}, newMark(), element("bdi", {}));
    side.dataset.mark = mark;
    return side;
  });
  const holder = element("div", { className: "board" });
  const rules = { size: board.length, variant: boards && "ultimate" };
  return { figure: element("figure", {}, x, holder, o), x, o, board: new Board(holder, rules) };
}

function drawView(view, game) {
  const drawn = JSON.stringify(game);
  if (view.drawn === drawn) return;
  view.drawn = drawn;
  view.board.draw(game);
  for (const [side, name] of [[view.x, game.x], [view.o, game.o]]) {
    write(side.lastElementChild, localName(name));
    side.classList.toggle("to-move", game.turn === side.dataset.mark);
    side.classList.toggle("winner", game.result?.winner === side.dataset.mark);
  }
}
