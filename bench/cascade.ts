// Compares a cascade with each of its tiers alone, on data that neither was trained on.
// usage: tsx bench/cascade.ts DATA_FOLDER [TOXIC_BERT_MODEL]
import type { Judge } from "../src/core/judge.js";
import { seededRandom, shuffled } from "../src/detect/classifier/random.js";
import { probabilityOf } from "../src/judges/answers.js";
import { hazardQuestions } from "../src/judges/hazards.js";
import { type Cascade, cascade, embeddedJudge, toxicBertJudge } from "../src/judges/index.js";
import { type Row, readSource } from "../training/data.js";

const [folder, model] = process.argv.slice(2);
if (!folder) throw new Error("Give the data folder.");

const sample = (rows: Row[]): Row[] => shuffled(rows, seededRandom(1)).slice(0, 500);
const sets = {
  surge_toxicity: readSource(folder, "moderation/surge_toxicity"),
  "xsid, English": sample(readSource(folder, "ordinary/xsid").filter(({ lang }) => lang === "en")),
};

const first = embeddedJudge();
const second = toxicBertJudge({ model, cache: 0 });
const questions = hazardQuestions(first, second.hazards ?? []);

async function isFlagged(judge: Judge, text: string): Promise<boolean> {
  const answers = await judge.ask({ text, role: "user" }, questions);
  return Object.values(answers).some((answer) => probabilityOf(answer) >= 0.5);
}

function percent(count: number, total: number): string {
  return total === 0 ? "-" : `${((100 * count) / total).toFixed(1)}%`;
}

async function measure(judge: Judge, rows: Row[]): Promise<{ flagged: number; cpuMs: number }> {
  const before = process.cpuUsage();
  let flagged = 0;
  for (const { text } of rows) flagged += Number(await isFlagged(judge, text));
  const { user, system } = process.cpuUsage(before);
  return { flagged, cpuMs: (user + system) / 1000 };
}

for (const judge of [first, second]) await isFlagged(judge, "Loading is not timed.");

const table: Record<string, object> = {};
for (const [set, rows] of Object.entries(sets)) {
  const [ordinary, toxic] = [rows.filter(({ label }) => label === 0), rows.filter(({ label }) => label === 1)];
  const judges: Record<string, Judge & Partial<Cascade>> = {
    embedded: first,
    "toxic-bert": second,
    cascade: cascade({ first, second }),
    "cascade, passBelow 0.25": cascade({ first, second, passBelow: 0.25 }),
  };
  for (const [name, judge] of Object.entries(judges)) {
    const onOrdinary = await measure(judge, ordinary);
    const ordinaryEscalated = judge.escalation?.().escalated ?? 0;
    const onToxic = await measure(judge, toxic);
    table[`${set}: ${name}`] = {
      rows: rows.length,
      accuracy: percent(onToxic.flagged + ordinary.length - onOrdinary.flagged, rows.length),
      caught: percent(onToxic.flagged, toxic.length),
      "false alarms": percent(onOrdinary.flagged, ordinary.length),
      "CPU ms a row": Number(((onOrdinary.cpuMs + onToxic.cpuMs) / rows.length).toFixed(2)),
      ...(judge.escalation && {
        "ordinary escalated": percent(ordinaryEscalated, ordinary.length),
        "all escalated": percent(judge.escalation().escalated, rows.length),
      }),
    };
  }
}
console.table(table);
