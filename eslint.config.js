import js from "@eslint/js";
import globals from "globals";

export default [
  {ignores: ["build*/"]},
  js.configs.recommended,
  {
    files: ["viewer/**/*.js"],
    languageOptions: {globals: globals.browser},
    rules: {
      eqeqeq: "error",
      "max-len": ["error", {code: 100, ignoreStrings: true, ignoreTemplateLiterals: true}],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": ["error", {destructuring: "all"}],
      // A user's text must stay text.
      "no-eval": "error",
      "no-restricted-properties": [
        "error",
        {property: "innerHTML"},
        {property: "outerHTML"},
        {property: "insertAdjacentHTML"},
      ],
    },
  },
];
