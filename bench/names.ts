// Measures name masking on a seeded sample of synthetic sentences.
// usage: tsx bench/names.ts DATA_FOLDER [NER_MODEL]
import { join } from "node:path";
import { names } from "../src/checks/names.js";
import type { Span } from "../src/core/edits.js";
import { Screen } from "../src/core/screen.js";
import { seededRandom, shuffled } from "../src/detect/classifier/random.js";
import { readJsonLines } from "../training/data.js";

const [folder, model] = process.argv.slice(2);
if (!folder) throw new Error("Give the data folder.");

type Labelled = { text: string; spans: (Span & { type: string })[] };
const rows = shuffled(readJsonLines<Labelled>(join(folder, "pii/presidio_synth_v2.jsonl")), seededRandom(1)).slice(
  0,
  500,
);
const screen = new Screen([names({ model })]);
const counts = { PERSON: { labelled: 0, masked: 0 }, LOCATION: { labelled: 0, masked: 0 } };
const masks = { made: 0, "on nothing labelled": 0 };

for (const { text, spans } of rows) {
  const found = (await screen.run(text, { stage: "input" })).verdict.findings as Span[];
  const isMasked = (at: number): boolean => found.some(({ start, end }) => start <= at && at < end);
  for (const { type, start, end } of spans) {
    if (type !== "PERSON" && type !== "LOCATION") continue;
    counts[type].labelled++;
    const letters = [...text.slice(start, end).matchAll(/\p{L}/gu)];
    if (letters.every(({ index }) => isMasked(start + index))) counts[type].masked++;
  }
  masks.made += found.length;
  masks["on nothing labelled"] += found.filter(
    (mask) => !spans.some(({ start, end }) => start < mask.end && mask.start < end),
  ).length;
}
console.table(counts);
console.table(masks);
