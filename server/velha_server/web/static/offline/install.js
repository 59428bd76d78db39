// Installs worker.js, where the address is the link of a hosted game.

import { ROOT, typedPath } from "../address.js";
import { t } from "../text/language.js";

export function installWaitingPage() {
  if (document.body.dataset.games !== "one") return;
  // The worker cannot use the page's modules, so its address carries its sentences.
  const words = new URLSearchParams({
    language: document.documentElement.lang,
    heading: t("Waiting for the host…"),
    wait: t(
      "The game is not open just now. Keep this page open, and it goes on when the host is back.",
    ),
    ask: t("If the link has changed, ask them for the new one."),
  });
  /* eslint-disable support/script -- Without trusted types, `rules` stands in for the policy. */
  const rules = { createScriptURL: () => new URL(`static/offline/worker.js?${words}`, ROOT).href };
  const policy = window.trustedTypes?.createPolicy("worker", rules) ?? rules;
  // A browser that refuses, as some do in a private tab, shows the service's error instead.
  const scope = new URL(/^t\//i.test(typedPath()) ? "t/" : "r/", ROOT).href;
  navigator.serviceWorker
    ?.register(policy.createScriptURL(""), { scope })
    .catch(() => {});
}
