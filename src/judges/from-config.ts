import { resolve } from "node:path";
import { GuardError, invalidOption } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import type { Judge } from "../core/judge.js";
import { assertKnownKeys, assertOneOf } from "../core/options.js";
import { modelFromEnv } from "../providers/from-env.js";
import { cascade } from "./cascade.js";
import { chatJudge } from "./chat.js";
import { embeddedJudge } from "./embedded.js";
import { llamaGuardJudge } from "./llama-guard.js";
import { nliJudge } from "./nli.js";
import { onnxJudge, promptGuardJudge, toxicBertJudge } from "./onnx.js";
import { openaiModerationJudge } from "./openai-moderation.js";
import { shieldGemmaJudge } from "./shield-gemma.js";
import { systemOneJudge } from "./system-one.js";

type Options = Record<string, unknown>;

/** Each factory validates its own options. */
const FACTORIES: Record<string, (options: never) => Judge> = {
  embedded(options: Options) {
    assertKnownKeys("The `embedded` judge", options, []);
    return embeddedJudge();
  },
  "system-one": systemOneJudge,
  chat: (options: Options) => chatJudge({ ...options, model: (options.model ?? modelFromEnv()) as string }),
  "llama-guard": llamaGuardJudge,
  "shield-gemma": shieldGemmaJudge,
  "openai-moderation": openaiModerationJudge,
  onnx: onnxJudge,
  "prompt-guard": promptGuardJudge,
  "toxic-bert": toxicBertJudge,
  nli: nliJudge,
  cascade,
};

/** The values that `type` can have in `judgeFromConfig`. */
export const JUDGE_TYPES: readonly string[] = Object.keys(FACTORIES);

/**
 * A judge from plain data: `{ type, ...options }`, a type alone, or a chat model's name such as `ollama:llama3.2`.
 * `apiKeyEnv` names the environment variable that holds the key.
 *
 * @param directory What a model folder such as `./models/nli` is relative to.
 * @param env Where `apiKeyEnv` is looked up.
 * @example
 * judgeFromConfig({ type: "cascade", first: "embedded", second: { type: "llama-guard", model: "llama-guard3:1b" } });
 */
export function judgeFromConfig(data: unknown, directory = ".", env: NodeJS.ProcessEnv = process.env): Judge {
  if (typeof data === "string")
    return judgeFromConfig(data.includes(":") ? { type: "chat", model: data } : { type: data });
  if (!isRecord(data) || data.type === undefined) {
    throw invalidOption("A judge needs a `type`.", `Use one of ${JUDGE_TYPES.join(", ")}.`);
  }
  const { type, apiKeyEnv, ...options } = data;
  assertOneOf("The type of a judge", type, JUDGE_TYPES);
  if (apiKeyEnv !== undefined) options.apiKey = keyFrom(env, String(apiKeyEnv));
  if (typeof options.model === "string" && options.model.startsWith("."))
    options.model = resolve(directory, options.model);
  for (const tier of type === "cascade" ? ["first", "second"] : [])
    options[tier] = judgeFromConfig(options[tier], directory, env);
  return (FACTORIES[type as string] as (options: Options) => Judge)(options);
}

function keyFrom(env: NodeJS.ProcessEnv, variable: string): string {
  const key = env[variable]?.trim();
  if (key) return key;
  // The name is not repeated: a key is sometimes pasted there by mistake.
  throw new GuardError("KEY_MISSING", {
    problem: "The environment variable that a judge's `apiKeyEnv` names is not set.",
    nextStep: "Set it to the key.",
  });
}
