// The games' tiles: a picture of each, and the level that the player has reached in it.

import { $, write } from "../dom.js";
import { reachedLevel } from "../levels.js";
import { NAMED_GAMES } from "../rules.js";
import { t } from "../text/language.js";

// For each game: its rows, and the ends of its winning line or the small boards that are won.
const PICTURES = {
  classic: { rows: "O.X|.XO|X..", strike: "M.3 2.7 2.7 .3" },
  ultimate: { rows: "....O|...X...X|.....O|.O|.......O|X.O...X|.X||O.X", boards: "X..|.O.|..X" },
  four: { rows: "|.O.X|..OX|.XXO|....O", strike: "M1.3 1.3 4.7 4.7" },
  five: { rows: "||..O...X|...OOX|..OXXO|...XO|..X.X", strike: "M2.3 6.7 6.7 2.3" },
};

const cross = (x, y, r) => `M${x - r} ${y - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`;
const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 0 0 ${2 * r} 0a${r} ${r} 0 0 0 ${-2 * r} 0`;

/** `side` is a cell's. */
function marksPath(rows, mark, side) {
  const shape = mark === "X" ? cross : ring;
  return rows.split("|").flatMap((cells, row) => [...cells].map((cell, col) =>
    (cell === mark ? shape((col + 0.5) * side, (row + 0.5) * side, side * 0.27) : ""))).join("");
}

function gridPath(size, step) {
  let path = "";
  for (let at = step; at < size; at += step) path += `M${at} 0V${size}M0 ${at}H${size}`;
  return path;
}

function newPicture({ size }, { rows, strike = "", boards = "" }) {
  const picture = $("picture").content.firstElementChild.cloneNode(true);
  const paths = [
    gridPath(size, 1), boards && gridPath(size, 3), strike,
    marksPath(rows, "X", 1), marksPath(rows, "O", 1),
    marksPath(boards, "X", 3), marksPath(boards, "O", 3),
  ];
  picture.setAttribute("viewBox", `0 0 ${size} ${size}`);
  picture.style.setProperty("--size", size);
  paths.forEach((path, index) => picture.children[index].setAttribute("d", path));
  return picture;
}

export function drawTiles() {
  for (const { value, parentElement: tile } of $("create").elements.game) {
    if (!tile.querySelector("svg")) tile.prepend(newPicture(NAMED_GAMES[value], PICTURES[value]));
    const number = reachedLevel(NAMED_GAMES[value]);
    write(tile.querySelector(".reached"), number > 1 ? t("Level {number}", { number }) : "");
  }
}
