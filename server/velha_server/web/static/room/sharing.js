// The links that a player passes on: the invite, a reminder, and their own seat's.

import { $, write } from "../dom.js";
import { checkConnected, notify } from "../messages.js";
import { drawQr } from "../qr.js";
import { screenSignal } from "../screens.js";
import { t } from "../text/language.js";
import { isCorrespondence } from "../text/times.js";
import { localName } from "../text/wording.js";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;
/* eslint-disable support/script -- Where there is no sharing, the text is copied. */
const share = navigator.share && ((data) => navigator.share(data).catch(() => {})); // If cancelled.
/* eslint-enable support/script */

export function warnIfLocal(url) {
  for (const note of document.querySelectorAll(".local")) {
    note.hidden = !LOOPBACK.test(new URL(url).hostname);
  }
}

export function offerLinks(room, url, token) {
  $("room-code").textContent = room;
  $("invite").value = url;
  warnIfLocal(url);
  $("copy").onclick = () => notify(copyLink($("invite")));
  $("share").hidden = !share;
  $("share").onclick = () => {
    const text = t("Play tic-tac-toe with me. It opens in any browser, with nothing to install.");
    share({ text, url });
  };
  $("open-device").onclick = () => checkConnected() && showSeatLink(`${url}#${token}`);
}

/** In a correspondence game, nothing else tells the opponent that it is their move. */
export function drawReminder({ rules, players, turn, result }, seat, url) {
  const [me, opponent] = seat === null ? [] : [players[seat], players[1 - seat]];
  const isDue = isCorrespondence(rules) && opponent && turn !== me.mark && !opponent.bot;
  $("tell").hidden = !isDue || me.left || opponent.left;
  if ($("tell").hidden) return;
  const name = localName(opponent.name);
  write($("tell"), t("Tell {name}", { name }));
  $("tell").onclick = () => {
    const text = result
      ? t("Our game of tic-tac-toe has ended: {link}", { link: url })
      : t("Your move in our game of tic-tac-toe: {link}", { link: url });
    if (share) return share({ text });
    $("clipboard").value = text;
    notify(isCopied($("clipboard")) ? t("Copied a line to send to {name}.", { name }) : text);
    $("tell").focus({ preventScroll: true });
  };
}

export async function showSeatLink(link) {
  $("seat-link").value = link;
  write($("seat-copied"), "");
  $("copy-seat").onclick = () => write($("seat-copied"), copyLink($("seat-link")));
  const signal = screenSignal();
  await drawQr($("qr"), link);
  if (!signal.aborted && !document.querySelector("dialog[open]")) $("device").showModal();
}

const copyLink = (field) =>
  (isCopied(field) ? t("Link copied.") : t("The link is selected; copy it from there."));

export function isCopied(field) {
  field.select();
  // Deprecated, but `navigator.clipboard` does not exist over plain HTTP.
  return document.execCommand("copy");
}
