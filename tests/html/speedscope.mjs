// Reads a profile with speedscope's own importer, and prints the seconds of each thread's stacks.
// Usage: speedscope.mjs FILE
import { readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { createContext, runInContext } from "node:vm";
import { requirePackage } from "./packages.mjs";

const release = join(dirname(requirePackage.resolve("speedscope/package.json")), "dist/release");
const context = createContext({ console: { log() {} }, TextDecoder });

function load(prefix) {
  const name = readdirSync(release).find((file) => file.startsWith(prefix) && file.endsWith(".js"));
  runInContext(readFileSync(join(release, name), "utf8"), context);
}

// The page's bundle holds the model. It defines that, and then fails to start with no browser.
try {
  load("speedscope.");
} catch (error) {
  if (!context.parcelRequire) throw error;
}
load("import.");
const { modules } = context.parcelRequire;
const importer = Object.keys(modules)
  .find((id) => String(modules[id][0]).includes("exports.importProfileGroupFromText"));
const group = await context.parcelRequire(importer)
  .importProfileGroupFromText("out", readFileSync(process.argv[2], "utf8"));

for (const profile of group.profiles) {
  const print = (node, path) => {
    if (node.getSelfWeight() > 0) console.log(`${profile.getName()}\t${path.join(";")}\t${node.getSelfWeight()}`);
    for (const child of node.children) print(child, [...path, child.frame.name]);
  };
  print(profile.getGroupedCalltreeRoot(), []);
}
