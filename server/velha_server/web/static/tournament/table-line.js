// One player's line in a tournament's table.

import { element, write } from "../dom.js";
import { describePoints, describePresence } from "../text/tournament.js";
import { labelOf } from "../text/wording.js";

export const newLine = () => element("li", { className: "table-line" },
  element("span", { className: "rank" }),
  element("bdi", { className: "name" }),
  element("small", {}),
  element("b", { className: "points" }));

export function drawLine(line, player, status) {
  const [rank, name, note, points] = line.children;
  write(rank, String(player.rank));
  write(name, labelOf(player));
  write(note, status === "over" ? "" : describePresence(player));
  write(points, describePoints(player.points));
  return line;
}
