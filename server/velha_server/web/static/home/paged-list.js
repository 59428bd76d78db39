// A list that the server gives in pages, with a button that asks for more of it.

import { $ } from "../dom.js";
import { checkConnected } from "../messages.js";
import { channel } from "../net/channel.js";
import { RowList } from "./row-list.js";

const MORE_ROWS = 10;
const MAX_PAGE_SIZE = 200;

/** Fills the list `id` with the first `count` entries in the `field` of the answers to `request`.
 *  `onAnswer` gets the first page.
 *  Returns `refresh()`, which asks again, `redraw()` and `clear()`. */
export function openPagedList(id, signal, options) {
  const { request, field, toItem, onAnswer, isAlwaysShown } = options;
  const list = new RowList($(id), { isAlwaysShown });
  const button = $(`more-${id}`);
  let count = options.count;
  let entries = null;

  async function refresh({ isAsked = entries === null } = {}) {
    const [wanted, found] = [count, []];
    const limit = Math.min(wanted, MAX_PAGE_SIZE);
    let answer = { more: true };
    let firstPage;
    for (let page = 1; answer.more && found.length < wanted; page++) {
      answer = await channel.askQuietly({ ...request, page, limit });
      if (answer.code || signal.aborted || wanted !== count) return;
      firstPage ??= answer;
      found.push(...answer[field]);
    }
    const shownBefore = entries?.length;
    entries = found;
    list.update(entries.map(toItem), { isAsked });
    onAnswer?.(firstPage);
    if (!answer.more && document.activeElement === button) list.focusRow(shownBefore);
    button.hidden = !answer.more;
  }

  button.hidden = true;
  button.onclick = () => {
    if (!checkConnected()) return;
    count = entries.length + MORE_ROWS;
    refresh({ isAsked: true });
  };
  const redraw = () => entries && list.update(entries.map(toItem));
  function clear() {
    entries = null;
    button.hidden = true;
    list.update([], { isAsked: true });
  }
  return { refresh, redraw, clear };
}
