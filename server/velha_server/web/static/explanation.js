// The screen that says why the visitor cannot go on, and what they can do instead.

import { go } from "./address.js";
import { openCodeForm } from "./code-form.js";
import { $, write } from "./dom.js";
import { channel } from "./net/channel.js";
import { drawInEachLanguage, show } from "./screens.js";
import { seats } from "./seats.js";
import { t } from "./text/language.js";
import { explain } from "./text/wording.js";

/** `words()` gives the `reason`, and may give `advice` and the label of a `remedy`, which calls
 *  `onRemedy`. `code` goes in the field for a code. Returns the screen's signal. */
export function showExplanation(words, { onRemedy, code, hasWaysOut = true } = {}) {
  const signal = show("explanation");
  $("remedy").hidden = !onRemedy;
  $("remedy").onclick = onRemedy;
  $("retry").hidden = $("way-home").hidden = !hasWaysOut;
  openCodeForm($("retry"), signal, code);
  drawInEachLanguage(signal, () => {
    const texts = words();
    for (const id of ["reason", "advice", "remedy"]) write($(id), texts[id] ?? "");
  });
  return signal;
}

export function showRefusal(refusal, code) {
  const isMissing = refusal.code === "no_such_room";
  showExplanation(() => ({
    reason: explain(refusal),
    advice: isMissing ? t("Check the code. A room expires after a week without use.") : "",
  }), { code });
}

/** The seat is in a game that the host has yet to resume. */
export function showOtherGame() {
  showExplanation(() => ({
    reason: t("The host has another game open just now."),
    advice: t("Your seat is kept, and the game goes on when they resume."),
  }));
}

/** Another device has taken the seat with a new token. */
export function showSeatMoved() {
  showExplanation(() => ({
    reason: t("This seat was opened somewhere else, and continues there."),
    advice: t("If a seat here is yours, ask the host for the link that gives it back."),
  }));
}

export function showUnknownPage(code) {
  showExplanation(() => ({ reason: t("There is no such page here.") }), { code });
}

export function showMistypedInvite(code) {
  showExplanation(() => ({
    reason: t("That link's code has a letter wrong or missing."),
    advice: t("A code has six letters and digits, never 0, 1, I, L or O. Mend it below."),
  }), { code });
}

/** For a pasted invite whose room is not on this server. */
export function showOtherServer(server, code, token) {
  const invite = `${server}/r/${code}${token ? `#${token}` : ""}`;
  const isWeb = /^https?:/.test(server);
  showExplanation(() => ({
    reason: t("That invite is for another server."),
    advice: isWeb ? invite : t("It opens in a terminal: velha join {invite}", { invite }),
    remedy: t("Open it there"),
  }), { onRemedy: isWeb ? () => location.assign(invite) : null });
}

/** The server was a player's own, and they have stopped it. */
export function showClosed() {
  const signal = showExplanation(() => ({
    reason: t("The host has closed the game."),
    advice: whatIsKept(),
  }), { hasWaysOut: false });
  channel.listen("status", () => go(location.href, { state: history.state }), signal);
}

function whatIsKept() {
  if (seats().some((seat) => seat.isUnfinished)) {
    return t("Your seat is kept, and the game goes on when they resume.");
  }
  return seats().some((seat) => seat.mayBeAsked)
    ? t("Your seat is kept, with the score. You can close this tab.")
    : t("You can close this tab, or wait here for them to open it again.");
}
