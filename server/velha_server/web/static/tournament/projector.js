// A tournament on a big screen. It needs no touch: a table that is too long turns its own pages.

import { $, element, write } from "../dom.js";
import { drawQr } from "../qr.js";
import { warnIfLocal } from "../room/sharing.js";
import { show } from "../screens.js";
import { t, tPlural } from "../text/language.js";
import { reading } from "../text/times.js";
import { describeFormat, describePoints, describeStage } from "../text/tournament.js";
import { labelOf } from "../text/wording.js";
import { repeat } from "../timers.js";
import { drawControls, openControls } from "./controls.js";
import { LiveBoards } from "./live-boards.js";
import { drawLine, newLine } from "./table-line.js";

const ROWS = 10;
const LEADERS = 3; // In play, these stay while the rest of the table turns.
const PAGE_MS = 6000;
const PODIUM_NAMES = 3; // On one step.

export function openProjector(latest) {
  const signal = show("projector");
  const boards = new LiveBoards($("projector-live"));
  const lines = new Map(); // By player. A line stays, so that it can slide to its new place.
  let [stageBegan, qrText] = [0, null];

  function draw() {
    const { table, entered, invite, live } = latest;
    if ($("projector").dataset.status !== table?.status) stageBegan = Date.now();
    $("projector").dataset.status = table?.status ?? "";
    $("projector").classList.toggle("running", ["playing", "finishing"].includes(table?.status));
    drawControls(table, entered);
    if (!table) return;
    document.title = `${t("Tournament")} · Velha`;
    write($("projector-facts"), describeFormat(table));
    // With a place to break the line, or it could be inside the code.
    write($("entry-address"), invite.replace(/^\w+:\/\//, "").replace(/\/t\/\w+$/, "\u200b$&"));
    write($("entry-code"), table.tournament);
    warnIfLocal(invite);
    if (entered && qrText !== invite) drawEntryQr(invite);
    if (table.status === "waiting") drawArrivals(table.players);
    else drawRanking(table, lines, Math.floor((Date.now() - stageBegan) / PAGE_MS));
    if (table.status === "over") drawPodium(table.players);
    boards.draw(live);
  }

  async function drawEntryQr(invite) {
    qrText = invite;
    if (!(await drawQr($("entry-qr"), invite))) qrText = null; // The next change tries again.
  }

  function drawTime() {
    const { table, secondsLeft } = latest;
    write($("time-left"), reading(secondsLeft));
    $("time-left").classList.toggle("ending", table.status === "finishing" || secondsLeft <= 60);
    write($("projector-stage"), describeStage(table, null));
  }

  for (const id of ["ranking", "arrivals"]) $(id).replaceChildren();
  openControls(latest, signal);
  latest.drawWith(signal, draw, drawTime);
  addEventListener("resize", draw, { signal });
  repeat(1000, signal, draw); // For the pages.
}

/** The newest comes first. The names shrink to fit, but no further than a room can read. */
function drawArrivals(players) {
  const list = $("arrivals");
  const before = new Map([...list.children].map((item) => [Number(item.dataset.number), item]));
  for (const player of players) {
    const item = before.get(player.number) ?? element("li", { dir: "auto" });
    if (!item.isConnected) list.append(item);
    item.style.order = -player.number;
    item.classList.toggle("odd", player.number % 2 === 1);
    before.delete(player.number);
    item.dataset.number = player.number;
    item.classList.toggle("absent", !player.online);
    write(item, labelOf(player));
  }
  for (const item of before.values()) item.remove();
  let size = 2;
  do list.style.fontSize = `${(size *= 0.9)}em`;
  while (list.scrollHeight > list.clientHeight && size > 1);
  const { bottom } = list.getBoundingClientRect();
  for (const item of list.children) {
    item.classList.toggle("cut-off", item.getBoundingClientRect().bottom > bottom);
  }
}

function drawRanking({ players, status }, lines, page) {
  const isOver = status === "over";
  const shown = isOver ? pageOf(players, 2 * ROWS, page) : [
    ...players.slice(0, LEADERS),
    ...pageOf(players.slice(LEADERS), ROWS - LEADERS, page),
  ];
  const list = $("ranking");
  list.style.setProperty("--rows", Math.max(6, Math.min(ROWS, players.length)));
  list.style.setProperty("--columns", isOver && players.length > ROWS ? 2 : 1);
  for (const [number, line] of lines) {
    if (shown.some((player) => player.number === number)) continue;
    line.remove();
    lines.delete(number);
  }
  shown.forEach((player, index) => {
    if (!lines.has(player.number)) lines.set(player.number, list.appendChild(newLine()));
    const line = drawLine(lines.get(player.number), player, status);
    line.style.setProperty("--row", index % ROWS);
    line.style.setProperty("--column", Math.floor(index / ROWS));
    line.dataset.rank = player.points ? player.rank : "";
  });
}

/** The last page is filled up from the one before. */
function pageOf(players, size, page) {
  const start = (page % Math.max(1, Math.ceil(players.length / size))) * size;
  return players.slice(Math.max(0, Math.min(start, players.length - size))).slice(0, size);
}

function drawPodium(players) {
  const steps = [1, 2, 3].map((n) => players.filter(({ rank, points }) => rank === n && points));
  const drawn = JSON.stringify([steps.flat().map(labelOf), steps.map((step) => step.length)]);
  if ($("podium").dataset.drawn === drawn) return;
  $("podium").dataset.drawn = drawn;
  $("podium").replaceChildren(...steps.filter((step) => step.length).map((step) => {
    const names = step.slice(0, PODIUM_NAMES).map((player) => element("bdi", {}, labelOf(player)));
    const others = step.length - names.length;
    if (others) names.push(element("bdi", {}, `+${others}`));
    const [{ rank, points }] = step;
    const details = { points: describePoints(points) };
    const total = tPlural("{points} point", "{points} points", Math.ceil(points), details);
    const block = element("div", {}, element("b", {}, rank), total);
    const item = element("li", {}, ...names, block);
    item.dataset.rank = rank;
    return item;
  }));
}
