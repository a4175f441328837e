import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/"] },
  js.configs.recommended,
  { files: ["crates/fireteam-cli/page/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["tools/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
