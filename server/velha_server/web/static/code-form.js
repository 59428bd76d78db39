// A form that takes a room's code, or any text with an invite in it.

import { go, roomUrl } from "./address.js";
import { onSubmit, write } from "./dom.js";
import { findInvite, returnTokenIn } from "./invites.js";
import { t } from "./text/language.js";

export function openCodeForm(form, signal, text = "") {
  const [field, complaint] = [form.querySelector("input"), form.querySelector(".error")];
  const clear = () => write(complaint, "");
  field.value = text;
  field.oninput = clear;
  addEventListener("languagechange", clear, { signal });
  clear();
  onSubmit(form, () => {
    const { server, code, error } = findInvite(field.value);
    const returnToken = returnTokenIn(field.value);
    // A server has many names, so the room is looked for here first, whatever the invite says.
    if (code) return go(roomUrl(code, { returnToken }), { state: { server } });
    write(complaint, error === "several"
      ? t("That has more than one invite. Paste only one.")
      : t("That is not an invite. A code has six letters and digits, never 0, 1, I, L or O."));
  });
}
