// The first screen: the ways into a room, and the lists around them.

import { openCodeForm } from "../code-form.js";
import { $, onSubmit } from "../dom.js";
import { enter } from "../entry.js";
import { checkConnected } from "../messages.js";
import { offerName } from "../name.js";
import { openPastedGame } from "../review.js";
import { explainOnce } from "../rules.js";
import { show } from "../screens.js";
import { isSaving } from "../storage.js";
import { openLists } from "./lists.js";
import { chosenOptions, openOptions } from "./options.js";
import { organise } from "./organise.js";

export function openHome() {
  const signal = show("home");
  $("unsaved").hidden = isSaving();
  onSubmit($("create"), () => create({ isAgainstBot: false }));
  $("play-computer").onclick = () => create({ isAgainstBot: true });
  $("ladder").onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault(); // The form's own button is for a friend.
    create({ isAgainstBot: true });
  };
  $("quick").onclick = () => findOpponent("classic");
  $("quick-ultimate").onclick = () => findOpponent("ultimate");
  $("organise").onclick = () => checkConnected() && organise(signal);
  $("open-paste").onclick = openPastedGame;
  openOptions(signal);
  openCodeForm($("join"), signal);
  openLists(signal);
}

const create = (opponent) => start({ type: "create", ...chosenOptions(opponent) });

async function findOpponent(variant) {
  if (checkConnected() && (await offerName())) start({ type: "quick", variant });
}

async function start(request) {
  if (checkConnected() && (await explainOnce(request.variant)) && checkConnected()) enter(request);
}
