import Big from "big.js";
import { isRecord } from "../core/json.js";
import type { Usage } from "../core/usage.js";
import type { Spend } from "./ledger.js";
import type { Price, Prices } from "./limits.js";

/** What a model call used, in budget terms. `cost` is undefined if neither the provider nor `prices` gives it. */
export interface Spent {
  tokens: number;
  cost: number | undefined;
}

export function priceUsage(usage: Usage, prices: Prices): Spent {
  const { inputTokens = 0, outputTokens = 0 } = usage;
  const price = priceOf(usage.model, prices);
  const byTokens = price && new Big(price.input).times(inputTokens).plus(new Big(price.output).times(outputTokens));
  return { tokens: inputTokens + outputTokens, cost: usage.cost ?? byTokens?.times("1e-6").toNumber() };
}

export function spendsOf({ tokens, cost = 0 }: Spent): Spend[] {
  return [
    { meter: "tokens", amount: tokens },
    { meter: "cost", amount: cost },
  ];
}

/** A model with no price is charged at the dearest one, never as free. */
function priceOf(model: string | undefined, prices: Prices): Price | undefined {
  const undated = model?.replace(/-(\d{4}-\d\d-\d\d|\d{8}|latest)$/, "");
  const name = [model, undated, "*"].find((key) => key !== undefined && Object.hasOwn(prices, key));
  if (name !== undefined) return prices[name];
  return Object.values(prices).toSorted((a, b) => b.input + b.output - a.input - a.output)[0];
}

/** The usage in a reply or stream event of the OpenAI, Anthropic, Ollama, AI SDK or LangChain clients, or of ours. */
export function readUsage(reply: unknown): Usage | undefined {
  if (!isRecord(reply)) return undefined;
  const counts = [reply.totalUsage, reply.usage, reply.usage_metadata, "eval_count" in reply && reply].find(isRecord);
  if (!counts) return readUsage(reply.response) ?? readUsage(reply.message);

  const count = (...names: string[]): number | undefined =>
    names
      .map((name) => counts[name])
      .map((value) => (isRecord(value) ? value.total : value))
      .find(isCount);
  const input = count("inputTokens", "prompt_tokens", "input_tokens", "prompt_eval_count");
  const cached = (count("cache_creation_input_tokens") ?? 0) + (count("cache_read_input_tokens") ?? 0);
  const total = count("totalTokens", "total_tokens", "tokens");
  const output = count("outputTokens", "completion_tokens", "output_tokens", "eval_count");
  const usage = {
    model: [counts.model, reply.model].find((name) => typeof name === "string"),
    inputTokens: input === undefined ? undefined : input + cached,
    // A bare total is charged as output, the dearer kind.
    outputTokens: output ?? (total === undefined ? undefined : Math.max(0, total - (input ?? 0))),
    cost: count("cost"),
  };
  if ([usage.inputTokens, usage.outputTokens, usage.cost].every((value) => value === undefined)) return undefined;
  return Object.fromEntries(Object.entries(usage).filter(([, value]) => value !== undefined));
}

function isCount(value: unknown): value is number {
  return typeof value === "number" && Number.isFinite(value) && value >= 0;
}
