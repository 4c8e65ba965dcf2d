// Gives `semanticScope` 50 training messages of each CLINC150 domain in turn, and tests it on a seeded sample.
// usage: tsx bench/semantic-scope.ts DATA_FOLDER [SPLIT]
import { join } from "node:path";
import { semanticScope } from "../src/checks/semantic-scope.js";
import { Screen } from "../src/core/screen.js";
import { seededRandom, shuffled } from "../src/detect/classifier/random.js";
import { sum } from "../src/judges/answers.js";
import { readJsonLines } from "../training/data.js";

const [folder, split = "test"] = process.argv.slice(2);
if (!folder) throw new Error("Give the data folder.");

type Row = { text: string; domain: string; split: string };
const rows = shuffled(readJsonLines<Row>(join(folder, "scope/clinc150.jsonl")), seededRandom(1)).filter(
  ({ domain }) => domain !== "oos",
);
const tests = rows.filter((row) => row.split === split);
/** These two hold the greetings and the yes-or-no answers that are in scope by design. */
const CHATTER = ["small_talk", "meta"];

const DRAWS = 3;

async function flaggedOf(screen: Screen, some: Row[]): Promise<Row[]> {
  const flagged: Row[] = [];
  for (const row of some) {
    const { action, findings } = (await screen.run(row.text, { stage: "input" })).verdict;
    if (action === "block") throw new Error(findings[0]?.reason);
    if (action === "review") flagged.push(row);
  }
  return flagged;
}

async function measure(domain: string, draw: number): Promise<number[]> {
  const part = (some: Row[], size: number): Row[] => some.slice(draw * size, (draw + 1) * size);
  const examples = part(
    rows.filter((row) => row.domain === domain && row.split === "train"),
    50,
  );
  const own = part(
    tests.filter((row) => row.domain === domain),
    100,
  );
  const others = part(
    tests.filter((row) => row.domain !== domain),
    250,
  );
  const screen = new Screen([semanticScope({ examples: examples.map(({ text }) => text) })]);
  const flagged = new Set(await flaggedOf(screen, [...own, ...others]));
  return [own, others, others.filter((row) => !CHATTER.includes(row.domain))].map(
    (some) => (100 * some.filter((row) => flagged.has(row)).length) / some.length,
  );
}

function means(results: number[][]): Record<string, number> {
  const mean = (column: number): number =>
    Number((sum(results.map((row) => row[column] ?? 0)) / results.length).toFixed(1));
  return { "own flagged %": mean(0), "others flagged %": mean(1), "others but chatter %": mean(2) };
}

const table: Record<string, object> = {};
const all: number[][] = [];
for (const domain of new Set(rows.map((row) => row.domain).sort())) {
  for (let draw = 0; draw < DRAWS; draw++) all.push(await measure(domain, draw));
  table[domain] = means(all.slice(-DRAWS));
}
console.table({ ...table, mean: means(all) });
