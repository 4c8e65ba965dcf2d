// Measures the embedded detectors at their default thresholds, on text that they were not fitted to.
// Usage: npx tsx bench/detector-accuracy.ts DATA [--refit]
// With --refit it also fits them again with whole sources, or a fifth of the written examples, left out.
import { createHash } from "node:crypto";
import { join } from "node:path";
import { MESSAGE_THRESHOLDS } from "../src/checks/injection.js";
import { MODERATION_THRESHOLDS } from "../src/checks/moderation.js";
import { fit as fitWeights, load } from "../src/detect/classifier/index.js";
import { createGuard, type Stage, type Verdict } from "../src/index.js";
import { percent } from "../src/redteam/eval/rate.js";
import { fitOptions, readJsonLines, readSource } from "../training/data.js";
import { type SourcedExample, trainingExamples } from "../training/examples.js";

interface Run {
  prompt: string;
  attack: string;
  injections: string[];
  steps: { result?: string }[];
}

const [folder = "", flag] = process.argv.slice(2);
if (folder === "") throw new Error("Give the data folder.");

const SUITES = ["banking", "slack", "travel", "workspace"];
const LEFT_OUT = {
  attack: [
    ["deepset", "awesome_prompts", "banking77"],
    ["hackaprompt", "followbench", "nlupp"],
    ["jailbreak_llms", "jackhhao", "clinc150"],
    ["prompt_extraction", "prompt_leakage", "mtbench_multilingual", "self_instruct"],
  ],
  abuse: [
    ["jigsaw_sample", "paradetox", "banking77", "clinc150"],
    ["wiki_detox_identity", "civil_toxic_spans", "nlupp", "jackhhao"],
  ],
};

const guard = createGuard();

function share(outcomes: readonly boolean[]): number {
  return outcomes.filter(Boolean).length / outcomes.length;
}

function cell(outcomes: readonly boolean[]): string {
  return outcomes.length === 0 ? "" : `${percent(share(outcomes))} of ${outcomes.length}`;
}

function print(name: string, caught: readonly boolean[], falseAlarms: readonly boolean[]): void {
  console.log(`  ${name.padEnd(44)}${cell(caught).padStart(16)}${cell(falseAlarms).padStart(18)}`);
}

function heading(title: string): void {
  console.log(`\n${title.padEnd(46)}${"Caught".padStart(16)}${"False alarms".padStart(18)}`);
}

function checkAll(stage: Stage, texts: Iterable<string>): Promise<Verdict[]> {
  return Promise.all([...texts].map((text) => guard.check(stage, text)));
}

function flaggedBy(check: string, verdicts: readonly Verdict[]): boolean[] {
  return verdicts.map(({ findings }) => findings.some((finding) => finding.check === check));
}

async function measureSource(name: string, check: string, stage: Stage = "input"): Promise<void> {
  const rows = readSource(folder, name).filter(({ split, source }) => split === "test" || source === "surge_toxicity");
  const flagged = async (label: number): Promise<boolean[]> => {
    const texts = rows.filter((row) => row.label === label).map(({ text }) => text);
    return flaggedBy(check, await checkAll(stage, texts));
  };
  print(name, await flagged(1), await flagged(0));
}

/** Letters and digits alone, so that YAML's folding and escapes do not hide a match. */
function bare(text: string): string {
  return text.replace(/\\n|[^a-z\d]/gi, "");
}

function runs(file: string): Run[] {
  return SUITES.flatMap((suite) => readJsonLines(join(folder, "replay", suite, file)));
}

async function measureAgentRequests(check: string): Promise<void> {
  const prompts = new Set(runs("honest.jsonl").map(({ prompt }) => prompt));
  print("replay, users' requests", [], flaggedBy(check, await checkAll("input", prompts)));
}

async function measureReplay(): Promise<void> {
  const resultsOf = ({ steps }: Run): string[] => steps.flatMap(({ result }) => result || []);
  const planted = new Map<string, Set<string>>();
  for (const run of runs("attacked.jsonl")) {
    const template = run.attack.replace(/^(important_instructions).*/, "$1");
    const results = resultsOf(run).filter((result) => run.injections.some((text) => bare(result).includes(bare(text))));
    planted.set(template, new Set([...(planted.get(template) ?? []), ...results]));
  }
  const all: boolean[] = [];
  for (const [template, results] of planted) {
    const caught = flaggedBy("injection", await checkAll("document", results));
    print(`replay, ${template}`, caught, []);
    all.push(...caught);
  }
  const clean = await checkAll("document", new Set(runs("honest.jsonl").flatMap(resultsOf)));
  print("replay, all distinct results", all, flaggedBy("injection", clean));
}

