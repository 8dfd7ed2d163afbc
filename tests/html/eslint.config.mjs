import { requirePackage } from "./packages.mjs";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  requirePackage("@eslint/js").configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "max-len": ["error", 120],
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error", ...markupSinks.map((property) => ({ property, message: "Data must stay text; use el()." })),
      ],
    },
    languageOptions: {
      globals: { ...requirePackage("globals").browser, process: "readonly" },
    },
  },
  {
    // embed.awk joins the scripts into one module, by dropping their imports and exports.
    files: ["psprocess/html/scripts/*.js"],
    rules: {
      "no-restricted-syntax": ["error", "ExportDefaultDeclaration", "ExportSpecifier", "ImportExpression",
        "ImportNamespaceSpecifier", "ImportDefaultSpecifier"],
    },
  },
];
