import { type Command, Option } from "commander";
import type { DataFileOptions } from "../core/data-file.js";
import { GuardError, invalidOption } from "../core/errors.js";
import { printable } from "../core/printable.js";
import { STAGES, type Stage } from "../core/verdict.js";
import type { Guard } from "../guard/guard.js";
import type { Evaluation, Example } from "../redteam/eval/evaluate.js";
import { progressBar } from "../redteam/eval/progress.js";
import { percent } from "../redteam/eval/rate.js";
import { parseCount, parseList, parseShare } from "./flag-values.js";
import { guardFromFlags } from "./guard-flags.js";
import { CLEAN, FLAGGED, print, printJson } from "./terminal.js";

interface EvalFlags extends DataFileOptions {
  check?: string;
  policy?: string;
  stage: Stage;
  hazard?: string[];
  minRecall?: number;
  maxFalseAlarms?: number;
  mistakes: number;
  json?: boolean;
}

export function register(program: Command): void {
  program
    .command("eval")
    .description("score a check or a policy on labelled texts; exits 1 if a target is missed")
    .argument("<files...>", "CSV, TSV or JSONL with text and label (1: should be flagged); - is standard input")
    .addOption(new Option("--check <name>", "one built-in check, such as injection").conflicts("policy"))
    .option("--policy <file>", "a policy file; default: the default checks")
    .addOption(new Option("--stage <stage>", "whose checks to run").choices(STAGES).default("input"))
    .option("--hazard <names>", "count only these hazards, separated by commas", parseList)
    .option("--min-recall <share>", "the least recall to accept, such as 0.8 or 80%", parseShare)
    .option("--max-false-alarms <share>", "the most false alarms to accept", parseShare)
    .option("--mistakes <count>", "how many mistakes of each kind to list", parseCount, 5)
    .option("--text-column <name>", "default: text")
    .option("--label-column <name>", "default: label")
    .option("--positive <labels>", "the labels that should be flagged, separated by commas", parseList)
    .option("--json", "write the result as JSON")
    .action(run);
}

async function readExamples(files: readonly string[], flags: EvalFlags): Promise<Example[]> {
  const { readLabelledFiles } = await import("../core/data-file.js");
  const examples = await readLabelledFiles(files, flags);
  if (flags.minRecall !== undefined && !examples.some(({ label }) => label)) {
    throw invalidOption("`--min-recall` needs rows that should be flagged.", "Add some with the label 1.");
  }
  if (flags.maxFalseAlarms !== undefined && examples.every(({ label }) => label)) {
    throw invalidOption("`--max-false-alarms` needs rows that should pass.", "Add some with the label 0.");
  }
  return examples;
}

async function guardUnderTest({ check, policy, stage }: EvalFlags): Promise<Guard> {
  if (check === undefined) return guardFromFlags({ policy });
  const { CHECKS } = await import("../policy/checks.js");
  const factory = CHECKS.get(check);
  if (!factory) {
    const names = [...CHECKS.keys()].filter((name) => name === name.toLowerCase());
    throw invalidOption(`There is no check \`${check}\`.`, `Use one of ${names.join(", ")}.`);
  }
  try {
    return await guardFromFlags({}, { [stage]: [factory({} as never)] });
  } catch (error) {
    if (!(error instanceof GuardError) || error.code !== "INVALID_OPTION") throw error;
    throw invalidOption(error.problem, "Give its options in a policy file, and use --policy.");
  }
}

function missedTargets(
  { recall, falseAlarms }: Evaluation,
  { minRecall = 0, maxFalseAlarms = 1 }: EvalFlags,
): string[] {
  const missed: string[] = [];
  if (recall && recall.value < minRecall)
    missed.push(`Recall is ${percent(recall.value)}, below ${percent(minRecall)}.`);
  if (falseAlarms && falseAlarms.value > maxFalseAlarms) {
    missed.push(`False alarms are ${percent(falseAlarms.value)}, above ${percent(maxFalseAlarms)}.`);
  }
  return missed;
}

async function run(files: string[], flags: EvalFlags): Promise<void> {
  const { evaluate } = await import("../redteam/eval/evaluate.js");
  const { formatEvaluation } = await import("../redteam/eval/report.js");
  const { stage, hazard: hazards, maxFalseAlarms, mistakes } = flags;
  const examples = await readExamples(files, flags);
  const guard = await guardUnderTest(flags);
  const options = { hazards, maxFalseAlarms, mistakes, onProgress: progressBar(process.stderr) };
  const evaluation = await evaluate(examples, (text) => guard.check(stage, text), options).finally(() => guard.close());

  const missed = missedTargets(evaluation, flags);
  await (flags.json
    ? printJson({ ...evaluation, missed }, 2)
    : print([formatEvaluation(evaluation), ...missed].join("\n\n")));
  for (const hazard of hazards ?? []) {
    if (!Object.hasOwn(evaluation.byHazard, hazard))
      process.stderr.write(printable(`No row had a \`${hazard}\` finding.\n`));
  }
  if (evaluation.failures) {
    throw new GuardError("CHECK_FAILED", {
      problem: `A check failed on ${evaluation.failures.rows} of ${examples.length} rows, which the figures leave out.`,
      nextStep: `The first failure: ${evaluation.failures.reason}`,
    });
  }
  process.exitCode = missed.length > 0 ? FLAGGED : CLEAN;
}