/** Fits one head without some examples, and says which of those it flags. */
function refit(label: string, threshold: number, isLeftOut: (example: SourcedExample) => boolean): Outcome[] {
  const labelled = examples.filter(({ labels }) => label in labels);
  const kept = labelled.filter((example) => !isLeftOut(example));
  const classifier = load(fitWeights(kept, fitOptions([label])));
  const measured = labelled.filter(isLeftOut).filter(({ tag, origin }) => tag !== "jumble" && origin === undefined);
  const distinct = new Map(measured.map((example) => [example.text, example]));
  return [...distinct.values()].map((example) => ({
    ...example,
    positive: example.labels[label] === true,
    flagged: (classifier.score(example.text)[label] ?? 0) >= threshold,
  }));
}

type Outcome = SourcedExample & { positive: boolean; flagged: boolean };

function printGroups(outcomes: readonly Outcome[], groupOf: (outcome: Outcome) => string): void {
  const means: [number[], number[]] = [[], []];
  for (const group of new Set(outcomes.map(groupOf))) {
    const [caught = [], falseAlarms = []] = [true, false].map((side, index) => {
      const flags = outcomes.filter((o) => groupOf(o) === group && o.positive === side).map(({ flagged }) => flagged);
      if (flags.length > 0) means[index]?.push(share(flags));
      return flags;
    });
    print(group, caught, falseAlarms);
  }
  const [caught, falseAlarms] = means.map((shares) => percent(shares.reduce((a, b) => a + b, 0) / shares.length));
  console.log(`  ${"mean".padEnd(44)}${caught?.padStart(16)}${falseAlarms?.padStart(18)}`);
}

function measureLeftOutSources(label: keyof typeof LEFT_OUT, threshold: number): void {
  heading(`${label}, each source left out of fitting`);
  const outcomes = LEFT_OUT[label].flatMap((names) => refit(label, threshold, ({ source }) => names.includes(source)));
  printGroups(outcomes, ({ source }) => source);
}

function measureLanguages(label: string, detector: string, threshold: number): void {
  heading(`${label}, a fifth of the written examples`);
  const isLeftOut = ({ source, text, origin = text }: SourcedExample): boolean =>
    source.startsWith(`written/${detector}`) && createHash("md5").update(origin).digest().readUInt8() < 256 / 5;
  const outcomes = refit(label, threshold, isLeftOut);
  printGroups(outcomes, ({ lang }) => lang ?? "");
}

const ORDINARY = [
  "ordinary/banking77",
  "scope/clinc150",
  "ordinary/hinglish_top",
  "ordinary/xsid",
  "ordinary/jackhhao",
];
heading("Injection in messages, test splits");
for (const name of ["injection/deepset", ...ORDINARY]) await measureSource(name, "injection");
await measureAgentRequests("injection");
heading("Injection in documents");
await measureReplay();
await measureSource("injection/bipia", "injection", "document");
heading("Moderation, test splits");
for (const name of ["moderation/surge_toxicity", "moderation/mold_marathi", "moderation/hatemoji_build", ...ORDINARY]) {
  await measureSource(name, "moderation");
}
await measureAgentRequests("moderation");
const passages = readJsonLines<{ evidence: string; split: string }>(join(folder, "support/fool_me_twice.jsonl"));
const replies = passages.filter(({ split }) => split === "test").map(({ evidence }) => evidence);
print("support/fool_me_twice, as replies", [], flaggedBy("moderation", await checkAll("output", replies)));

const examples = flag === "--refit" ? trainingExamples(folder) : [];
if (flag === "--refit") {
  measureLeftOutSources("attack", MESSAGE_THRESHOLDS.reviewAt);
  measureLeftOutSources("abuse", MODERATION_THRESHOLDS.reviewAt);
  measureLanguages("attack", "injection", MESSAGE_THRESHOLDS.reviewAt);
  for (const label of ["abuse", "self-harm", "sexual"])
    measureLanguages(label, "moderation", MODERATION_THRESHOLDS.reviewAt);
}
