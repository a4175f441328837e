import js from "@eslint/js";

export default [{ ignores: ["target/"] }, js.configs.recommended, { languageOptions: { globals: { WebAssembly: "readonly" } } }];
