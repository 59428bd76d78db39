// The invite of a room that is waiting for its second player.

import { $ } from "../dom.js";
import { notify } from "../messages.js";
import { t } from "../text/language.js";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

export function offerInvite(room, url) {
  $("room-code").textContent = room;
  $("invite").value = url;
  $("local").hidden = !LOOPBACK.test(new URL(url).hostname);
  $("copy").onclick = () => {
    $("invite").select();
    // Deprecated, but `navigator.clipboard` does not exist over plain HTTP.
    const isCopied = document.execCommand("copy");
    notify(isCopied ? t("Link copied.") : t("The link is selected; copy it from there."));
  };
  /* eslint-disable support/script -- The button is hidden where there is no sharing. */
  $("share").hidden = !navigator.share;
  $("share").onclick = () => {
    const text = t("Play tic-tac-toe with me. It opens in any browser, with nothing to install.");
    navigator.share({ text, url }).catch(() => {}); // Cancelling rejects.
  };
}
