// Chooses the screen from the address.

import { ROOT, go, isAtHome, reviewInAddress, typedPath } from "./address.js";
import { $ } from "./dom.js";
import { enter, resume } from "./entry.js";
import { showClosed, showExplanation, showMistypedInvite, showUnknownPage } from "./explanation.js";
import { openHome } from "./home/home.js";
import { openInvitation } from "./invitation.js";
import { findInvite } from "./invites.js";
import { channel } from "./net/channel.js";
import { installWaitingPage } from "./offline/install.js";
import { closeReview, followHistory, showReviewOver } from "./review.js";
import { t } from "./text/language.js";
import { openTournament } from "./tournament/visit.js";

function route() {
  closeReview();
  channel.exitRoom();
  if (channel.status === "closed") return showClosed();
  if (reviewInAddress().source) return openReviewAddress();
  if (isAtHome()) return openHomeAddress();
  const { code } = findInvite(`server/${typedPath()}`);
  const isWatching = location.search === "?watch";
  if (code && /^t\//i.test(typedPath())) openTournament(code, { isProjector: isWatching });
  else if (code) openInvitation(code, { isWatching });
  else if (/^[rt]\//i.test(typedPath())) showMistypedInvite(typedPath().split("/")[1]);
  else showUnknownPage(findInvite(typedPath()).code);
}

function openHomeAddress() {
  const request = history.state?.start; // From "Play from here".
  openHome();
  if (!request) return;
  history.replaceState(null, ""); // Or a reload would start another game.
  enter(request);
}

/** Only a review that this tab opened from its seat has the room beneath it. A link takes none. */
async function openReviewAddress() {
  const { seat, under } = history.state ?? {};
  if (!seat || !under) {
    openHome();
    return showReviewOver(ROOT.href);
  }
  showExplanation(() => ({ reason: t("Looking for the room…") }));
  await resume(seat);
  showReviewOver(under);
}

for (const anchor of document.querySelectorAll(".to-home")) {
  anchor.href = ROOT;
  anchor.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(ROOT);
  };
}
$("icon").href = new URL("static/icon.svg", ROOT); // Or it would follow the address into a room.

// These stay on screen when their host closes them. No other screen is of use without the server.
const isWorthKeeping = () =>
  $("review").open || ["room", "tournament", "projector"].some((id) => !$(id).hidden);
const checkClosed = () => channel.status === "closed" && !isWorthKeeping() && showClosed();
channel.listen("status", checkClosed);
onpopstate = ({ isTrusted }) => (isTrusted && followHistory() ? checkClosed() : route());
onpageshow = ({ persisted }) => persisted && route();
route();
installWaitingPage();
