// Chooses the screen from the address.

import { ROOT, go, isAtHome, typedPath } from "./address.js";
import { $ } from "./dom.js";
import { showClosed, showMistypedInvite, showUnknownPage } from "./explanation.js";
import { openHome } from "./home/home.js";
import { openInvitation } from "./invitation.js";
import { findInvite } from "./invites.js";
import { channel } from "./net/channel.js";
import { installWaitingPage } from "./offline/install.js";
import { closeReviewOnBack } from "./review.js";
import { openTournament } from "./tournament/visit.js";

function route() {
  channel.exitRoom();
  if (channel.status === "closed") return showClosed();
  if (isAtHome()) return openHome();
  const { code } = findInvite(`server/${typedPath()}`);
  const isWatching = location.search === "?watch";
  if (code && /^t\//i.test(typedPath())) openTournament(code, { isProjector: isWatching });
  else if (code) openInvitation(code, { isWatching });
  else if (/^[rt]\//i.test(typedPath())) showMistypedInvite(typedPath().split("/")[1]);
  else showUnknownPage(findInvite(typedPath()).code);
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
const isWorthKeeping = () => ["room", "tournament", "projector"].some((id) => !$(id).hidden);
channel.listen("status", () => channel.status === "closed" && !isWorthKeeping() && showClosed());
onpopstate = (event) => closeReviewOnBack(event) || route();
onpageshow = ({ persisted }) => persisted && route();
route();
installWaitingPage();
