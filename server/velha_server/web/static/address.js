// The page's addresses. Moving between them loads nothing, so it works with the server away.

export const ROOT = new URL(document.querySelector("a.brand").href);

export function roomUrl(room, { isWatching = false, returnToken = null } = {}) {
  const ending = isWatching ? "?watch" : returnToken ? `#${returnToken}` : "";
  return new URL(`r/${encodeURIComponent(room)}${ending}`, ROOT).href;
}

export function tournamentUrl(code, { isProjector = false } = {}) {
  return new URL(`t/${encodeURIComponent(code)}${isProjector ? "?watch" : ""}`, ROOT).href;
}

/** The fields that name a game, without those that go without saying. */
export function gameFields({ variant, size, line, diagonals }) {
  if (variant === "ultimate") return { variant };
  return { size, line, diagonals: diagonals === "main" ? diagonals : undefined };
}

/** A review's `source` is a stored game's `room` and `game`, or a game's fields and its `moves`. */
export function reviewUrl({ room, game, ...pasted }, { number, depth } = {}) {
  const place = { move: number, step: depth || undefined };
  const fields = Object.entries({ review: game, ...pasted, ...place });
  const query = new URLSearchParams(fields.filter(([, value]) => value !== undefined));
  return `${room ? roomUrl(room) : ROOT}?${query}`;
}

/** Has no `source` if the address is not a review's, and a null `number` if it names no move. */
export function reviewInAddress() {
  const query = Object.fromEntries(new URL(location).searchParams);
  const { review, moves, move, step, ...rules } = query;
  const room = typedPath().match(/^r\/(\w+)\/?$/i)?.[1].toUpperCase();
  const number = (text) => (/^\d+$/.test(text) ? Number(text) : undefined);
  const game = gameFields({ ...rules, size: number(rules.size), line: number(rules.line) });
  const stored = room && review && { room, game: number(review) ?? 0 };
  const source = stored || (isAtHome() && moves && { ...game, moves });
  return { source, start: { number: number(move) ?? null, depth: number(step) ?? 0 } };
}

export const isAtHome = () => location.pathname === ROOT.pathname;

/** What follows the server's own address, as it was typed. */
export function typedPath() {
  const path = location.pathname.slice(ROOT.pathname.length);
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** Opens the screen for `url`. `state` is kept with it in the tab's history. */
export function go(url, { replace = false, state = null } = {}) {
  history[replace || String(url) === location.href ? "replaceState" : "pushState"](state, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}
