// Run from the top of the repository, by .ci/web.

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2022, globals: globals.browser },
    rules: {
      "eqeqeq": ["error", "always", { null: "ignore" }],
      "max-len": ["error", { code: 100, ignorePattern: '^  ".*": ".*",?$' }],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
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
