import { GuardError, invalidOption } from "../../core/errors.js";
import type { ChatModel } from "../../core/model.js";
import { modelFromName } from "../../providers/from-env.js";
import { modelOrNote } from "../models.js";
import { suggest } from "../suggest.js";
import type { Environment } from "../yaml-file.js";
import type { ModelData } from "./config.js";
import type { Written } from "./folder.js";

interface Engine {
  provider: string;
  /** The engine's own service. Its key is never sent anywhere else. */
  origin?: string;
  /** Left out, the provider's client knows it. */
  baseURL?: string;
  keyVariable?: string;
}

const NVIDIA: Engine = {
  provider: "openai",
  origin: "https://integrate.api.nvidia.com",
  baseURL: "https://integrate.api.nvidia.com/v1",
  keyVariable: "NVIDIA_API_KEY",
};

const ENGINES = new Map<string, Engine>([
  ["openai", { provider: "openai", origin: "https://api.openai.com", keyVariable: "OPENAI_API_KEY" }],
  ["vllm_openai", { provider: "openai" }],
  ["nim", NVIDIA],
  ["nvidia_ai_endpoints", NVIDIA],
  ["ollama", { provider: "ollama" }],
  ["anthropic", { provider: "anthropic", origin: "https://api.anthropic.com", keyVariable: "ANTHROPIC_API_KEY" }],
]);

/** The folder's chat models by `type`. Embedding models are left out: Banister matches text with its own. */
export function compileModels(models: Written<ModelData>[], env: Environment, notes: string[]): Map<string, ChatModel> {
  const compiled = new Map<string, ChatModel>();
  for (const { data, source, path } of models) {
    if (data.type === "embeddings") continue;
    if (compiled.has(data.type)) throw source.error(path, `Two models have the type \`${data.type}\`.`, "Keep one.");
    compiled.set(
      data.type,
      source.within(path, () => compileModel(data, env, notes), data),
    );
  }
  return compiled;
}

export function nameOf({ model, parameters }: ModelData): string {
  return model ?? parameters?.model_name ?? parameters?.model ?? "";
}

function compileModel(data: ModelData, env: Environment, notes: string[]): ChatModel {
  const engine = ENGINES.get(data.engine);
  if (!engine) {
    throw invalidOption(
      `The engine \`${data.engine}\` is not supported.`,
      `${suggest(data.engine, [...ENGINES.keys()])} \`openai\` with a \`base_url\` serves any compatible server.`,
    );
  }
  const name = nameOf(data);
  if (!name) throw invalidOption(`The model of type \`${data.type}\` has no name.`, "Add `model`.");
  const given = data.parameters ?? {};
  const baseURL = given.base_url ?? given.openai_api_base ?? engine.baseURL;
  if (data.engine === "vllm_openai" && !baseURL) throw invalidOption("`vllm_openai` needs a URL.", "Add `base_url`.");
  const ownService = baseURL === undefined || (URL.canParse(baseURL) && new URL(baseURL).origin === engine.origin);
  const keyVariable = data.api_key_env_var ?? (ownService ? engine.keyVariable : undefined);
  const make = (): ChatModel =>
    modelFromName(`${engine.provider}:${name}`, {
      baseURL,
      apiKey: given.api_key ?? given.openai_api_key ?? (keyVariable && keyFrom(env, keyVariable, name)),
      retries: given.max_retries,
      timeoutMs: given.timeout && given.timeout * 1000,
    });
  return modelOrNote(name, make, notes, {
    temperature: given.temperature,
    maxTokens: given.max_tokens,
    stop: given.stop,
  });
}

export function keyFrom(env: Environment, variable: string, owner: string): string {
  const key = env[variable]?.trim();
  if (key) return key;
  // A key is sometimes pasted where its variable's name belongs.
  const named = /^[A-Z][A-Z\d_]*$/.test(variable) ? variable : "the variable that `api_key_env_var` names";
  throw new GuardError("KEY_MISSING", { problem: `There is no API key for \`${owner}\`.`, nextStep: `Set ${named}.` });
}
