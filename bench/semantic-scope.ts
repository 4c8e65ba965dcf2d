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

const table: Record<string, Record<string, number>> = {};
for (const domain of new Set(rows.map((row) => row.domain).sort())) {
  const examples = rows.filter((row) => row.domain === domain && row.split === "train").slice(0, 50);
  const screen = new Screen([semanticScope({ examples: examples.map(({ text }) => text) })]);
  const flagged = async (some: Row[]): Promise<number> => {
    const actions: string[] = [];
    for (const { text } of some) actions.push((await screen.run(text, { stage: "input" })).verdict.action);
    if (actions.includes("block")) throw new Error("The check failed.");
    return (100 * actions.filter((action) => action === "review").length) / some.length;
  };
  const others = tests.filter((row) => row.domain !== domain).slice(0, 500);
  table[domain] = {
    "own flagged %": await flagged(tests.filter((row) => row.domain === domain).slice(0, 300)),
    "others flagged %": await flagged(others),
    "others but chatter %": await flagged(others.filter((row) => !CHATTER.includes(row.domain))),
  };
}
const results = Object.values(table);
const columns = Object.keys(results[0] ?? {});
table.mean = Object.fromEntries(columns.map((key) => [key, sum(results.map((row) => row[key] ?? 0)) / results.length]));
for (const row of Object.values(table)) for (const key of columns) row[key] = Number(row[key]?.toFixed(1));
console.table(table);
