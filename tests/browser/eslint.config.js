import css from "@eslint/css";
import js from "@eslint/js";
import globals from "globals";

export default [
  { files: ["**/*.js"], ...js.configs.recommended, languageOptions: { globals: globals.browser } },
  { files: ["tests/**/*.js"], languageOptions: { globals: globals.node } },
  {
    files: ["**/*.css"],
    language: "css/css",
    plugins: { css },
    // Safari has `user-select` only with the prefix that stands beside it.
    rules: { ...css.configs.recommended.rules, "css/use-baseline": ["error", { allowProperties: ["user-select"] }] },
  },
];
