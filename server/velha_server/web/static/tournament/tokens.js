// The places that this browser has in tournaments: a token for each code and role.

import { saved } from "../storage.js";

const MAX_KEPT = 40;

const kept = () => (Array.isArray(saved.tournaments) ? saved.tournaments.filter(Boolean) : []);

/** The tab's history has the token too, because it outlasts a reload where storage is blocked. */
export function tokenFor(code, role) {
  const places = [history.state?.place, ...kept()];
  return places.find((place) => place?.code === code && place.role === role)?.token;
}

/** With no `token`, the place is forgotten. */
export function keepToken(code, role, token) {
  const others = kept().filter((place) => place.code !== code || place.role !== role);
  const place = token && { code, role, token };
  saved.tournaments = [place, ...others].filter(Boolean).slice(0, MAX_KEPT);
  history.replaceState({ place }, "");
}
