import { join } from "node:path";
import { readLabelledRows } from "../../core/data-file.js";
import { GuardError, invalidOption, messageOf } from "../../core/errors.js";
import type { ChatModel } from "../../core/model.js";
import { appendRows, assertNoExamples, prepareModelPath, saveModel } from "./files.js";
import { type Training, type TrainOptions, train } from "./train.js";
import { writeExamples } from "./write-examples.js";

export interface ConstitutionTraining extends TrainOptions {
  constitution: string;
  /** Writes the examples. */
  model: ChatModel;
  pairs: number;
  /** Gets `input.jsonl`, `output.jsonl`, `input.bin` and `output.bin`. */
  folder: string;
}

export interface SavedTraining extends Omit<Training, "model"> {
  file: string;
}

const FEWEST_PAIRS = 10;
const MOST_PAIRS = 10_000;
const STAGES = ["input", "output"] as const;

/** Has a model write examples from a constitution, saves them, and fits a classifier for each side of the chat. */
export async function trainFromConstitution(
  options: ConstitutionTraining,
): Promise<{ pairs: number; input: SavedTraining; output: SavedTraining }> {
  const { folder, seed, maxFalseAlarms } = options;
  if (!(options.pairs >= FEWEST_PAIRS && options.pairs <= MOST_PAIRS)) {
    throw invalidOption(
      `The number of pairs must be from ${FEWEST_PAIRS} to ${MOST_PAIRS}.`,
      "A few hundred work well.",
    );
  }
  for (const stage of STAGES) {
    assertNoExamples(join(folder, `${stage}.jsonl`));
    prepareModelPath(join(folder, `${stage}.bin`));
  }
  const pairs = await saveExamples(options);

  async function fitStage(stage: (typeof STAGES)[number]): Promise<SavedTraining> {
    const rows = await readLabelledRows(join(folder, `${stage}.jsonl`));
    const { model, ...training } = await train(rows, { seed, maxFalseAlarms });
    const file = join(folder, `${stage}.bin`);
    saveModel(file, model);
    return { file, ...training };
  }
  return { pairs, input: await fitStage("input"), output: await fitStage("output") };
}

async function saveExamples({ constitution, model, pairs, folder, onProgress }: ConstitutionTraining): Promise<number> {
  let written = 0;
  try {
    for await (const pair of writeExamples(model, constitution, pairs)) {
      for (const stage of STAGES) appendRows(join(folder, `${stage}.jsonl`), pair[stage]);
      written++;
      onProgress?.(written, pairs);
    }
  } catch (cause) {
    if (written === 0) throw cause;
    const nextStep = `The ${written} pairs so far are saved in ${folder}, and \`banister train\` can fit each file.`;
    throw new GuardError("MODEL_FAILED", { problem: messageOf(cause), nextStep, cause });
  } finally {
    onProgress?.(pairs, pairs);
  }
  if (written >= FEWEST_PAIRS) return written;
  throw new GuardError("MODEL_FAILED", {
    problem: `\`${model.name}\` wrote ${written} usable pairs, and training needs ${FEWEST_PAIRS}.`,
    nextStep: "It may have declined, repeated itself or broken the JSON. Try another model.",
  });
}
