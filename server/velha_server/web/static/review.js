// A review is a dialog with an address of its own, over a screen that carries on beneath it.
// Its entry in the tab's history has `under`, the address of the screen that it was opened from.

import { ROOT, go, reviewInAddress, reviewUrl } from "./address.js";
import { $ } from "./dom.js";
import { askForGame } from "./review/paste.js";
import { showGame } from "./review/viewer.js";
import { screenSignal } from "./screens.js";

let beneath = null; // The `url` and `signal` of the screen that a review was last shown over.
let lifetime = null;

export const openReview = (room, game) => openOverScreen({ room, game });

export const openPastedGame = () => askForGame(openOverScreen);

function openOverScreen(source, lesson) {
  const under = location.href;
  history.pushState({ ...history.state, under }, "", reviewUrl(source));
  showReviewOver(under, lesson);
}

/** Shows the review that the address names, if any. `url` is that of the screen now shown. */
export function showReviewOver(url, lesson) {
  const { source, start } = reviewInAddress();
  closeReview();
  if (!source) return;
  // Back or Forward may lead here during the next game, whose clock it must not hide.
  if (!$("room").hidden && $("room").dataset.status === "playing") return takeAddress(url);
  beneath = { url, signal: screenSignal() };
  lifetime = new AbortController();
  showGame(source, start, lesson, lifetime.signal);
  $("review").onclose = () => $("review").open || leaveAddress();
  $("review").showModal();
}

/** Closes the dialog, and leaves the address as it is. */
export function closeReview() {
  lifetime?.abort();
  $("review").onclose = null;
  $("review").close();
}

/** Returns whether Back or Forward only closed or opened a review, and the screen may stay. */
export function followHistory() {
  const url = history.state?.under ?? location.href;
  if (url !== beneath?.url || beneath.signal.aborted) return false;
  showReviewOver(url);
  return true;
}

function leaveAddress() {
  lifetime.abort();
  if (!reviewInAddress().source) return;
  // Going back would open the old screen again, in place of the one that has closed the review.
  if (beneath.signal.aborted) takeAddress(beneath.url);
  else if (history.state?.under) history.back();
  else go(ROOT);
}

function takeAddress(url) {
  history.replaceState({ ...history.state, under: undefined }, "", url);
}
