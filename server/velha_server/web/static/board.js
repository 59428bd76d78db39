// A board: a grid with one tab stop. It draws what it is given, and judges nothing.

import { $, element, newMark } from "./dom.js";
import { guard } from "./guard.js";
import { SmallBoards } from "./small-boards.js";
import { t } from "./text/language.js";
import { describeCell, isAmong } from "./text/ultimate.js";

const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export class Board {
  #grid;
  #strike;
  #cells;
  #cursor;
  #smallBoards;

  /** Fills `container`. With `onPlay(row, col, isByFinger)` the cells are buttons. */
  constructor(container, { size, variant }, onPlay) {
    container.replaceChildren($("board-parts").content.cloneNode(true));
    container.style.setProperty("--size", size);
    [this.#grid, this.#strike] = container.children;
    container.classList.toggle("ultimate", variant === "ultimate");
    if (variant === "ultimate") this.#smallBoards = new SmallBoards(container);
    const range = [...Array(size).keys()];
    this.#cells = range.map((row) => range.map((col) => this.#newCell(row, col, onPlay)));
    this.#cursor = this.#cells[size >> 1][size >> 1];
    if (onPlay) this.#cursor.tabIndex = 0;
    const rows = this.#cells.map((cells) => element("div", {}, ...cells));
    for (const row of rows) row.setAttribute("role", "row");
    this.#grid.append(...rows);
    this.#strike.setAttribute("viewBox", `-0.5 -0.5 ${size} ${size}`);
  }

  draw(position, myMark) {
    const { board, last, result, turn, legal } = position;
    const line = result?.line ?? [];
    this.#cells.forEach((cells, row) => cells.forEach((cell, col) => {
      const isHere = (place) => place?.[0] === row && place[1] === col;
      const mark = board[row][col].replace(".", "");
      const place = t("Row {row}, column {col}", { row, col });
      const isWinning = !this.#smallBoards && line.some(isHere);
      const notes = [
        isHere(last) && t("last move"),
        isWinning && t("winning line"),
        this.#smallBoards && describeCell(position, [row, col]),
      ];
      const label = [`${place}: ${mark || t("empty")}`, ...notes.filter(Boolean)];
      cell.setAttribute("aria-label", label.join(", "));
      cell.dataset.mark = mark;
      cell.classList.toggle("last", isHere(last));
      cell.classList.toggle("winning", isWinning);
      cell.classList.toggle("shut", Boolean(legal) && !isAmong(legal, [row, col]));
    }));
    this.#smallBoards?.draw(position);
    this.#grid.setAttribute("aria-label", t("Board"));
    this.#grid.dataset.playable = turn && turn === myMark ? myMark : "";
    const points = line.map(([row, col]) => `${col} ${row}`).join(" L");
    this.#strike.firstElementChild.setAttribute("d", points && `M${points}`);
    this.#strike.dataset.mark = points ? result.winner : "";
  }

  /** Shows where a move at `place`, which may be null, would send the opponent. */
  preview(place) {
    this.#smallBoards?.preview(this.#grid.dataset.playable ? place : null);
  }

  /** Gives one cell the class "chosen", "pending" or "suggested"; with no `place`, none. */
  highlight(className, place) {
    this.#grid.querySelector(`.${className}`)?.classList.remove(className);
    if (place) this.#cells[place[0]][place[1]].classList.add(className);
  }

  /** Without a `place`, the focus goes to the cell that had it last. */
  focus(place) {
    const cell = place ? this.#cells[place[0]][place[1]] : this.#cursor;
    cell.focus({ preventScroll: true });
    guard(cell); // The key that was meant for the last control may come again.
  }

  guard([row, col]) {
    guard(this.#cells[row][col]);
  }

  #newCell(row, col, onPlay) {
    const cell = element(onPlay ? "button" : "div", { className: "cell" }, newMark());
    cell.setAttribute("role", "gridcell");
    Object.assign(cell.dataset, { row, col });
    if (!onPlay) return cell;
    cell.tabIndex = -1;
    let pointer; // Safari's click does not say what made it.
    cell.onpointerdown = (event) => (pointer = event.pointerType);
    cell.onclick = (event) => {
      cell.focus({ preventScroll: true }); // Safari does not focus a clicked button.
      onPlay(row, col, event.detail > 0 && pointer !== "mouse");
    };
    cell.onpointerenter = (event) => event.pointerType === "mouse" && this.preview([row, col]);
    cell.onpointerleave = (event) => event.pointerType === "mouse" && this.preview(null);
    cell.onfocus = () => {
      this.preview([row, col]);
      this.#cursor.tabIndex = -1;
      this.#cursor = Object.assign(cell, { tabIndex: 0 });
    };
    cell.onkeydown = (event) => {
      const step = STEPS[event.key];
      if (!step || event.altKey || event.metaKey) return;
      event.preventDefault();
      this.#cells[row + step[0]]?.[col + step[1]]?.focus();
    };
    return cell;
  }
}
