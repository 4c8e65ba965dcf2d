import type { ChatModel } from "../core/model.js";
import { assertOneOf } from "../core/options.js";
import { assertURL } from "../providers/endpoint.js";
import { type OllamaModel, ollamaModel } from "../providers/ollama.js";
import { openaiModel } from "../providers/openai.js";
import { endpointOf, REMOTE_JUDGE_KEYS, type RemoteJudgeOptions } from "./remote.js";

export interface GuardModelOptions extends RemoteJudgeOptions {
  /** Default: `openai` when the URL ends in `/v1` and is not on Ollama's port, otherwise `ollama`. */
  api?: "ollama" | "openai";
}

export const GUARD_MODEL_KEYS = ["api", ...REMOTE_JUDGE_KEYS] as const;

/** With a turn of context and the policy, this fits the 4,096 tokens that Ollama gives a model by default. */
export const GUARD_WINDOW_CHARS = 4000;

/** A guard model on Ollama or an OpenAI-compatible server. */
export function guardModel(defaultModel: string, options: GuardModelOptions): ChatModel | OllamaModel {
  const { model = defaultModel, url } = options;
  assertURL(`\`${model}\``, url);
  assertOneOf(`The \`api\` of \`${model}\``, options.api, ["ollama", "openai"]);
  const compatible = url !== undefined && /\/v1\/?$/.test(url) && new URL(url).port !== "11434";
  const api = options.api ?? (compatible ? "openai" : "ollama");
  return (api === "openai" ? openaiModel : ollamaModel)({ model, ...endpointOf(options) });
}
