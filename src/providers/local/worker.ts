import { parentPort, workerData } from "node:worker_threads";
import { GuardError, messageOf } from "../../core/errors.js";
import { BUSY, EXITING, type Job, type JobResult, type Tasks } from "./jobs.js";
import { type LoadedModel, loadModel } from "./load.js";

const WORD = /[\p{L}\p{M}\p{N}]+|\S|\n+/gu;

const tasks: Tasks = {
  async classify(files, text, pair) {
    const model = await loadModel(files, "AutoModelForSequenceClassification");
    const options = { text_pair: pair && asPlainText(model, pair), return_tensor: false } as const;
    const [logits = []] = await model.run(model.tokenizer(asPlainText(model, text), options));
    const independent = model.config.problem_type === "multi_label_classification" || logits.length === 1;
    const values = independent ? Array.from(logits, (logit) => 1 / (1 + Math.exp(-logit))) : softmax(logits);
    const entries = values.map((value, index) => [labelOf(model, index).toLowerCase(), value]);
    return { probabilities: Object.fromEntries(entries), independent };
  },

  async embed(files, text) {
    const model = await loadModel(files, "AutoModel");
    const rows = await model.run(model.tokenizer(asPlainText(model, text), { return_tensor: false }));
    const total = rows.reduce((sum, row) => sum.map((value, index) => value + (row[index] as number)));
    const length = Math.hypot(...total);
    return total.map((value) => value / length);
  },

  // The tokenizer gives no offsets, so each word is encoded alone and judged by its first token.
  async tag(files, text) {
    const model = await loadModel(files, "AutoModelForTokenClassification");
    const marks = model.tokenizer("", { return_tensor: false }).input_ids;
    const ids = marks.slice(0, 1);
    const words = [...text.matchAll(WORD)].flatMap(({ 0: word, index: start }) => {
      // A line break would vanish, and the lines of an address would run together.
      const pieces = encodeWord(model, word.trim() || ",");
      const position = ids.push(...pieces) - pieces.length;
      return pieces.length === 0 ? [] : { start, end: start + word.length, position };
    });
    const rows = await model.run({ input_ids: [...ids, ...marks.slice(1)] });
    return words.map(({ start, end, position }) => {
      const logits = rows[position] as Float32Array;
      return { start, end, label: labelOf(model, logits.indexOf(Math.max(...logits))) };
    });
  },
};

/** A cased model misses names typed all in one case, so a word that it knows better with one capital is read so. */
function encodeWord({ tokenizer }: LoadedModel, word: string): number[] {
  const encode = (form: string): number[] =>
    tokenizer(` ${form}`, { add_special_tokens: false, return_tensor: false }).input_ids;
  const [written, capitalised] = [encode(word), encode(word.charAt(0).toUpperCase() + word.slice(1).toLowerCase())];
  return capitalised.length < written.length ? capitalised : written;
}

/** Breaks up a written `[SEP]` or `</s>`, which the tokenizer would take for the real thing. */
function asPlainText({ tokenizer }: LoadedModel, text: string): string {
  return tokenizer.all_special_tokens.reduce(
    (plain, token) => plain.replaceAll(token, () => `${token.slice(0, 1)} ${token.slice(1)}`),
    text,
  );
}

function labelOf({ config }: LoadedModel, index: number): string {
  return config.id2label?.[index] ?? `LABEL_${index}`;
}

function softmax(logits: Float32Array | number[]): number[] {
  const highest = Math.max(...logits);
  const weights = Array.from(logits, (logit) => Math.exp(logit - highest));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}

async function perform({ id, task, args }: Job): Promise<JobResult> {
  try {
    return { id, value: await Reflect.apply(tasks[task], undefined, args) };
  } catch (error) {
    if (error instanceof GuardError)
      return { id, error: { code: error.code, problem: error.problem, nextStep: error.nextStep } };
    const problem = `The local model failed: ${messageOf(error).slice(0, 300)}.`;
    return { id, error: { code: "MODEL_FAILED", problem, nextStep: "Check that it suits the task." } };
  }
}

const shared: Int32Array = workerData;

parentPort?.on("message", async (job: Job) => {
  Atomics.add(shared, BUSY, 1);
  if (!Atomics.load(shared, EXITING)) parentPort?.postMessage(await perform(job));
  if (Atomics.sub(shared, BUSY, 1) === 1) Atomics.notify(shared, BUSY);
});
