import { type Command, Option } from "commander";
import type { DataFileOptions } from "../core/data-file.js";
import { invalidOption } from "../core/errors.js";
import type { ChatModel } from "../core/model.js";
import { printable } from "../core/printable.js";
import { progressBar } from "../redteam/eval/progress.js";
import type { SavedTraining } from "../redteam/train/from-constitution.js";
import { parseCount, parseList, parseShare } from "./flag-values.js";
import { print, printJson } from "./terminal.js";

interface TrainFlags extends DataFileOptions {
  out?: string;
  seed: number;
  maxFalseAlarms?: number;
  constitution?: string;
  model?: string;
  pairs?: number;
  json?: boolean;
}

const DEFAULT_PAIRS = 200;

export function register(program: Command): void {
  const forData = (flags: string, description: string): Option =>
    new Option(flags, description).conflicts("constitution");
  program
    .command("train")
    .description("fit a classifier to labelled texts, or to examples that a model writes from a constitution")
    .argument("[files...]", "CSV, TSV or JSONL with text and label (1: should be flagged); - is standard input")
    .option("--out <path>", "the model file (default: model.bin); with --constitution, a folder (default: classifiers)")
    .option("--seed <number>", "the same rows and seed give the same model", parseCount, 1)
    .option("--max-false-alarms <share>", "what the threshold aims to stay within (default: 2%)", parseShare)
    .addOption(forData("--text-column <name>", "default: text"))
    .addOption(forData("--label-column <name>", "default: label"))
    .addOption(forData("--positive <labels>", "the labels to flag, separated by commas").argParser(parseList))
    .option("--constitution <file>", "what is allowed and what is not, in plain words")
    .option("--model <name>", "writes the examples, such as openai:gpt-4.1 (default: BANISTER_MODEL)")
    .option("--pairs <count>", `how many examples to write, each with a twin (default: ${DEFAULT_PAIRS})`, parseCount)
    .option("--json", "write the report as JSON")
    .action(run);
}

function run(files: string[], flags: TrainFlags): Promise<void> {
  if (flags.constitution !== undefined && files.length === 0) return fromConstitution(flags.constitution, flags);
  if (files.length > 0 && (flags.constitution ?? flags.model ?? flags.pairs) === undefined)
    return fromData(files, flags);
  throw invalidOption(
    "`train` takes either data files, or `--constitution` with its `--model` and `--pairs`.",
    "Try `banister train data.csv --out model.bin`.",
  );
}

async function fromData(files: readonly string[], flags: TrainFlags): Promise<void> {
  const { readLabelledFiles } = await import("../core/data-file.js");
  const { prepareModelPath, saveModel } = await import("../redteam/train/files.js");
  const { train } = await import("../redteam/train/train.js");
  const { out = "model.bin", seed, maxFalseAlarms } = flags;
  const rows = await readLabelledFiles(files, flags);
  prepareModelPath(out);
  const { model, ...training } = await train(rows, {
    seed,
    maxFalseAlarms,
    onProgress: progressBar(process.stderr),
  });
  saveModel(out, model);
  const saved = { file: out, ...training };
  await (flags.json ? printJson(saved, 2) : print(await describe(saved)));
}

async function fromConstitution(path: string, flags: TrainFlags): Promise<void> {
  const { readText } = await import("../core/read-text.js");
  const { trainFromConstitution } = await import("../redteam/train/from-constitution.js");
  const { out: folder = "classifiers", pairs = DEFAULT_PAIRS, seed, maxFalseAlarms } = flags;
  const constitution = await readText(path);
  const model = await writerOf(flags.model);
  const onProgress = progressBar(process.stderr);
  const result = await trainFromConstitution({ constitution, model, pairs, folder, seed, maxFalseAlarms, onProgress });
  if (flags.json) return printJson(result, 2);
  const written = `${model.name} wrote ${result.pairs} of ${pairs} pairs, saved in ${folder} as input.jsonl and output.jsonl.`;
  const caution =
    "The held-out rows are model-written too, so real messages will score worse. Test with `banister eval`.";
  await print([printable(written), await describe(result.input), await describe(result.output), caution].join("\n\n"));
}

async function writerOf(name: string | undefined): Promise<ChatModel> {
  const { modelFromEnv, modelFromName } = await import("../providers/from-env.js");
  const configured = process.env.BANISTER_MODEL?.trim();
  const providerOf = (model: string): string | undefined => model.trim().toLowerCase().split(":")[0];
  // The URL and key in the environment are not for another provider to see.
  if (name && configured && providerOf(name) !== providerOf(configured)) return modelFromName(name);
  const model = modelFromEnv({ ...process.env, BANISTER_MODEL: name ?? configured });
  if (model) return model;
  throw invalidOption("`--constitution` needs a model to write the examples.", "Add `--model`, or set BANISTER_MODEL.");
}

async function describe({ file, rows, categories, reviewAt, heldOut }: SavedTraining): Promise<string> {
  const { formatEvaluation } = await import("../redteam/eval/report.js");
  const kinds = categories.length > 0 ? ` with the categories ${categories.join(", ")}` : "";
  return [
    printable(`Saved ${file}, fitted to ${rows} rows${kinds}.`),
    `Suggested threshold: ${reviewAt}, which \`classifier\` uses unless you set \`reviewAt\`.`,
    "",
    `Held out: ${formatEvaluation(heldOut)}`,
  ].join("\n");
}
