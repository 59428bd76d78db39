// The two players' cards: mark, name, presence and score.

import { $, element, newMark } from "../dom.js";
import { t } from "../text/language.js";
import { localName, presence } from "../text/wording.js";

export function drawPlayers({ players, turn, rules }, mySeat) {
  $("players").replaceChildren(...players.map((player, seat) => {
    const who = seat === mySeat ? t("you") : player.automated && t("bot");
    const note = presence(player, rules) || who || "";
    const card = element("li", { className: "player" },
      newMark(),
      element("bdi", { className: "name" }, localName(player.name)),
      element("span", { className: "unseen" }, player.mark),
      element("small", { className: "note" }, note),
      element("span", { className: "unseen" }, t("Wins:")),
      element("b", { className: "wins" }, player.wins),
    );
    card.dataset.mark = player.mark;
    card.classList.toggle("to-move", player.mark === turn);
    card.classList.toggle("absent", Boolean(presence(player, rules)) && !player.online);
    return card;
  }));
}
