// Run from the top of the repository, by .ci/web.

import css from "@eslint/css";
import js from "@eslint/js";
import globals from "globals";
import support from "./browser-support.js";

// The oldest browsers that the page serves, as docs/web.md names them.
const oldest = {
  safari: "15.4",
  safari_ios: "15.4",
  chrome: "108",
  chrome_android: "108",
  edge: "108",
  samsunginternet_android: "21.0",
  firefox: "121",
  firefox_android: "121",
};
// Fields and methods of our own, which share a name with something that browsers gained later.
const OWN_NAMES = [".draw", ".removed", ".token", ".variant"];
// Styles that a browser may skip at no cost.
const OPTIONAL_STYLES = [
  "-webkit-tap-highlight-color",
  "align-content: start", // It came late only to flex boxes, and ours are grids.
  "cursor: default",
  "cursor: pointer",
  "font-family: ui-monospace",
  "forced-color-adjust",
  "forced-color-adjust: none",
  "forced-colors",
];

export default [
  { ignores: ["**/pt-BR.js"] }, // Compiled from the catalogue.
  {
    files: ["**/*.css"],
    language: "css/css",
    plugins: { css, support },
    rules: { "support/style": ["error", { oldest, allowed: OPTIONAL_STYLES }] },
  },
  {
    files: ["**/*.js"],
    plugins: { support },
    languageOptions: { ecmaVersion: 2022, globals: globals.browser },
    rules: {
      ...js.configs.recommended.rules,
      "support/script": ["error", { oldest, allowed: OWN_NAMES }],
      "eqeqeq": ["error", "always", { null: "ignore" }],
      "max-len": ["error", { code: 100 }],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
      // The server's minify.py relies on these two.
      "semi": "error",
      "space-infix-ops": "error",
      // A missing import or variable of one of these names would find the browser's instead.
      "no-restricted-globals": ["error", "close", "event", "name", "open", "status", "stop", "top"],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => (
          { property, message: "Users' text must stay text." }
        )),
      ],
    },
  },
];
