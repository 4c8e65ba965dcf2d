// Compares `pii()` with Presidio's analyzer, for speed and, given the data folder, for accuracy.
// Usage: npm run bench -- --only presidio --presidio PYTHON [--data FOLDER]
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { Span } from "../src/core/edits.js";
import { percent } from "../src/redteam/eval/rate.js";
import { readJsonLines } from "../training/data.js";
import { startChild } from "./support/child.js";
import { cpuMs, takeTurns } from "./support/measure.js";
import { COMMON_FLAGS, entryOf, type Library } from "./support/paths.js";
import { figure, printTable, ratio } from "./support/table.js";
import { prose, SIZES } from "./support/texts.js";

interface Analysis {
  cpuMs: number;
  found: Span[][];
}

interface Side {
  name: string;
  analyse(texts: string[]): Promise<Analysis>;
}

interface Row {
  text: string;
  spans: (Span & { type: string })[];
}

/** The kinds that both look for, by the data's names and Presidio's. Presidio is asked for no others. */
const KINDS = {
  EMAIL: "EMAIL_ADDRESS",
  PHONE: "PHONE_NUMBER",
  CARD: "CREDIT_CARD",
  IBAN: "IBAN_CODE",
  SSN: "US_SSN",
  IP: "IP_ADDRESS",
};
const ROUNDS = 3;
const CHARACTERS_PER_ROUND = 20_000;
const ORDINARY_STEP = 10;

const { values: flags } = parseArgs({ options: { ...COMMON_FLAGS, python: { type: "string", default: "python3" } } });
const { createGuard, pii }: Library = await import(entryOf(flags.dist));
const guard = createGuard({ input: [pii()] });
const python = await startChild(flags.python, ["-W", "ignore", join(import.meta.dirname, "presidio.py")]);

const banister: Side = {
  name: "Banister",
  async analyse(texts) {
    const found: Span[][] = [];
    const spent = await cpuMs(async () => {
      for (const text of texts) found.push((await guard.check("input", text)).findings as Span[]);
    });
    return { cpuMs: spent, found };
  },
};

function presidio(engine: string): Side {
  return {
    name: `Presidio, ${engine}`,
    async analyse(texts) {
      python.send(JSON.stringify({ engine, texts, entities: Object.values(KINDS) }));
      return JSON.parse(await python.nextLine());
    },
  };
}

async function compareSpeed(sides: Side[]): Promise<void> {
  const texts = prose(flags.data);
  // V8 needs more text to warm up than Presidio has time to read.
  await banister.analyse(texts(150, 20_000));
  const rows = sides.map(({ name }): Record<string, string> => ({ "CPU ms for one text (times Banister's)": name }));
  const timers = sides.map((side) => async (batch: string[]) => (await side.analyse(batch)).cpuMs / batch.length);
  for (const [label, size] of Object.entries(SIZES)) {
    const times = await takeTurns(ROUNDS, () => texts(size, Math.ceil(CHARACTERS_PER_ROUND / size)), timers);
    for (const [index, row] of rows.entries()) {
      const [our = 0, time = 0] = [times[0], times[index]];
      row[label] = index === 0 ? figure(time) : `${figure(time)} (${ratio(our, time)})`;
    }
  }
  printTable(rows);
}

function readFolder(folder: string): Row[] {
  const files = readdirSync(folder).filter((name) => name.endsWith(".jsonl"));
  return files.sort().flatMap((name) => readJsonLines<Row>(join(folder, name)));
}

function share(outcomes: boolean[]): string {
  const count = outcomes.filter(Boolean).length;
  return `${count} of ${outcomes.length} (${percent(count / outcomes.length)})`;
}

async function compareAccuracy(sides: Side[], data: string): Promise<void> {
  const labelled = readFolder(join(data, "pii"))
    .map(({ text, spans }) => ({ text, spans: spans.filter(({ type }) => type in KINDS) }))
    .filter(({ spans }) => spans.length > 0);
  const ordinary = readFolder(join(data, "ordinary")).filter((_, index) => index % ORDINARY_STEP === 0);
  const rows: Record<string, string>[] = [];
  for (const side of sides) {
    const { found } = await side.analyse([...labelled, ...ordinary].map(({ text }) => text));
    const values = (isHit: (mask: Span, value: Span) => boolean): boolean[] =>
      labelled.flatMap(({ spans }, row) => spans.map((value) => (found[row] ?? []).some((mask) => isHit(mask, value))));
    rows.push({
      Side: side.name,
      "Values masked from end to end": share(values((mask, { start, end }) => mask.start <= start && mask.end >= end)),
      "At least in part": share(values((mask, { start, end }) => mask.start < end && mask.end > start)),
      "Ordinary prompts changed": share(found.slice(labelled.length).map((spans) => spans.length > 0)),
    });
  }
  printTable(rows);
}

try {
  const { version, engines } = JSON.parse(await python.nextLine());
  console.log(`presidio-analyzer ${version}, run with: ${engines.join("; ")}`);
  const sides = [banister, ...engines.map(presidio)];
  await compareSpeed(sides);
  // For these kinds a language model changes only the scores, and by default Presidio keeps every score.
  if (flags.data) await compareAccuracy(sides.slice(0, 2), flags.data);
  else console.log("Accuracy is left out: it needs --data.");
} finally {
  await python.stop();
}
