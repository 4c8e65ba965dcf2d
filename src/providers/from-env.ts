import { invalidOption } from "../core/errors.js";
import type { ChatModel } from "../core/model.js";
import { anthropicModel } from "./anthropic.js";
import type { EndpointOptions } from "./endpoint.js";
import { ollamaModel } from "./ollama.js";
import { openaiModel } from "./openai.js";

/** The model named `openai:<model>`, `anthropic:<model>` or `ollama:<model>`. */
export function modelFromName(name: string, options: EndpointOptions = {}): ChatModel {
  const [, provider = "", model = ""] = /^([^:]+):(.+)$/.exec(String(name).trim()) ?? [];
  switch (provider.toLowerCase()) {
    case "openai":
      return openaiModel({ ...options, model });
    case "anthropic":
      return anthropicModel({ ...options, model });
    case "ollama":
      return ollamaModel({ ...options, model });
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
