// Shows one screen at a time: "home", "invitation", "explanation", "room", "tournament" or
// "projector".

import { $, closeDialogs } from "./dom.js";
import { guardAll } from "./guard.js";
import { notify } from "./messages.js";

let lifetime = new AbortController();

/** The signal that aborts when the screen now shown gives way to another. */
export const screenSignal = () => lifetime.signal;

/** Returns the new screen's signal, which ends its listeners, timers and repeated requests. */
export function show(screen) {
  lifetime.abort();
  lifetime = new AbortController();
  closeDialogs();
  for (const part of document.querySelectorAll("[data-screen]")) {
    part.hidden = part.dataset.screen !== screen;
  }
  document.title = "Velha";
  notify("");
  scrollTo(0, 0);
  guardAll();
  document.querySelector(`[data-screen="${screen}"] h1`).focus({ preventScroll: true });
  return lifetime.signal;
}

/** Calls `draw` now, and whenever the language changes while `signal` lasts. */
export function drawInEachLanguage(signal, draw) {
  addEventListener("languagechange", draw, { signal });
  draw();
}

history.scrollRestoration = "manual";

// Safari makes room for its keyboard by sliding the top of the page out of view, bar and all.
visualViewport.onscroll = visualViewport.onresize = () => {
  $("bar").style.top = `${visualViewport.scale === 1 ? visualViewport.offsetTop : 0}px`;
};
