// A QR code. The server works out its modules.

import { channel } from "./net/channel.js";

/** Resolves to whether it could be drawn. If not, the `svg` is hidden. */
export async function drawQr(svg, text) {
  const { rows = [] } = await channel.ask({ type: "qr", text });
  const dark = rows.flatMap((row, y) =>
    [...row].map((bit, x) => (bit === "1" ? `M${x} ${y}h1v1h-1z` : "")));
  svg.toggleAttribute("hidden", !rows.length);
  svg.setAttribute("viewBox", `-3 -3 ${rows.length + 6} ${rows.length + 6}`);
  svg.firstElementChild.setAttribute("d", dark.join(""));
  return rows.length > 0;
}
