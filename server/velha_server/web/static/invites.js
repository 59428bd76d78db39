// Finds the invite in what people paste. The terminal passes the same table of cases.

const SYMBOL = "[2-9A-HJKMNP-Z]"; // No 0, O, 1, I or L.
const HALF = `${SYMBOL}(?:\\p{Pd}?${SYMBOL}){2}`;
const CODE = new RegExp(`^${SYMBOL}{6}$`);
const LINK = new RegExp(
  "(?:(?<scheme>[a-z]+)://)?(?<host>\\[[\\da-f:.]+\\]|[\\p{L}\\d][\\p{L}\\w.-]*)(?<port>:\\d+)?" +
    `(?<prefix>(?:/[\\w.~%-]+)*?)/r/(?<code>${HALF}(?:\\p{Pd}| |%20)?${HALF})(?![a-z\\d])`,
  "giu",
);
const WEB_SCHEMES = { ws: "http", wss: "https" };
const USUAL_PORTS = { http: ":80", https: ":443" };
const VELHA_PORT = ":7333";
const MAX_LENGTH = 2000; // The search takes time in the square of the length.

const tidy = (code) => code.replace(/%20|[\s\p{Pd}]/gu, "").toUpperCase();

/** Returns `{ server, code }`, with a null server for a code alone, or else `{ error }`:
 *  "none" or "several". */
export function findInvite(pasted) {
  const text = pasted.slice(0, MAX_LENGTH).normalize("NFKC").replace(/\p{Cf}/gu, "");
  const links = Array.from(text.matchAll(LINK), ({ groups }) => groups);
  if (new Set(links.map(({ code }) => tidy(code))).size > 1) return { error: "several" };
  if (links.length) return { server: serverOf(links[0]), code: tidy(links[0].code) };

  const bare = text.replace(/velha\s+(join|watch)\s/i, "");
  const code = tidy(bare.replace(/^[^\p{L}\d]+|[^\p{L}\d]+$/gu, ""));
  return CODE.test(code) ? { server: null, code } : { error: "none" };
}

function serverOf({ scheme, host, port = scheme ? "" : VELHA_PORT, prefix }) {
  const written = scheme?.toLowerCase() ?? "http";
  const web = WEB_SCHEMES[written] ?? written;
  return `${web}://${host.toLowerCase()}${port === USUAL_PORTS[web] ? "" : port}${prefix}`;
}
