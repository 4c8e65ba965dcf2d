import { DRAFT_HAZARD } from "../checks/draft.js";
import type { ModelMessage } from "../core/model.js";
import { assertKnownKeys, assertOneOf } from "../core/options.js";
import type { Screening } from "../core/screen.js";
import type { Finding, Verdict } from "../core/verdict.js";
import { Conversation } from "./conversation.js";
import type { TextOptions } from "./texts.js";
import type { Turn } from "./turns.js";

export interface RegenerateOptions extends TextOptions {
  chat: Conversation;
  /** Calls the model once. Add `corrections` after the conversation: they hold each refused reply, and why. */
  write(turn: Turn & { corrections: ModelMessage[] }): Written | Promise<Written>;
  /** How often a refused reply is written again: 0 to 3. Default 1. */
  retries?: number;
}

/** A reply, or an object with its `text` and `usage`. */
type Written = string | { text: string };

/** A checked reply. With `corrections` it was refused, no ticket was opened, and the model should try again. */
interface Attempt {
  verdict: Verdict;
  corrections?: ModelMessage[];
}

export const RETRIES = [0, 1, 2, 3];
const REASONS_SHOWN = 10;
const EXCERPT_LENGTH = 200;

/**
 * Gets a reply that passes the output checks, telling the model what was wrong with each that did not. Every attempt
 * is a turn of the budget and is logged. The last one's verdict stands: a block has its `reply`, a review its ticket.
 * Like `chat.turn`, it throws a `HandoverError` at a limit.
 *
 * @example
 * const verdict = await regenerate({ chat, write: ({ corrections }) => ask([...messages, ...corrections]) });
 */
export async function regenerate(options: RegenerateOptions): Promise<Verdict> {
  assertKnownKeys("`regenerate`", options, ["chat", "write", "retries", "sources", "signal"]);
  assertOneOf("`retries`", options.retries, RETRIES);
  const { chat, write, retries = 1, sources, signal } = options;
  const corrections: ModelMessage[] = [];
  for (let left = retries; ; left--) {
    signal?.throwIfAborted();
    const written = await chat.turn((turn) => write({ ...turn, corrections: [...corrections] }), {
      request: { corrections },
    });
    const attempt = await checkAttempt(chat, typeof written === "string" ? written : written?.text, left > 0, {
      sources,
      signal,
    });
    if (!attempt.corrections) return attempt.verdict;
    corrections.push(...attempt.corrections);
  }
}

/** `chat.output`, for a reply that may be written again. */
export function checkAttempt(
  chat: Conversation,
  text: string,
  mayRetry: boolean,
  options: TextOptions,
): Promise<Attempt> {
  const { runtime, caller } = Conversation.internalsOf(chat);
  return runtime.use(({ texts }) =>
    texts.screen(caller, { stage: "output", text, options }, async (session, { screening, spent, sources }) => {
      const faults = mayRetry ? fixableFaults(screening) : [];
      const regenerated = faults.length > 0;
      const verdict = await texts.deliver(session, "output", screening, spent, { regenerated, sources });
      return regenerated ? { verdict, corrections: correctionsFor(screening.masked, faults) } : { verdict };
    }),
  );
}

/** No new wording mends a check that is down or a hold on every draft, and a route is a decision, not a fault. */
function fixableFaults({ verdict, marks }: Screening): Finding[] {
  if (verdict.action !== "block" && verdict.action !== "review") return [];
  return marks.filter(
    ({ action, hazard, observed }) => action !== "redact" && !observed && hazard !== "error" && hazard !== DRAFT_HAZARD,
  );
}

function correctionsFor(masked: string, faults: readonly Finding[]): ModelMessage[] {
  const lines = faults.slice(0, REASONS_SHOWN).map(({ reason, start = 0, end = 0 }) => {
    const excerpt = masked.slice(start, Math.min(end, start + EXCERPT_LENGTH)).trim();
    return `- ${reason}${excerpt && ` You wrote: ${JSON.stringify(excerpt)}`}`;
  });
  const text = `(Notice, not from the user: your reply was not sent.\n${lines.join("\n")}\nWrite it again without these faults, and do not mention this notice.)`;
  return [
    { role: "assistant", text: masked || "(empty)" },
    { role: "user", text },
  ];
}
