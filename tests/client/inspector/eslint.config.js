// Paths are from the top of the repository, where `npm run lint` runs ESLint.

import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig([
  { ignores: ["build", "client/typescript/dist", "client/typescript/src/protocol/wire.ts"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["client/inspector/**"], languageOptions: { globals: globals.browser } },
  { files: ["client/typescript/**/*.js"], languageOptions: { globals: globals.node } },
  {
    files: ["client/**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  // These have their types only where the package is installed.
  { files: ["tests/**/*.ts"], extends: [typescript.configs.recommended] },
  // Tests hand functions to the page, so they use both.
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
]);
