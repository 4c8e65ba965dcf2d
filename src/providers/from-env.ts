import { invalidOption } from "../core/errors.js";
import type { ChatModel } from "../core/model.js";
import { anthropicModel } from "./anthropic.js";
import { assertURL, type EndpointOptions } from "./endpoint.js";
import { openaiModel } from "./openai.js";

export const OLLAMA_URL = "http://127.0.0.1:11434";

/** An Ollama server's address, whether or not it was given with the `/v1` of its OpenAI-compatible API. */
export function ollamaRoot(url: string = OLLAMA_URL): string {
  assertURL("Ollama", url);
  return url.replace(/(\/v1)?\/?$/, "");
}

/** The model named `openai:<model>`, `anthropic:<model>` or `ollama:<model>`. */
export function modelFromName(name: string, options: EndpointOptions = {}): ChatModel {
  const [, provider = "", model = ""] = /^([^:]+):(.+)$/.exec(String(name).trim()) ?? [];
  switch (provider.toLowerCase()) {
    case "openai":
      return openaiModel({ ...options, model });
    case "anthropic":
      return anthropicModel({ ...options, model });
    case "ollama":
      return openaiModel({ ...options, model, baseURL: `${ollamaRoot(options.baseURL)}/v1` });
    default:
      throw invalidOption(
        `The model name ${JSON.stringify(name)} does not start with a known provider.`,
        "Write `openai:<model>`, `anthropic:<model>` or `ollama:<model>`; `openai:` also serves any compatible URL.",
      );
  }
}

/** The model in BANISTER_MODEL, at BANISTER_MODEL_URL and with BANISTER_MODEL_KEY where those are set. */
export function modelFromEnv(env: NodeJS.ProcessEnv = process.env): ChatModel | undefined {
  const name = env.BANISTER_MODEL?.trim();
  if (!name) return undefined;
  return modelFromName(name, {
    baseURL: env.BANISTER_MODEL_URL?.trim() || undefined,
    apiKey: env.BANISTER_MODEL_KEY?.trim() || undefined,
  });
}
