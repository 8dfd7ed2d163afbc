// The data that html_view.cpp puts in the page: that of `--format json`, with the profile packed.
// A packed table is a flat list of numbers, a fixed count of them for each row; names in it are
// indexes into `strings`.

interface PageData {
  generator: string;
  parts: Part[];
  summary: Sentence[];
  labels: number[]; // a function, its label, its own name
  clocks: Record<string, number>; // the nanoseconds in a unit of each event that is a time
  comparison: Comparison | null;
  splits: PackedTable[]; // by the keys of --by
  joined: Join[];
  data: DataTables[];
  sharing: SharedLine[] | null;
  not_joined: string[];
  baseline_notes: string[];
  budget: { broken: boolean; outcome: string; text: string }[];
  includes_source: boolean;
  least_percent: number;
  first_view: string;
  strings: string[];
}

interface Sentence { kind: string; text: string; place: CodePlace | null }

interface Part {
  execution: {
    commands: string[];
    command_line: string;
    hosts: string[];
    date: string;
    reports: number;
    runs: number;
    wall_seconds: number | null;
    user_seconds: number | null;
    system_seconds: number | null;
    exit_status: number | null;
    signal: number | null;
    incomplete: string | null;
    annotation: string;
    from?: number; // these two: where it is a part of the run
    to?: number;
  };
  is_companion?: boolean;
  mostly_waited?: string;
  machine: [string, string][];
  method: {
    engine: string;
    simulated: boolean;
    domain: string;
    config: string;
    substitutions: { requested: string; used: string; reason: string }[];
    unavailable: { event: string; reason: string }[];
  };
  notes: string[];
  advice: string[];
  counts: Counts | null;
  profile: Profile | null;
  regions: Region[];
  calls: CalledFunction[];
  spread: Spread | null;
}

interface EventInfo { name: string; description: string; definition: string; unit: string }
interface EventCount extends EventInfo { value: string; measured_fraction: number; engine: string }
interface Counts { events: EventCount[]; metrics: Metric[] }

interface Metric {
  name: string;
  description: string;
  formula: string;
  value: number | null;
  exclusive?: number | null; // in a region
  estimate: boolean;
  why_unavailable: string;
  meaning: string; // empty where a config gives none
}

interface Region {
  path: string[];
  calls: number;
  threads: number;
  ns: number | null;
  exclusive_ns: number | null;
  events: { name: string; inclusive: string; exclusive: string; measured_fraction: number }[];
  metrics: Metric[];
}

interface CalledFunction {
  function: string;
  module: string;
  calls: number;
  callers: { function: string; module: string; calls: number }[];
}

type Level = "modules" | "files" | "functions" | "lines";

// Each level: samples, module, file, function, line.
interface Profile extends Record<Level, number[]> {
  event: EventInfo;
  cost: string; // the event, in plain words
  period: string;
  precise: number | null;
  unwinder: string;
  samples: number;
  lost: number;
  throttled: number;
  call_graph: number[][]; // function, module, inclusive; then a row and a cost for each caller
  regions: RegionSamples[];
  timeline?: Timeline;
  threads?: ThreadTimes[];
  waits?: (ThreadGroup & WaitSite)[];
  flame: CallTree | null;
  differential: Differential | { why_none: string } | null;
  listings: Listing[];
}

interface RegionSamples {
  path: string;
  self: number;
  inclusive: number;
  functions: number[];
  process_inclusive?: number;
  process_functions?: number[];
}

interface Timeline {
  from: number; // these three are in seconds
  to: number;
  slice: number;
  slices: number;
  is_scaled: boolean;
  has_states: boolean;
  phases: Phase[];
  strips: Strip[];
  lines: number[]; // a row of the profile's lines, a slice, samples
  regions: number[]; // path, slice, samples
}

interface Phase { from: number; to: number; cpus_busy: number | null; samples: number; functions: (Place & { samples: number })[] }

type StripLevel = "thread" | "process" | "rank";
// Cells: slice, samples that ran, were runnable and were blocked, the main function, its samples.
interface Strip extends Record<StripLevel, string> { cells: number[] }

interface ThreadGroup { thread: string | null; threads: number; idle: boolean }
interface WaitSite extends CodePlace { seconds: number; cause: string; target: string }
interface ThreadTimes extends ThreadGroup {
  wall: number;
  running: number;
  runnable: number;
  blocked: number;
  mostly_blocked: WaitSite | null;
}

interface CallTree {
  frames: number[]; // depth, function, module, samples, self, samples in the baseline
  frames_left_out: number;
  least: number;
  times?: number[]; // frame, slice, samples in its own code
  times_left_out?: number[]; // the same, in its callees that are left out
}

interface Differential extends CallTree {
  has_callers: boolean;
  scale_before: number; // from samples to the cost of a mean run
  scale_after: number;
}

interface Listing {
  function: number;
  module: number;
  files: { name: number; warning: number; text: number[] }[]; // text: line, source
  instructions: number[]; // index, address, text, file, line, source, samples
  instruction_count: number;
  why_no_instructions: number;
}

interface TableColumn { name: string; kind: string; unit: string; origin: string; mean_of_runs: number | null }

interface PackedTable {
  by: string[];
  columns: TableColumn[];
  notes: string[];
  parts: number[]; // whose events the columns are
  keys: string[];
  totals: (number | null)[];
  rows: number[]; // the text of each of `keys`, the line, and a value or null for each column
}

interface Join { functions: PackedTable; lines: PackedTable; module_names: Record<string, string> }

interface CodePlace extends Place { file: string; line: number }

interface DataObject {
  data: string;
  kind: string;
  bytes: number | null;
  size: string;
  source: string;
  touched_most_by: CodePlace;
}

interface DataTables { objects: PackedTable; lines: PackedTable; facts: DataObject[] } // a fact for each object

interface SharedLine {
  data: string;
  threads: number;
  kind: string;
  pid: number;
  percent: number;
  writes: (CodePlace & { thread: number; offset: number; bytes: number; data: string; samples: number })[];
}

interface Quantity { scope: string; place: string; kind: string; name: string }

interface SpreadRow extends Quantity {
  members: number;
  min: number;
  mean: number;
  max: number;
  highest: string;
  imbalance: number;
  values: (number | null)[];
}

interface Spread { by: string; members: string[]; rows: SpreadRow[] }

interface Change extends Quantity {
  before?: number; // a geometric mean has neither
  after?: number;
  change: number | null;
  interval: [number, number] | null;
  verdict: string;
  reading?: string;
}

interface Comparison {
  notes: string[];
  programs: { program: string; runs_before: number; runs_after: number; changes: Change[] }[];
  geometric_means: Change[];
}

// What the scripts make of it.

interface Place { function: string; module: string }
interface Row extends Place { samples: number; cumulative: number; file: string; line: number }

interface TableRow extends Place { file: string; line: number; labels: Record<string, string>; values: (number | null)[] }
interface Margin { columns: TableColumn[]; rows: TableRow[]; listings: Listing[] }

interface Frame extends Place {
  index: number;
  depth: number;
  samples: number;
  self: number;
  before: number;
  parent: Frame | null;
  children: Frame[];
}

interface Selected { first: number; last: number } // slices, from 1

type LineData = (file: string, line: number) => Child[];
type Child = Node | string | null | false;

interface Column<T> {
  title: string;
  cell: (row: T) => Child | Child[];
  key?: (row: T) => number | string; // to sort by
  kind?: string; // classes: number, name, chart, and minor for what a phone leaves out
}
