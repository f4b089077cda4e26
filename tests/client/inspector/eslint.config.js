// Paths are from the top of the repository, where `npm run lint` runs ESLint.

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["client/inspector/**"], languageOptions: { globals: globals.browser } },
  // Tests hand functions to the page, so they use both.
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
