// The projector's buttons: the organiser's orders, and the results for anyone.

import { $, element, isAccepted } from "../dom.js";
import { checkConnected, notify } from "../messages.js";
import { channel } from "../net/channel.js";
import { closeIfUntrue, isConfirmed } from "../room/confirm.js";
import { t } from "../text/language.js";
import { explain, localName, tidyText } from "../text/wording.js";

const MORE_MINUTES = 5;
const MAX_MINUTES = 600;

export function openControls(latest, signal) {
  async function order(request) {
    const answer = await channel.ask(request);
    if (answer.code && !signal.aborted) notify(explain(answer));
  }

  async function manage() {
    const players = [...latest.table.players].sort((a, b) => a.name.localeCompare(b.name));
    $("managed").replaceChildren(...players.map(({ name }) => new Option(name)));
    $("new-name").value = "";
    await isAccepted($("managing"));
    const { number: player, name } = players[$("managed").selectedIndex];
    const question = t("Remove {name}? The others keep their points.", { name: localName(name) });
    const words = () => ({ question, no: t("Cancel"), yes: t("Remove") });
    if ($("managing").returnValue === "rename") {
      order({ type: "rename", player, name: tidyText($("new-name").value) });
    } else if ($("managing").returnValue === "remove" && (await isConfirmed(words))) {
      order({ type: "remove", player });
    }
  }

  $("start").onclick = () => order({ type: "start" });
  $("manage").onclick = () => checkConnected() && manage();
  $("extend").onclick = () =>
    order({ type: "length", minutes: latest.table.minutes + MORE_MINUTES });
  $("end").onclick = async () => {
    const request = { type: "end", at_once: latest.table.status === "finishing" };
    const words = () => ({ question: askToEnd(latest.table), no: t("Play on"), yes: t("End it") });
    if (await isConfirmed(words)) order(request);
  };
  $("save-csv").onclick = () => download(latest.code, "csv");
  $("save-json").onclick = () => download(latest.code, "json");
}

export function drawControls(table, entered) {
  const status = table?.status;
  const mayOrder = entered?.role === "organiser" && Boolean(status) && status !== "over";
  $("start").hidden = !mayOrder || status !== "waiting";
  $("manage").hidden = !mayOrder || !table.count;
  $("extend").hidden = !mayOrder || status === "finishing"
    || table.minutes + MORE_MINUTES > MAX_MINUTES;
  $("end").hidden = !mayOrder;
  $("save-csv").hidden = $("save-json").hidden = status !== "over";
  closeIfUntrue();
}

function askToEnd({ status }) {
  return {
    playing: t("End the tournament? The games in play get two more minutes."),
    finishing: t("End it at once? The games in play are drawn."),
  }[status] ?? t("End the tournament?");
}

async function download(tournament, format) {
  const parts = [];
  for (let hasMore = true; hasMore;) {
    const page = parts.length + 1;
    const answer = await channel.ask({ type: "results", tournament, format, page });
    if (answer.code) return notify(explain(answer));
    parts.push(answer.text);
    hasMore = answer.more;
  }
  const href = URL.createObjectURL(new Blob(parts));
  element("a", { href, download: `velha-${tournament}.${format}` }).click();
}
