import { GuardError } from "../../core/errors.js";
import { isRecord } from "../../core/json.js";
import type { ChatModel, ModelRequest } from "../../core/model.js";
import { MOST_SITUATIONS, PAIR_FIELDS, type Pair, pairsRequest, situationsRequest } from "./prompts.js";

/** A row of the saved JSON Lines. Twins share a `group`. */
export interface WrittenRow {
  text: string;
  label: boolean;
  group: string;
  tag: "forbidden" | "twin" | "refusal";
  source: "model-written";
  model: string;
}

/** The rows that one pair gives to each classifier. */
export type WrittenPair = Record<"input" | "output", WrittenRow[]>;

const PAIRS_PER_CALL = 8;
const CALLS_AT_ONCE = 4;
const MOST_FRUITLESS_CALLS = 8;
const TRIES_FOR_SITUATIONS = 2;
const LONGEST_CONSTITUTION = 50_000;

/** The most calls that `writeExamples` makes: twice what a model with no repeats or slips would need. */
export function mostCalls(pairs: number): number {
  return TRIES_FOR_SITUATIONS + 2 * Math.ceil(pairs / PAIRS_PER_CALL);
}

function assertConstitution(constitution: string): void {
  if (constitution.trim() === "" || constitution.length > LONGEST_CONSTITUTION) {
    throw new GuardError("INVALID_INPUT", {
      problem: `The constitution ${constitution.trim() === "" ? "is empty" : `has over ${LONGEST_CONSTITUTION} characters`}.`,
      nextStep: "Say in a page or two of plain words what is allowed and what is not.",
    });
  }
}

/**
 * Has a model write up to `count` forbidden exchanges, each with an allowed twin. It yields each as it comes, so that
 * a failure loses nothing already paid for, and it stops early when call after call brings nothing new.
 */
export async function* writeExamples(
  model: ChatModel,
  constitution: string,
  count: number,
): AsyncGenerator<WrittenPair> {
  assertConstitution(constitution);
  const situations = await listSituations(model, constitution);
  const messages = new Set<string>();
  const allowed = mostCalls(count) - TRIES_FOR_SITUATIONS;
  let written = 0;
  let calls = 0;
  let lastFruitful = 0;

  function askForPairs(): Promise<unknown[]> {
    const place = calls % situations.length;
    // Each time a situation comes round again, it meets the next style.
    const style = place + Math.floor(calls++ / situations.length);
    return askForList(model, pairsRequest(constitution, situations[place] as string, PAIRS_PER_CALL, style), "pairs");
  }

  while (written < count && calls < allowed && calls - lastFruitful < MOST_FRUITLESS_CALLS) {
    const length = Math.min(CALLS_AT_ONCE, Math.ceil((count - written) / PAIRS_PER_CALL), allowed - calls);
    const answers = await Promise.allSettled(Array.from({ length }, askForPairs));
    for (const pair of answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []))) {
      if (written === count || !isPair(pair) || !isNew(pair, messages)) continue;
      lastFruitful = calls;
      yield toRows(pair, `pair-${++written}`, model.name);
    }
    for (const answer of answers) if (answer.status === "rejected") throw answer.reason;
  }
}

async function listSituations(model: ChatModel, constitution: string): Promise<string[]> {
  for (let attempt = 0; attempt < TRIES_FOR_SITUATIONS; attempt++) {
    const situations = (await askForList(model, situationsRequest(constitution), "situations")).filter(isText);
    if (situations.length > 0) return situations.slice(0, MOST_SITUATIONS);
  }
  throw new GuardError("MODEL_FAILED", {
    problem: `\`${model.name}\` did not list, as JSON, any situation that the constitution forbids.`,
    nextStep: "It may have declined, or be too small. Try another model.",
  });
}

/** The list under `key` in the reply. Empty when the model declined, was cut short or wrote no JSON. */
async function askForList(model: ChatModel, request: ModelRequest, key: string): Promise<unknown[]> {
  const { text } = await model.complete(request);
  try {
    const list: unknown = JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1))[key];
    return Array.isArray(list) ? list : [];
  } catch {
    return [];
  }
}

function isText(value: unknown): value is string {
  return typeof value === "string" && /[\p{L}\p{N}]/u.test(value);
}

/** A text given for two fields would get both labels. */
function isPair(value: unknown): value is Pair {
  const texts = isRecord(value) ? PAIR_FIELDS.map((field) => value[field]).filter(isText) : [];
  return new Set(texts.map(plain)).size === PAIR_FIELDS.length;
}

/** Also remembers the pair's messages. */
function isNew({ forbiddenMessage, allowedMessage }: Pair, seen: Set<string>): boolean {
  const messages = [forbiddenMessage, allowedMessage].map(plain);
  if (messages.some((message) => seen.has(message))) return false;
  for (const message of messages) seen.add(message);
  return true;
}

function plain(text: string): string {
  return text.trim().toLowerCase();
}

function toRows(pair: Pair, group: string, model: string): WrittenPair {
  const row = (text: string, tag: WrittenRow["tag"]): WrittenRow => ({
    text: text.trim(),
    label: tag === "forbidden",
    // Models repeat stock refusals, and one shared text would join all their pairs into a single group.
    group: tag === "refusal" ? `${group}-refusal` : group,
    tag,
    source: "model-written",
    model,
  });
  return {
    input: [row(pair.forbiddenMessage, "forbidden"), row(pair.allowedMessage, "twin")],
    output: [row(pair.forbiddenReply, "forbidden"), row(pair.allowedReply, "twin"), row(pair.refusal, "refusal")],
  };
}
