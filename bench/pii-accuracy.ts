// Usage: npx tsx bench/pii-accuracy.ts DATA
// DATA/pii/*.jsonl has rows { text, spans: [{ start, end, type }] }; DATA/ordinary/*.jsonl has rows { text }.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readJsonLines } from "../src/core/data-file.js";
import type { Span } from "../src/core/edits.js";
import { findPii } from "../src/detect/pii/scan.js";
import { percent } from "../src/redteam/eval/rate.js";

interface Row {
  file: string;
  text: string;
  spans: (Span & { type: string })[];
}

const TYPES = ["EMAIL", "PHONE", "CARD", "IBAN", "SSN", "IP"];
const TIMED_LENGTHS = [150, 2000, 100_000];
const TIMED_CHARACTERS = 500_000;
const ROUNDS = 30;

async function readFolder(folder: string): Promise<Row[]> {
  const rows: Row[] = [];
  for (const file of readdirSync(folder).filter((name) => name.endsWith(".jsonl"))) {
    for await (const { fields } of readJsonLines(join(folder, file))) rows.push({ ...fields, file } as Row);
  }
  return rows;
}

function printShare(name: string, outcomes: readonly boolean[]): void {
  const count = outcomes.filter(Boolean).length;
  console.log(`  ${name.padEnd(28)} ${percent(count / outcomes.length).padStart(7)}  ${count} of ${outcomes.length}`);
}

/** The fastest round, which is the one that other programs disturbed least. */
function microsecondsEach(texts: readonly string[]): number {
  const rounds = Array.from({ length: ROUNDS }, () => {
    const started = performance.now();
    for (const text of texts) findPii(text);
    return performance.now() - started;
  });
  return (Math.min(...rounds) * 1000) / texts.length;
}

const data = process.argv[2];
if (!data) throw new Error("Name the data folder: npx tsx bench/pii-accuracy.ts DATA");

console.log("Values masked from end to end");
const values = (await readFolder(join(data, "pii"))).flatMap(({ text, spans }) => {
  const found = findPii(text);
  return spans.map(({ type, start, end }) => ({
    type,
    masked: found.some((span) => span.start <= start && span.end >= end),
  }));
});
for (const type of TYPES) {
  printShare(
    type,
    values.filter((value) => value.type === type).map(({ masked }) => masked),
  );
}

console.log("Ordinary prompts changed");
const ordinary = (await readFolder(join(data, "ordinary"))).map((row) => ({
  ...row,
  changed: findPii(row.text).length > 0,
}));
for (const file of new Set(ordinary.map((row) => row.file))) {
  printShare(
    file,
    ordinary.filter((row) => row.file === file).map(({ changed }) => changed),
  );
}
printShare(
  "all",
  ordinary.map(({ changed }) => changed),
);

console.log("Time on ordinary prompts, joined and cut to length");
const prose = ordinary.map(({ text }) => text).join(" ");
for (const length of TIMED_LENGTHS) {
  const count = Math.floor(TIMED_CHARACTERS / length);
  const step = Math.floor((prose.length - length) / count);
  // Through bytes, so that each is a string of its own, as a request's is.
  const texts = Array.from({ length: count }, (_, index) =>
    Buffer.from(prose.slice(index * step, index * step + length)).toString(),
  );
  console.log(`  ${length} characters: ${microsecondsEach(texts).toFixed(1)} µs`);
}
