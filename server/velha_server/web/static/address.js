// The page's addresses. Moving between them loads nothing, so it works with the server away.

export const ROOT = new URL(document.querySelector("a.brand").href);

export function roomUrl(room, { isWatching = false, returnToken = null } = {}) {
  const ending = isWatching ? "?watch" : returnToken ? `#${returnToken}` : "";
  return new URL(`r/${encodeURIComponent(room)}${ending}`, ROOT).href;
}

export function tournamentUrl(code, { isProjector = false } = {}) {
  return new URL(`t/${encodeURIComponent(code)}${isProjector ? "?watch" : ""}`, ROOT).href;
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
