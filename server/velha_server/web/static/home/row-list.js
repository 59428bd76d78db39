// A list whose rows are changed in place, so that none moves under a finger or loses the focus.

import { element, write } from "../dom.js";

const STILL_AFTER_MS = 2000;
const CAN_HOVER = matchMedia("(hover: hover)").matches;

let touchedAt = -Infinity;
let isPressed = false;

for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel", "touchmove"]) {
  addEventListener(type, ({ buttons }) => {
    [touchedAt, isPressed] = [performance.now(), buttons > 0];
  }, { passive: true });
}

/** All lists wait together, because a row more or less in one moves those below it. */
export function isAimedAt() {
  const isHovered = CAN_HOVER && document.querySelector("#home li:hover");
  return isPressed || isHovered || performance.now() - touchedAt < STILL_AFTER_MS;
}

export class RowList {
  #list;
  #isAlwaysShown;
  #rows = new Map();

  /** Unless `isAlwaysShown`, the card around the list is hidden while it has no rows. */
  constructor(list, { isAlwaysShown = false } = {}) {
    [this.#list, this.#isAlwaysShown] = [list, isAlwaysShown];
    list.replaceChildren();
    this.#drawCard();
  }

  /** Each item has a `key`, a `title` and a `detail`, and may have a `value`, an `action` (a
   *  button's label) with its `onclick`, and `isUrgent`. Unless the user asked for this update,
   *  rows are neither added, removed nor reordered while the user may be aiming at one. */
  update(items, { isAsked = false } = {}) {
    const wanted = new Map(items.map((item) => [item.key, item]));
    const mayMove = isAsked || !isAimedAt();
    for (const [key, row] of this.#rows) {
      if (wanted.has(key)) continue;
      if (mayMove && !row.contains(document.activeElement)) {
        row.remove();
        this.#rows.delete(key);
      } else markGone(row);
    }
    for (const [key, item] of wanted) {
      if (mayMove && !this.#rows.has(key)) this.#rows.set(key, newRow());
      if (this.#rows.has(key)) fill(this.#rows.get(key), item);
    }
    if (mayMove) this.#arrange([...wanted.keys()].map((key) => this.#rows.get(key)));
    this.#drawCard();
  }

  focusRow(index) {
    (this.#list.children[index] ?? this.#list.lastElementChild)?.focus({ preventScroll: true });
  }

  /** Moving a node takes its focus away, so the others are moved around the focused one. */
  #arrange(rows) {
    let next = null;
    for (const row of rows.reverse()) {
      const isInPlace = row.isConnected && row.nextSibling === next;
      if (!isInPlace && !row.contains(document.activeElement)) this.#list.insertBefore(row, next);
      next = row;
    }
  }

  #drawCard() {
    this.#list.parentElement.hidden = !this.#isAlwaysShown && !this.#rows.size;
  }
}

function newRow() {
  const text = element("div", {}, element("bdi", { dir: "ltr" }), element("small", {}));
  return element("li", { tabIndex: -1 }, text, element("span", {}), element("button", {}));
}

function fill(row, { title, detail, value = "", action = "", onclick, isUrgent = false }) {
  const [text, end, button] = row.children;
  write(text.firstChild, title);
  write(text.lastChild, detail);
  write(end, value);
  write(button, action);
  Object.assign(button, { onclick, hidden: !action, className: isUrgent ? "primary" : "" });
  button.dataset.purpose = action;
  button.setAttribute("aria-label", `${action}: ${title}`);
  button.removeAttribute("aria-disabled");
  row.classList.remove("gone");
}

function markGone(row) {
  row.classList.add("gone");
  row.lastChild.setAttribute("aria-disabled", true);
  row.lastChild.onclick = null;
}
