// Ultimate's nine frames, which lie over the cells: who has each, and where play goes next.

import { element, newMark } from "./dom.js";
import { boardOf, isAmong, targetOf } from "./text/ultimate.js";

export class SmallBoards {
  #frames = Array.from({ length: 9 }, () => element("div", {}, newMark()));
  #position = {};

  constructor(container) {
    container.append(element("div", { className: "small-boards" }, ...this.#frames));
  }

  draw(position) {
    this.#position = position;
    const playable = new Set(position.legal?.map(boardOf));
    this.#frames.forEach((frame, number) => {
      frame.dataset.owner = position.boards.join("")[number];
      frame.dataset.mark = frame.dataset.owner.replace(/[.-]/, "");
      frame.classList.toggle("playable", playable.has(number));
    });
  }

  /** Outlines the boards that a move at `place` would let the opponent play in. */
  preview(place) {
    const { legal, freeing } = this.#position;
    const isFree = isAmong(freeing, place);
    this.#frames.forEach((frame, number) => {
      const isOpen = frame.dataset.owner === ".";
      const isNext = isAmong(legal, place) && isFree !== (number === targetOf(place));
      frame.classList.toggle("next", isOpen && isNext);
    });
  }
}
