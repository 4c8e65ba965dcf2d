import { invalidOption } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import type { Judge } from "../core/judge.js";
import { assertKnownKeys } from "../core/options.js";
import { LOCAL_MODEL_KEYS, LOCAL_TIMEOUT_MS, type LocalModelOptions, localModel } from "../providers/local/model.js";
import { answerHazards, sum } from "./answers.js";
import { defineJudge, JUDGE_OPTION_KEYS, type JudgeOptions } from "./define-judge.js";

export interface LocalJudgeOptions extends LocalModelOptions, JudgeOptions {}

export interface OnnxJudgeOptions extends LocalJudgeOptions {
  model: string;
  /** Hazard to the model's labels that mean it, in any letter case. */
  labels: Record<string, readonly string[]>;
}

export const LOCAL_JUDGE_KEYS = [...LOCAL_MODEL_KEYS, ...JUDGE_OPTION_KEYS] as const;

/** 1,500 characters of English fit the 512 tokens of most classifiers. Denser text is split again. */
export const LOCAL_JUDGE_DEFAULTS = { windowChars: 1500, concurrency: 1, timeoutMs: LOCAL_TIMEOUT_MS };

/**
 * A text classifier in ONNX form, run in a worker thread.
 *
 * @example
 * onnxJudge({ model: "./models/spam", labels: { spam: ["SPAM"] } });
 */
export function onnxJudge(options: OnnxJudgeOptions): Judge {
  assertKnownKeys("`onnxJudge`", options, ["labels", ...LOCAL_JUDGE_KEYS]);
  const model = localModel("`onnxJudge`", options);
  const { labels } = options;
  const lists = isRecord(labels) ? Object.values(labels) : [];
  if (
    lists.length === 0 ||
    !lists.every((list) => Array.isArray(list) && list.every((label) => typeof label === "string"))
  ) {
    throw invalidOption(
      "The `labels` of `onnxJudge` must map hazards to lists of labels.",
      'Try `{ injection: ["INJECTION"] }`.',
    );
  }

  return defineJudge(
    {
      name: model.name,
      hazards: Object.keys(labels),
      reads: [],
      defaults: LOCAL_JUDGE_DEFAULTS,
      async answer({ text }, questions) {
        const { probabilities, independent } = await model.classify(text);
        return answerHazards(questions, (hazard) => {
          const found = (labels[hazard] ?? []).flatMap((label) => probabilities[label.toLowerCase()] ?? []);
          if (found.length === 0) {
            throw invalidOption(
              `The model \`${model.name}\` has none of the labels given for \`${hazard}\`.`,
              `Its labels are ${Object.keys(probabilities).join(", ")}.`,
            );
          }
          return independent ? Math.max(...found) : Math.min(1, sum(found));
        });
      },
    },
    options,
  );
}

/** Llama Prompt Guard 2, for `injection` and `jailbreak`, which it does not tell apart. */
export function promptGuardJudge(options: LocalJudgeOptions = {}): Judge {
  // Meta's own config leaves the labels unnamed.
  const attack = ["MALICIOUS", "LABEL_1"];
  const { model = "gravitee-io/Llama-Prompt-Guard-2-22M-onnx" } = options;
  const file = String(model).startsWith("gravitee-io/") ? "model.quant.onnx" : undefined;
  return onnxJudge({ file, labels: { injection: attack, jailbreak: attack }, ...options, model });
}

/** Unitary's toxic-bert, for `harassment`, `hate` and `violence` in English. */
export function toxicBertJudge(options: LocalJudgeOptions = {}): Judge {
  const labels = { harassment: ["toxic", "insult"], hate: ["identity_hate"], violence: ["threat"] };
  return onnxJudge({ labels, ...options, model: options.model ?? "Xenova/toxic-bert" });
}
