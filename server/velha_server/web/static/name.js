// The player's name, which several screens ask for, and what the server's host has decided of them.

import { $, isAccepted, write } from "./dom.js";
import { channel } from "./net/channel.js";
import { saved } from "./storage.js";
import { t } from "./text/language.js";
import { explain, tidyText } from "./text/wording.js";

const fields = document.querySelectorAll(".own-name");
let standing = {}; // The server's last answer to `whoami`.

export const ownName = () => standing.name ?? tidyText(saved.name ?? "");

/** Resolves to false if the player has no name, and cancels when asked for one. */
export const offerName = async () => Boolean(ownName()) || isAccepted($("ask-name"));

export async function checkStanding() {
  const answer = await channel.askQuietly({ type: "whoami", secret: saved.secret });
  if (!answer.code) standing = answer;
  draw();
}

/** The field that is being typed in is left as it is. */
function draw({ target } = {}) {
  const { banned, until, name } = standing;
  for (const field of fields) {
    field.readOnly = Boolean(name);
    const isTyped = field === target || (field === document.activeElement && document.hasFocus());
    if (name || !isTyped) field.value = name ?? saved.name ?? "";
  }
  $("rated-name").setCustomValidity(ownName() ? "" : t("Type a name."));
  const news = [
    banned && explain({ code: "banned", until }),
    name && t("The server's host has named you {name}.", { name }),
  ];
  for (const line of document.querySelectorAll(".standing")) {
    write(line, news.filter(Boolean).join(" "));
  }
  document.body.toggleAttribute("data-banned", Boolean(banned));
}

for (const field of fields) {
  field.oninput = (event) => {
    saved.name = tidyText(field.value);
    draw(event);
  };
}
for (const type of ["storage", "languagechange"]) addEventListener(type, draw);
draw();
