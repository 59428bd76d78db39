// The browser's storage, as two objects: `saved` for every tab, and `tab` for this one.

import { ROOT } from "./address.js";

/** 128 random bits. An invite on a LAN is plain HTTP, where `randomUUID` does not exist. */
export function newToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Where storage is blocked or full, values go to `unsaved`, and last as long as the page. */
function storage(area, unsaved) {
  const key = (name) => `velha:${ROOT.pathname}:${name}`;
  return new Proxy({}, {
    get(_, name) {
      try {
        return unsaved.has(name) ? unsaved.get(name) : JSON.parse(window[area].getItem(key(name)));
      } catch {
        return null;
      }
    },
    set(_, name, value) {
      try {
        window[area].setItem(key(name), JSON.stringify(value));
        unsaved.delete(name);
      } catch {
        unsaved.set(name, value);
      }
      return true;
    },
  });
}

const notSaved = new Map();
export const saved = storage("localStorage", notSaved);
export const tab = storage("sessionStorage", new Map());
export const isSaving = () => notSaved.size === 0;

saved.secret ??= newToken();
