// Installs worker.js, where the address is the link of a hosted game.

import { ROOT } from "../address.js";

export function installWaitingPage() {
  if (document.body.dataset.games !== "one") return;
  /* eslint-disable support/script -- Without trusted types, `rules` stands in for the policy. */
  const rules = { createScriptURL: () => new URL("static/offline/worker.js", ROOT).href };
  const policy = window.trustedTypes?.createPolicy("worker", rules) ?? rules;
  // A browser that refuses, as some do in a private tab, shows the service's error instead.
  navigator.serviceWorker
    ?.register(policy.createScriptURL(""), { scope: new URL("r/", ROOT).href })
    .catch(() => {});
}
