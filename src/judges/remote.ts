import type { EndpointOptions } from "../providers/endpoint.js";
import { JUDGE_OPTION_KEYS, type JudgeOptions } from "./define-judge.js";

/** Options of a judge behind an HTTP API. */
export interface RemoteJudgeOptions extends JudgeOptions, Pick<EndpointOptions, "apiKey" | "retries"> {
  model?: string;
  /** Left out: the provider's own service, or for a guard model the Ollama on this machine. */
  url?: string;
}

export const REMOTE_JUDGE_KEYS = ["model", "url", "apiKey", "retries", ...JUDGE_OPTION_KEYS] as const;

export function endpointOf({ url, apiKey, retries, timeoutMs }: Omit<RemoteJudgeOptions, "model">): EndpointOptions {
  return { baseURL: url, apiKey, retries, timeoutMs };
}
