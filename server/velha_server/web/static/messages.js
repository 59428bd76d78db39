// The messages in the bar: a passing notice, and lasting trouble with the connection.
// The bar has its own place in the page, so a message never covers a control.

import { $, write } from "./dom.js";
import { channel } from "./net/channel.js";
import { describeTrouble, explain } from "./text/wording.js";

const NOTICE_MS = 6000;
let noticeTimer;
let isChatShown = false;
let troubleWords = describeTrouble;

export function notify(text) {
  $("notice").textContent = text;
  isChatShown = false;
  clearTimeout(noticeTimer);
  if (text) noticeTimer = setTimeout(notify, NOTICE_MS, "");
}

/** A chat line can be read again below, so it never takes the place of another notice. */
export function notifyOfChat(text) {
  if ($("notice").textContent && !isChatShown) return;
  notify(text);
  isChatShown = true;
}

/** For a request that must not wait for the connection. If there is none, the user is told. */
export function checkConnected() {
  if (channel.isDown) notify(explain({ code: "offline" }));
  return !channel.isDown;
}

/** `words(trouble)` is what the bar says of each trouble. A room has more to say than the rest. */
export function wordTroubleWith(words = describeTrouble) {
  troubleWords = words;
  drawTrouble();
}

function drawTrouble() {
  write($("trouble"), troubleWords(channel.trouble));
}

// A notice would hide the news of the connection, and may no longer be true.
channel.listen("status", () => notify(""));
channel.listen("trouble", drawTrouble);
addEventListener("online", drawTrouble);
addEventListener("offline", drawTrouble);
addEventListener("languagechange", () => {
  notify("");
  drawTrouble();
});
