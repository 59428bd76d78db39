// The dialog that asks before something is lost.

import { $, isAccepted, write } from "../dom.js";
import { checkConnected } from "../messages.js";
import { channel } from "../net/channel.js";

let wording = () => null;

/** `words()` gives the `question`, and the labels `no` and `yes`; or null if there is no need. */
export function isConfirmed(words) {
  const texts = words();
  if (!texts) return true;
  wording = words;
  for (const id of ["question", "no", "yes"]) write($(id), texts[id]);
  return checkConnected() && isAccepted($("confirm"));
}

/** A "yes" must not do something else than the question said. */
export function closeIfUntrue() {
  if (!$("confirm").open) return;
  if (channel.isDown || wording()?.question !== $("question").textContent) $("confirm").close();
}
