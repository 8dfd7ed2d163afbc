import { createRequire } from "node:module";
import { resolve } from "node:path";

// tests/html/install puts the packages under the build directory, which WEB_DIR names.
export const requirePackage = createRequire(resolve(process.env.WEB_DIR, "package.json"));
