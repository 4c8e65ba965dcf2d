import { isDeepStrictEqual } from "node:util";
import { findCall } from "../../actions/call.js";
import type { Outcome } from "../../actions/outcome.js";
import { type Json, type JsonObject, toJson } from "../../core/json.js";
import type { Claim } from "../../guard/calls.js";
import type { Conversation } from "../../guard/conversation.js";
import { Recall } from "../history-memory.js";
import { type ApprovedCall, parseObject } from "../history-tools.js";
import { type CallPart, PLAIN_ID } from "./format.js";

/** A call that the client does not get, and why. */
export interface Withheld {
  tool: string;
  outcome: Outcome;
}

/** Gives a call the id by which the client and the gate will know it. */
export type NameCall = (id: string) => string;

/** Puts the model's calls through the gate. Those that pass are claimed, and carry real values. */
export async function releaseCalls(
  chat: Conversation,
  proposed: readonly CallPart[],
  nameCall: NameCall,
  signal: AbortSignal,
): Promise<{ released: CallPart[]; withheld: Withheld[] }> {
  const recall = await Recall.of(chat);
  const released: CallPart[] = [];
  const withheld: Withheld[] = [];
  const taken = new Set<string>();
  // A call whose result never came back is not yet among the conversation's messages.
  const stored = await recall.write((session) =>
    Promise.all(proposed.map(({ id }) => findCall(session, nameCall(id)))),
  );
  for (const [index, call] of proposed.entries()) {
    // A call claimed for a client that has left would have to be settled by a person.
    signal.throwIfAborted();
    const earlier = stored[index];
    if (earlier?.status === "running" && isNewAction(recall, earlier, call)) taken.add(earlier.id);
    const callId = callIdFor(recall, call, taken, nameCall);
    const answer = await claim(chat, call.name, call.args, callId);
    if (answer.status === "claimed") released.push({ ...call, id: callId, args: toJson(answer.args) });
    else withheld.push({ tool: call.name, outcome: answer });
  }
  return { released, withheld };
}

/** The model's id for a call, or a new one if that is unusable or spoken for. It is added to `taken`. */
export function callIdFor(recall: Recall, call: CallPart, taken: Set<string>, nameCall: NameCall): string {
  const named = nameCall(call.id);
  const earlier = recall.told(named)?.call;
  const reused = !PLAIN_ID.test(call.id) || taken.has(named) || (earlier && isNewAction(recall, earlier, call));
  const callId = reused ? nameCall(`call_${crypto.randomUUID().replaceAll("-", "")}`) : named;
  taken.add(callId);
  return callId;
}

/** Claims one approved call that the client can run. One at a time, because two may need the same lock. */
export async function releaseApproved(
  chat: Conversation,
  approved: readonly ApprovedCall[],
  offered: readonly string[],
): Promise<CallPart | undefined> {
  for (const { callId, name, args } of approved) {
    const answer = offered.includes(name) && (await claim(chat, name, args, callId));
    if (answer && answer.status === "claimed") return { kind: "call", id: callId, name, args: toJson(answer.args) };
  }
  return undefined;
}

/**
 * It never waits for a lock, whose holder may be a call in this very reply. An application that hands the call to
 * `chat.call` takes the claim over, so the tool runs once either way.
 */
function claim(chat: Conversation, name: string, args: unknown, callId: string): Promise<Claim | Outcome> {
  return chat.claim(name, args, { callId, waitMs: 0, adoptable: true });
}

/** Some servers number their calls afresh in each reply. Only the same action under the same id is a replay. */
function isNewAction(recall: Recall, earlier: { tool: string; args: Json }, { name, args }: CallPart): boolean {
  const given = typeof args === "string" ? parseObject(args || "{}") : (args as JsonObject);
  const isRead = recall.engine.settings.tools.get(name)?.facts.effect === "read";
  return (
    isRead || earlier.tool !== name || !isDeepStrictEqual(recall.remask(earlier.args), given && recall.remask(given))
  );
}
