// Writes processed reports whose numbers are made up, so that what the page must show is known.
// Usage: reports.mjs KIND [SIZE]
import { Buffer } from "node:buffer";
import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

export const MARKUP = "</script><img src=x onerror=alert(1)><!--<script>&amp;\"'é";

const escaped = (text) => text.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);

function report(root, body, { run = "one", rank, annotation, command = "app" } = {}) {
  return `<${root} xmlns:k="urn:pskit" version="0.1" k:format="1">
<executioninfo k:run="${run}" ${rank === undefined ? "" : `k:rank="${rank}" k:ranks="4"`} k:complete="yes">
<hostname>node</hostname><pid>${100 + (rank ?? 0)}</pid><command>${escaped(command)}</command>
<wallclock units="seconds">2</wallclock></executioninfo>
${body}${annotation ? `<annotation>${escaped(annotation)}</annotation>` : ""}</${root}>\n`;
}

// Each stack is [samples, "outer;inner", file, line, times].
function profile(stacks,
  { period = 1000, lost = 0, module = "/opt/app", separator = ";", timeline = "", ...execution } = {}) {
  const frames = new Map();
  const frameOf = (name, file, line) => {
    const frame = `<k:frame module="${escaped(module)}" file="${escaped(file)}" lineno="${line}">` +
      `${escaped(name)}</k:frame>`;
    if (!frames.has(frame)) frames.set(frame, frames.size);
    return frames.get(frame);
  };
  const lines = [];
  const paths = [];
  for (const [samples, path, file = "app.c", line = 1, times] of stacks) {
    const callers = path.split(separator);
    const name = callers.pop();
    lines.push(`<file name="${escaped(file)}"><function name="${escaped(name)}">` +
      `<line lineno="${line}">${samples}</line></function></file>`);
    const indexes = [...callers.map((caller) => frameOf(caller, "app.c", 1)), frameOf(name, file, line)];
    paths.push(`<k:stack n="${samples}"${times ? ` times="${times}"` : ""}>${indexes.join(" ")}</k:stack>`);
  }
  return report("hwpcprofilereport", `<hwpcprofile mapper="binutils" k:engine="kernel" k:callgraph="dwarf"
k:lost="${lost}" ${timeline}>
<hwpcevent class="PAPI" type="native" name="task-clock" derived="no" k:unit="ns" domain="user"/>
<period>${period}</period><totalsamples>${stacks.reduce((sum, [samples]) => sum + samples, 0)}</totalsamples>
<module name="${escaped(module)}">${lines.join("\n")}</module>
${[...frames.keys(), ...paths].join("\n")}</hwpcprofile>`, execution);
}

function counts(engine, rest, regions = "") {
  return report("hwpcreport", `<hwpceventdata class="PAPI" domain="user" multiplexed="no" k:engine="${engine}">
<hwpcevent type="preset" name="PAPI_TOT_INS" derived="no">9007199254740993</hwpcevent>${rest}</hwpceventdata>
${regions}`);
}

const kinds = {
  // Of 800 samples, 25 are 3.125%, which C and JavaScript round differently.
  known: () => writeFileSync("known.xml", profile([
    [400, "main;solve;multiply", "matrix.c", 12], [100, "main;solve;multiply", "matrix.c", 13],
    [175, "main;solve;solve;add", "matrix.c", 30], [75, "main;read;parse", "input.c", 7],
    [25, "main;read", "input.c", 40], [25, "main;??", "??", 0],
  ], { lost: 7 })),

  // One busy CPU for 400, 600 and 1,000 ms, in slices of 10 ms.
  phases() {
    const phase = (name, from, to) => [10 * (to - from), `main;${name}`, "app.c", to,
      Array.from({ length: to - from }, (_, index) => `${from + index + 1}:10`).join(" ")];
    writeFileSync("phases.xml", profile(
      [phase("read_input", 0, 40), phase("solve", 40, 100), phase("write_output", 100, 200)],
      { period: 1e6, timeline: 'k:from="0" k:to="2000000000" k:slice="10000000"' }));
  },

  extremes() {
    const trunk = Array.from({ length: 20 }, (_, depth) => `level${depth}`).join(";");
    writeFileSync("deep.xml", profile([[300, `${trunk};left`], [100, `${trunk};right`]]));
    writeFileSync("empty.xml", profile([]));
  },

  markup() {
    mkdirSync("<b>/<", { recursive: true });
    const source = resolve("<b>/</script>.c");
    writeFileSync(source, Buffer.concat([Buffer.from(`${MARKUP}\n`), Buffer.from([0xff, 10])]));
    writeFileSync("markup.xml", profile([[500, `main|${MARKUP}`, source, 1], [100, "main|__proto__"]],
      { module: MARKUP, annotation: MARKUP, command: MARKUP, separator: "|" }));
  },

  counts() {
    const region = (name, depth, own, inside) => `<k:region name="${name}" depth="${depth}" calls="3"
ns="${own + inside}" exclusive-ns="${own}">
<k:amount event="PAPI_TOT_INS" exclusive="${3 * own}">${3 * own + inside}</k:amount>
<k:amount event="PAPI_TOT_CYC" exclusive="${own}">${own + inside}</k:amount></k:region>`;
    writeFileSync("counts.xml", counts("kernel", `<hwpcevent type="preset" name="PAPI_TOT_CYC" derived="no"
k:measured="0.5">6000000000000000</hwpcevent><k:unavailable event="PAPI_L2_TCM" reason="no such counter"/>
<k:substitution requested="cycles" used="PAPI_TOT_CYC" reason="it is the nearest"/>`,
    `<k:regions pid="100" thread="0">${region("outer", 0, 2e8, 6e8)}${region("inner", 1, 6e8, 0)}</k:regions>`));
    writeFileSync("simulated.xml", counts("simulated", ""));
  },

  // The baseline has fewer runs and twice the period, so its samples mislead unless they are scaled.
  runs() {
    for (const directory of ["ranks", "old", "new"]) mkdirSync(directory);
    for (const rank of [0, 1, 2, 3]) {
      writeFileSync(`ranks/${rank}.xml`,
        profile([[rank === 2 ? 900 : 300, "main;solve"], [100 + rank, "main;read"]], { rank }));
    }
    [-1, 0, 1].forEach((noise, run) => writeFileSync(`old/${run}.xml`, profile(
      [[200 + noise, "main;solve"], [100 + noise, "main;read"], [50 + noise, "main;write"], [40, "main;gone"]],
      { run: `old${run}`, period: 2000 })));
    [-2, -1, 1, 2].forEach((noise, run) => writeFileSync(`new/${run}.xml`, profile(
      [[800 + noise, "main;solve"], [100 + noise, "main;read"], [100 + noise, "main;write"]], { run: `new${run}` })));
  },

  // Five lines to a function, each with a stack of its own.
  large(lines) {
    const stacks = Array.from({ length: Number(lines) }, (_, index) => {
      const number = Math.floor(index / 5);
      const callers = [7, 23, 101, 211, 499, 997].map((prime) => `app::Stage${prime}::step${index % prime}(int)`);
      return [1 + Math.floor(lines / (index + 1)),
        ["main", ...callers, `app::Solver<double>::kernel${number}(std::vector<double> const&)`].join(";"),
        `/opt/app/source/component${number % 50}/file${number % 1000}.cpp`, 10 + index];
    });
    process.stdout.write(profile(stacks));
  },
};

if (process.argv[1].endsWith("reports.mjs")) kinds[process.argv[2]](process.argv[3]);
