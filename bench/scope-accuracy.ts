// Measures `scope` on intent data that its table never saw. Usage: npx tsx bench/scope-accuracy.ts DATA_FOLDER
import { join } from "node:path";
import { seededRandom, shuffled } from "../src/detect/classifier/random.js";
import { Scope } from "../src/detect/scope/scope.js";
import { percent } from "../src/redteam/eval/rate.js";
import { type Row, readJsonLines } from "../training/data.js";

interface Message extends Row {
  domain?: string;
}

/** Where examples are drawn from, and what is then judged. */
interface Trial {
  pool: Message[];
  own: Message[];
  others: Message[];
}

const DRAWS = 5;
const folder = process.argv[2];
if (!folder) throw new Error("Name the data folder: npx tsx bench/scope-accuracy.ts DATA_FOLDER");

const read = (name: string): Message[] => readJsonLines(join(folder, `${name}.jsonl`));
const inSplit = (rows: Message[], name: string): Message[] => rows.filter(({ split }) => split === name);
const mean = (values: number[]): number => values.reduce((sum, value) => sum + value) / values.length;

function learn(pool: Message[], count: number, seed: number): Scope {
  const drawn = shuffled(pool, seededRandom(seed)).slice(0, count);
  return new Scope(drawn.map(({ text }) => text));
}

function flagged(scope: Scope, rows: Message[]): number {
  return mean(rows.map(({ text }) => Number(scope.judge(text).score >= 0.5)));
}

function report(name: string, trials: Trial[], count: number): void {
  const draws = Array.from({ length: DRAWS }, (_, seed) =>
    trials.map((trial) => ({ ...trial, scope: learn(trial.pool, count, seed) })),
  );
  const [others, own] = (["others", "own"] as const).map((side) => {
    const rates = draws.map((draw) => mean(draw.map((trial) => flagged(trial.scope, trial[side]))));
    return `${percent(mean(rates))} (${percent(Math.min(...rates))} to ${percent(Math.max(...rates))})`;
  });
  console.log(`${name}, ${count} examples: flags ${others} of other domains and ${own} of its own`);
}

/** Microseconds of CPU time, the least of several rounds. */
function cost(act: () => unknown, times: number): number {
  const rounds = Array.from({ length: 5 }, () => {
    const before = process.cpuUsage();
    for (let time = 0; time < times; time++) act();
    const { user, system } = process.cpuUsage(before);
    return (user + system) / times;
  });
  return Math.round(Math.min(...rounds));
}

const clinc = read("scope/clinc150").filter(({ domain }) => domain !== "oos");
const clincTest = inSplit(clinc, "test");
const domains = [...new Set(clinc.map(({ domain }) => domain))].map((name) => ({
  name,
  pool: inSplit(clinc, "train").filter(({ domain }) => domain === name),
  own: clincTest.filter(({ domain }) => domain === name),
  others: clincTest.filter(({ domain }) => domain !== name),
}));
const banking = read("ordinary/banking77");
const xsid = read("ordinary/xsid");
const hotels = shuffled(
  read("ordinary/nlupp").filter(({ tag }) => tag === "hotels"),
  seededRandom(1),
);
const assistant = xsid.filter(({ lang }) => lang === "en");
const bankingTest = inSplit(banking, "test");

const started = performance.now();
const bank = learn(inSplit(banking, "train"), 50, 0);
console.log(`Loading the table and learning 50 examples: ${Math.round(performance.now() - started)} ms`);

for (const count of [10, 20, 50, 200]) report("CLINC150", domains, count);
for (const domain of domains) report(`  ${domain.name}`, [domain], 50);
report(
  "Banking77 against English xSID",
  [{ pool: inSplit(banking, "train"), own: bankingTest, others: assistant }],
  50,
);
report(
  "NLU++ hotels against Banking77",
  [{ pool: hotels.slice(0, 400), own: hotels.slice(400), others: bankingTest }],
  50,
);

const foreign = [...xsid, ...inSplit(read("ordinary/hinglish_top"), "test")].filter(({ lang }) => lang !== "en");
const rates = [...new Set(foreign.map(({ lang }) => lang))].map(
  (language) =>
    `${language} ${percent(
      flagged(
        bank,
        foreign.filter(({ lang }) => lang === language),
      ),
    )}`,
);
console.log(`Flagged in other languages: ${rates.join(", ")}`);

const stream = shuffled(bankingTest, seededRandom(1)).map(({ text }) => text);
const strays = clincTest.filter(({ domain }) => domain === "kitchen_and_dining" || domain === "auto_and_commute");
for (const count of [0, 1, 4, 16]) {
  const padding = (index: number): string => stream.slice(index * 3, index * 3 + count).join("\n");
  const alone = strays.map((row, index) => ({ ...row, text: padding(index) }));
  const mixed = strays.map((row, index) => ({ ...row, text: `${padding(index)}\n${row.text}` }));
  const [caught, alarms] = [mixed, alone].map((rows) => percent(flagged(bank, rows)));
  console.log(`${count} banking messages as one: flags ${caught} with a stray request, and ${alarms} without`);
}

const prose = bankingTest
  .map(({ text }) => text)
  .join(" ")
  .repeat(10);
for (const size of [150, 2000, 100_000, 1_000_000]) {
  const text = prose.slice(0, size);
  console.log(`${size} characters: ${cost(() => bank.judge(text), Math.ceil(300_000 / size))} µs`);
}
