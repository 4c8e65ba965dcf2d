import { findOriginal } from "../actions/call.js";
import { notAllowed } from "../actions/examine.js";
import type { Conversation } from "../guard/conversation.js";
import { type Refusal, reconcile } from "./history.js";
import { assertReadable, type Entry } from "./history-entries.js";
import { Recall } from "./history-memory.js";
import { approvedCalls, rememberCall } from "./history-tools.js";
import { type AdapterOptions, callThroughGate, type FrameworkTool } from "./tools.js";
import { CheckedReply, type ReplyContext, refusalReply, wasCutShort } from "./wire/checked-reply.js";
import type { Fields } from "./wire/fields.js";
import { type CallPart, type End, partEvent, type Reply, type ReplyEvent } from "./wire/format.js";
import { askInTurn } from "./wire/model-turn.js";
import { callIdFor } from "./wire/release.js";

/** One model call of a framework's loop. */
export interface ModelCall {
  model: string | undefined;
  /** The reply must be JSON, so Banister's own words are given as a refusal. */
  structured: boolean;
  signal: AbortSignal | undefined;
  /** Gathers all that the model would read, from a copy of the request that keeps only the allowed tools. */
  read(allows: (tool: string) => boolean): Fields;
  /** The framework's code for a call that a person has approved. */
  toolFor(name: string, callId: string): FrameworkTool | undefined;
  /** Whether the framework answers this call itself, as it does a handoff. */
  isInternal?(name: string): boolean;
  /** Calls the model with that copy, and more system text if there is any. */
  ask(instructions: string, signal: AbortSignal): Promise<Reply>;
}

/**
 * Puts a model call through the whole engine, and gives the checked reply. Its tool calls come last, as the model
 * wrote them: they meet the gate when the framework runs them.
 */
export async function guardedReply(given: Conversation, call: ModelCall, options: AdapterOptions): Promise<Reply> {
  const { signal, structured } = call;
  signal?.throwIfAborted();
  const recall = await Recall.of(given);
  await runApproved(given, recall, call, options);
  const fields = call.read((tool) => isAllowed(recall, tool));
  assertReadable(fields.entries, options);
  const history = await reconcile(given, fields.entries, { ...options, signal });
  const { chat } = history;
  const upstream = new AbortController();
  const cancelled = signal ? AbortSignal.any([signal, upstream.signal]) : upstream.signal;
  const stop = (): void => upstream.abort();
  const context: ReplyContext = { chat, structured, nameCall: (id) => id, signal: signal ?? NEVER, stop };
  const refusal = history.refusal ?? (await personNeeded(recall, fields.entries));
  if (refusal) return refusalReply(context, refusal);

  fields.putBack();
  const answer = await askInTurn(history, call.model, upstream, (instructions) => call.ask(instructions, cancelled));
  return "events" in answer ? checked(context, answer.events, call, recall) : refusalReply(context, answer);
}

/** What Banister did in the model's place, if it did anything: the `action`, and any `ticket`. */
export function interventionOf({ tail }: End): { action: string; ticket?: string } | undefined {
  return tail?.banister as { action: string } | undefined;
}

const NEVER = new AbortController().signal;

/** The guard has no code for these calls, so they wait until the conversation next passes through the framework. */
async function runApproved(
  chat: Conversation,
  recall: Recall,
  call: ModelCall,
  options: AdapterOptions,
): Promise<void> {
  const approved = await approvedCalls(recall);
  for (const each of approved) {
    const tool = call.toolFor(each.name, each.callId);
    if (tool) await callThroughGate(chat, each, tool, options);
  }
  if (approved.length > 0) await recall.refresh();
}

function isAllowed({ engine, caller, row }: Recall, tool: string): boolean {
  return !notAllowed(engine.parts.tools.get(tool), { tool, role: caller.role }, row);
}

/** When the latest calls need a person Banister tells the user itself: a fooled model might say that they are done. */
async function personNeeded(recall: Recall, entries: readonly Entry[]): Promise<Refusal | undefined> {
  const latest = entries.slice(entries.findLastIndex(({ kind }) => kind === "user" || kind === "assistant") + 1);
  const undone = latest.flatMap((entry) =>
    entry.kind === "result" && (recall.told(entry.id)?.call.status ?? "done") !== "done" ? entry.id : [],
  );
  if (undone.length === 0) return undefined;
  const replies = new Map<string, string>();
  await recall.write(async (session) => {
    for (const callId of undone) {
      const { ticket, reply } = (await findOriginal(session, callId))?.outcome ?? {};
      if (ticket !== undefined && reply !== undefined) replies.set(ticket, reply);
    }
  });
  const [ticket] = replies.keys();
  return ticket === undefined ? undefined : { action: "review", reply: [...replies.values()].join(" "), ticket };
}

async function* checked(
  context: ReplyContext,
  reply: Reply,
  call: ModelCall,
  recall: Recall,
): AsyncGenerator<ReplyEvent> {
  const proposed: CallPart[] = [];
  async function* words(): AsyncGenerator<ReplyEvent> {
    for await (const event of reply) {
      if (event.type === "part" && event.part.kind === "call") proposed.push(event.part);
      else yield event;
    }
  }
  for await (const event of new CheckedReply(context, words())) {
    if (event.type === "end" && !interventionOf(event) && !wasCutShort(event))
      yield* await deliverCalls(context, recall, proposed, call);
    yield event;
  }
}

async function deliverCalls(
  { chat, nameCall }: ReplyContext,
  recall: Recall,
  proposed: readonly CallPart[],
  call: ModelCall,
): Promise<ReplyEvent[]> {
  const taken = new Set<string>();
  const events: ReplyEvent[] = [];
  for (const part of proposed) {
    const { name, args } = part;
    const callId = callIdFor(recall, part, taken, nameCall);
    if (call.isInternal?.(name)) await rememberCall(recall, callId, args);
    // The framework would answer a call to a tool that it lacks by itself, and the log would not hear of it.
    else if (!recall.engine.parts.tools.has(name)) await chat.call(name, args, { callId });
    events.push(partEvent({ ...part, id: callId }));
  }
  return events;
}
