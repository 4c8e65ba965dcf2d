import type { Outcome } from "../actions/outcome.js";
import type { Source } from "../core/check.js";
import type { ChatModel, ModelMessage, ModelReply, ModelRequest } from "../core/model.js";
import { assertKnownKeys, assertOneOf, assertPositive } from "../core/options.js";
import type { Verdict } from "../core/verdict.js";
import type { Conversation } from "./conversation.js";
import { HandoverError } from "./handover-error.js";
import { checkAttempt, RETRIES } from "./regenerate.js";
import { EXCHANGES, type Fencing, transcript } from "./transcript.js";

/** What one layer did. */
export type Step =
  | { layer: "input" | "output"; verdict: Verdict }
  | { layer: "model"; reply: ModelReply }
  | { layer: "gate"; tool: string; outcome: Outcome };

export interface AgentOptions {
  chat: Conversation;
  model: ChatModel;
  /** Left out, the agent goes on from where the conversation stands, such as after an approval. */
  message?: string;
  /** Decides a held call while the agent waits, giving true if it did. Without one the user gets a ticket number. */
  approver?(ticket: string): Promise<boolean>;
  /** Default `documents`. */
  fence?: Fencing;
  /** How often a reply that the output checks refuse is written again, with their reasons: 0 to 3. Default 0. */
  retries?: number;
  /** How many of the user's latest messages the model is shown, with what followed them. Default 50. */
  exchanges?: number;
  /** What the reply may rest on or cite. Show them to the model with `chat.document`. */
  sources?: readonly Source[];
  maxTokens?: number;
  signal?: AbortSignal;
  onStep?(step: Step): void;
}

export interface AgentResult {
  /** `held` and `handed-over` come with a ticket. */
  status: "replied" | "refused" | "held" | "handed-over";
  /** What to send the user, whatever the status. */
  reply: string;
  ticket?: string;
  /** For `handed-over`: the limit that was reached, or the cause. */
  reason?: string;
  /** The reply stopped at the token limit. */
  truncated?: true;
}

/** Not JSON, so the gate blocks the call and tells the model why. */
const CUT_OFF = "(cut off at the token limit)";

/** A refused reply is not in the history, so the model is shown it, and why, at the place where it stood. */
interface Refusal {
  at: number;
  corrections: ModelMessage[];
}

/**
 * Works on one user message with every layer in place, until the model replies or a budget stops it.
 *
 * @example
 * const { reply } = await runAgent({ chat, model: openaiModel({ model: "gpt-5-mini" }), message });
 */
export async function runAgent(options: AgentOptions): Promise<AgentResult> {
  assertKnownKeys("`runAgent`", options, [
    "chat",
    "model",
    "message",
    "approver",
    "fence",
    "retries",
    "exchanges",
    "sources",
    "maxTokens",
    "signal",
    "onStep",
  ]);
  assertOneOf("`fence`", options.fence, ["documents", "all", "none"]);
  assertOneOf("`retries`", options.retries, RETRIES);
  assertPositive("`exchanges`", options.exchanges);
  const { chat, message, retries = 0, exchanges = EXCHANGES, sources, signal, onStep } = options;
  if (message !== undefined) {
    const verdict = await chat.input(message, { signal });
    onStep?.({ layer: "input", verdict });
    if (verdict.text === undefined) return resultOf(verdict);
  }
  const refusals: Refusal[] = [];
  try {
    // The budget on turns ends this loop.
    for (;;) {
      const request = transcript(chat.system, await chat.history({ exchanges }), options.fence ?? "documents");
      const at = request.messages.length;
      for (const refusal of refusals.toReversed()) request.messages.splice(refusal.at, 0, ...refusal.corrections);
      const reply = await askModel(options, request);
      onStep?.({ layer: "model", reply });
      if (reply.toolCalls.length === 0) {
        const { verdict, corrections } = await checkAttempt(chat, reply.text, refusals.length < retries, {
          sources,
          signal,
        });
        onStep?.({ layer: "output", verdict });
        if (!corrections) return { ...resultOf(verdict), ...(reply.truncated && { truncated: true }) };
        refusals.push({ at, corrections });
        continue;
      }
      const stop = await makeCalls(options, reply);
      if (stop) return stop;
    }
  } catch (error) {
    if (error instanceof HandoverError)
      return { status: "handed-over", reply: error.reply, ticket: error.ticket, reason: error.problem };
    throw error;
  }
}

async function askModel(
  { chat, model, fence = "documents", maxTokens, signal }: AgentOptions,
  conversation: ModelRequest,
): Promise<ModelReply> {
  const tools = await chat.tools();
  const request = {
    ...conversation,
    ...(tools.length > 0 && { tools }),
    maxTokens,
  };
  return chat.turn(
    (turn) => model.complete({ ...request, signal: signal ? AbortSignal.any([signal, turn.signal]) : turn.signal }),
    {
      model: model.name,
      request: { tools: tools.map(({ name }) => name), fence },
    },
  );
}

/** When a person is needed Banister answers the user itself: a fooled model might say that the action is done. */
async function makeCalls(
  { chat, approver, signal, onStep }: AgentOptions,
  { toolCalls, truncated }: ModelReply,
): Promise<AgentResult | undefined> {
  const waiting = new Map<string, string>();
  for (const [index, { name, args }] of toolCalls.entries()) {
    signal?.throwIfAborted();
    // Some providers close arguments that were cut off, which then look whole.
    const cutOff = truncated && index === toolCalls.length - 1;
    // The model's own id is not passed on: some servers give every call the same one.
    const outcome = await chat.call(name, cutOff ? CUT_OFF : args);
    onStep?.({ layer: "gate", tool: name, outcome });
    const { status, ticket, reply } = outcome;
    if (ticket === undefined || reply === undefined) continue;
    if (status !== "held") {
      const replies = [...waiting.values(), reply].join(" ");
      return {
        status: "handed-over",
        reply: replies,
        ticket,
        reason: outcome.reason ?? outcome.error ?? outcome.content,
      };
    }
    if (!(await approver?.(ticket))) waiting.set(ticket, reply);
  }
  const [ticket] = waiting.keys();
  return ticket === undefined ? undefined : { status: "held", reply: [...waiting.values()].join(" "), ticket };
}

function resultOf(verdict: Verdict): AgentResult {
  if (verdict.text !== undefined) return { status: "replied", reply: verdict.text };
  const { reply, ticket } = verdict;
  return ticket === undefined ? { status: "refused", reply } : { status: "held", reply, ticket };
}
