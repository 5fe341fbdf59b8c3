import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  // STYLES is put in front of the modules by stage/shell/mount.py.
  { languageOptions: { globals: { ...globals.browser, STYLES: "readonly" } } },
];
