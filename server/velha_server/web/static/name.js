// The player's name, which several screens ask for.

import { $, isAccepted } from "./dom.js";
import { saved } from "./storage.js";

const fields = document.querySelectorAll(".own-name");

/** Resolves to false if the player has no name, and cancels when asked for one. */
export const offerName = async () => Boolean(saved.name) || isAccepted($("ask-name"));

for (const field of fields) {
  field.value = saved.name ?? "";
  field.oninput = () => {
    saved.name = field.value.replace(/\s+/g, " ").trim();
    for (const other of fields) if (other !== field) other.value = field.value;
  };
}
