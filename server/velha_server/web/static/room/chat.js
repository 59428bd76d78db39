// The room's chat, and the count of lines that arrived while it was out of view.

import { $, element, isInView, onSubmit, write } from "../dom.js";
import { guardAll } from "../guard.js";
import { notify, notifyOfChat } from "../messages.js";
import { channel } from "../net/channel.js";
import { drawInEachLanguage } from "../screens.js";
import { noteChat } from "../seats.js";
import { tab } from "../storage.js";
import { t } from "../text/language.js";
import { explain, localName, tidyText } from "../text/wording.js";

const MAX_LINES = 200;
const LONG_TAIL = /^(.{48}).+/u; // So that the line fits the bar.

/** `opponent()` gives that player from the latest state. */
export function openChat({ room, token }, mySeat, opponent, signal) {
  const [lines, input] = [$("lines"), $("message")];
  const kept = new Set(); // A room sends the lines that it keeps at each return.
  let unread = 0;

  function drawUnread() {
    if (unread && isInView(lines.lastElementChild)) unread = 0;
    $("unread").toggleAttribute("hidden", !unread);
    write($("unread"), String(unread));
    $("unread").setAttribute("aria-label", t("Unread messages: {count}", { count: unread }));
  }

  function receive({ name, text, seat, seq }) {
    if (seq && kept.has(`${seq} ${text}`)) return;
    if (seq) kept.add(`${seq} ${text}`);
    const isMine = seat === mySeat;
    if ($("mute").checked && !isMine) return;
    // <bdi> keeps right-to-left text from reordering its neighbours.
    const line = element("p", { className: isMine ? "mine" : "theirs" },
      element("bdi", {}, localName(name)), element("bdi", {}, text));
    const isUndelivered = isMine && !seq && !opponent()?.online;
    if (isUndelivered) line.append(element("small", {}, whyUndelivered(opponent())));
    lines.append(line);
    if (lines.childElementCount > MAX_LINES) lines.firstElementChild.remove();
    lines.scrollTop = lines.scrollHeight;
    const isOld = Boolean(seq && token) && !noteChat(token, seq);
    if (isMine || isOld || isInView(line)) return;
    unread++;
    drawUnread();
    notifyOfChat(`${localName(name)}: ${text}`.replace(LONG_TAIL, "$1…"));
  }

  onSubmit($("say"), async () => {
    const text = tidyText(input.value);
    if (!text) return;
    input.value = "";
    const answer = await channel.ask({ type: "chat", text });
    if (!answer.code || signal.aborted) return;
    notify(explain(answer));
    input.value ||= text;
  });
  $("unread").onclick = () => {
    $("chat").scrollIntoView({ block: "end" });
    lines.focus({ preventScroll: true });
    guardAll();
  };
  input.value = "";
  $("mute").checked = tab.mutedRoom === room; // A phone reloads a tab by itself.
  $("mute").onchange = () => (tab.mutedRoom = $("mute").checked ? room : null);
  lines.replaceChildren();
  channel.listen("chat", receive, signal);
  for (const type of ["scroll", "resize"]) addEventListener(type, drawUnread, { signal });
  drawInEachLanguage(signal, drawUnread);
}

function whyUndelivered(opponent) {
  const name = localName(opponent?.name ?? "");
  if (opponent?.left) return t("Not delivered: {name} has left.", { name });
  return t("Not delivered: {name} is offline.", { name });
}
