// Finds the invite in what people paste. It takes the same steps as the terminal's invites.py, and
// passes the same table of cases.

const CODE = /^[2-9A-HJKMNP-Z]{6}$/; // No 0, O, 1, I or L.
// The code may be split, as people write a long number.
const ROOM_PATH = /\/[rt]\/((?:[a-z\d](?:%20|[ \p{Pd}])?){5}[a-z\d])(?![a-z\d])/giu;
// A return token or the page's own, in hex; or the terminal's own, which is 16 bytes in base64.
const TOKEN =
  /\/[rRtT]\/\w+\/?#(?:([\da-fA-F]{32}|[\da-fA-F]{24})|([\w-]{21}[AQgw]))(?![\da-zA-Z])/;
const SCHEME = /(?:https?|wss?|velha):\/\//gi;
const COMMAND = /^[^\p{L}\p{N}]*(?:\.\/run )?velha (?:join|watch|resume) /iu;
const LABEL = /^[^/]*\b(?:code|c[oó]digo)(?: is| é)?[\s:]+/iu;
const SPELLING = /[,;]|\.(?=\s)/g; // Between the letters, as dictation writes them.
const TICKET = /^[a-z2-7]{26}$/i;
const BROKER = /^(mqtts?|wss?):[\w.+-]+:\d+(:[\w.:+-]*)?$/;
const MAX_BROKERS = 8;
const WEB_SCHEMES = { http: "http", ws: "http", https: "https", wss: "https" };
const VELHA_PORT = 7333;
const MAX_PASTE = 10_000;

/** Returns `{ server, code }`, with a null server for a code alone, or else `{ error }`:
 *  "none" or "several". */
export function findInvite(pasted) {
  if (pasted.length > MAX_PASTE) return { error: "none" };
  const text = pasted.normalize("NFKC").replace(/\p{Cf}/gu, "");
  const code = codeAlone(text) ?? codeInSentence(text);
  if (code) return { server: null, code };
  const invites = [...invitesIn(text)];
  if (new Set(invites.map((invite) => invite.code)).size > 1) return { error: "several" };
  return invites[0] ?? { error: "none" };
}

/** A token after an invite and a `#` gives a player their seat back, or on another device. */
export function returnTokenIn(text) {
  const [, hex, base64] = text.match(TOKEN) ?? [];
  return hex?.toLowerCase() ?? base64 ?? null;
}

function tidyCode(text) {
  const code = text.replace(/[\s\p{Pd}]/gu, "").toUpperCase();
  return CODE.test(code) ? code : null;
}

function codeAlone(text) {
  const rest = text.replace(COMMAND, "").replace(LABEL, "");
  const [bare = ""] = rest.match(/[\p{L}\p{N}](?:.*[\p{L}\p{N}])?/su) ?? [];
  return tidyCode(bare.replace(SPELLING, ""));
}

/** In a sentence, only capitals tell a code from a word. */
function codeInSentence(text) {
  const codes = new Set(text.split(/[^\p{L}\p{N}_]+/u).filter((word) => CODE.test(word)));
  return codes.size === 1 && !text.includes("/") ? [...codes][0] : null;
}

function* invitesIn(text) {
  let start = 0;
  for (const path of text.matchAll(ROOM_PATH)) {
    const link = linkEnding(text.slice(start, path.index));
    const server = /^velha:/i.test(link) ? relayOf(link) : webServerOf(link);
    const code = tidyCode(path[1].replaceAll("%20", ""));
    if (server && code) yield { server, code };
    start = path.index + path[0].length;
  }
}

/** The last word of `text`, without the punctuation or label in front of it. */
function linkEnding(text) {
  const [last, previous = ""] = text.split(/\s+/).reverse();
  const isWrapped = previous.includes("velha://") && last.search(SCHEME) < 0;
  const word = isWrapped ? previous + last : last;
  const scheme = [...word.matchAll(SCHEME)].at(-1);
  if (scheme) return word.slice(scheme.index);
  const bare = word.replace(/^(?:(?!\[[\da-f]*:)[^\p{L}\p{N}])+/iu, "");
  return /^[a-z2-7]{26}(\/|$)/.test(bare) ? `velha://${bare}` : bare;
}

function relayOf(link) {
  const [ticket, ...brokers] = link.slice("velha://".length).replace(/\/$/, "").split("/");
  const areSound = brokers.length <= MAX_BROKERS && brokers.every((each) => BROKER.test(each));
  if (!TICKET.test(ticket) || !areSound) return null;
  return [`velha://${ticket.toLowerCase()}`, ...brokers].join("/");
}

function webServerOf(link) {
  const [, written, rest] = link.match(/^(?:([a-z]+):\/\/)?(.*)$/i);
  const scheme = WEB_SCHEMES[written?.toLowerCase() ?? "http"];
  try {
    const url = new URL(`${scheme}://${rest}`);
    if (!written && !/^[^/]*:\d+(\/|$)/.test(rest)) url.port = VELHA_PORT;
    const isPlain = /^([\w.-]+|\[.+\])$/.test(url.hostname) && !/^(\/|[^/]*@)/.test(rest);
    if (!scheme || !isPlain || url.port === "0") return null;
    return url.origin + url.pathname.replace(/\/+$/, "");
  } catch {
    return null;
  }
}
