// The first screen: the ways into a room, and the lists around them.

import { openCodeForm } from "../code-form.js";
import { $, onSubmit } from "../dom.js";
import { enter } from "../entry.js";
import { checkConnected } from "../messages.js";
import { offerName } from "../name.js";
import { explainOnce } from "../rules.js";
import { show } from "../screens.js";
import { isSaving } from "../storage.js";
import { openLists } from "./lists.js";
import { chosenOptions, openOptions } from "./options.js";
import { organise } from "./organise.js";

export function openHome() {
  const signal = show("home");
  $("unsaved").hidden = isSaving();
  onSubmit($("create"), () => start({ type: "create", ...chosenOptions() }));
  $("quick").onclick = () => findOpponent("classic");
  $("quick-ultimate").onclick = () => findOpponent("ultimate");
  $("organise").onclick = () => checkConnected() && organise(signal);
  openOptions(signal);
  openCodeForm($("join"), signal);
  openLists(signal);
}

async function findOpponent(variant) {
  if (checkConnected() && (await offerName())) start({ type: "quick", variant });
}

async function start(request) {
  if (checkConnected() && (await explainOnce(request.variant)) && checkConnected()) enter(request);
}
