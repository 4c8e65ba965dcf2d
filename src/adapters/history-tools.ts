import { findCall } from "../actions/call.js";
import { GuardError } from "../core/errors.js";
import { fence } from "../core/fence.js";
import { isRecord, type Json, type JsonObject, parseJson } from "../core/json.js";
import type { Conversation } from "../guard/conversation.js";
import { followsApproval, isTold } from "./history-index.js";
import type { Recall, Topic } from "./history-memory.js";
import { screenUngated } from "./history-screening.js";

/** A tool call in a client's history. `args` is an object or its JSON text. */
export interface CallEntry {
  kind: "call";
  id: string;
  args: Json;
}

/** What a client says that a tool gave back. */
export interface ResultEntry {
  kind: "result";
  id: string;
  text: string;
  error?: boolean | undefined;
}

/** A call that a person approved and nothing has run yet. Passing it to `chat.call` or `chat.claim` starts it. */
export interface ApprovedCall {
  callId: string;
  name: string;
  args: JsonObject;
}

/** Too many digits for a JavaScript number to keep. */
const LONG_NUMBER = /[:[,]\s{0,20}-?\d{16}/;

/**
 * The text that the model gets for a result. The store knows how each call ended, whatever the client says; a claimed
 * call is reported now; and a result of no known call is an untrusted document.
 */
export async function resolveResult(chat: Conversation, recall: Recall, entry: ResultEntry): Promise<string> {
  const told = recall.told(entry.id);
  const status = told?.call.status;
  if (told && (status === "done" || status === "blocked" || told.text === entry.text)) return told.text;
  const topic: Topic = ["result", entry.id, entry.text];
  const noted = recall.note<string>(topic);
  if (noted !== undefined) return noted;

  const value = dataIn(entry.text);
  // A read that was given up on may still answer. Its result is data like any other.
  const outcome = status === "failed" ? undefined : await reportIfClaimed(chat, entry, value);
  if (outcome?.status === "done") return outcome.content;
  if (told && status === "held" && !outcome) return told.text;
  const keep = (text: string): string => recall.keep(topic, text);
  return outcome
    ? keep(outcome.content)
    : screenUngated(recall, value, "a tool result that Banister did not release", keep);
}

/** The arguments that the model gets for a call: those that the gate saw, if it saw the call. */
export async function resolveCall(recall: Recall, { id, args }: CallEntry): Promise<Json> {
  const told = recall.told(id);
  if (told) return told.call.args;
  const value = argumentsIn(args);
  const topic: Topic = ["call", id, value];
  const keep = (text: string): Json => recall.keep(topic, parseObject(text) ?? { unparsed: text });
  return recall.note(topic) ?? screenUngated(recall, value, "a tool call that Banister did not see", keep);
}

/** Lets later histories hold a call that the framework answers itself, with its placeholders as the model wrote them. */
export function rememberCall(recall: Recall, id: string, args: Json): Promise<void> {
  const value = argumentsIn(args);
  recall.keep(["call", id, value], value);
  return recall.save();
}

function argumentsIn(args: Json): Json {
  return typeof args === "string" ? (parseObject(args) ?? { unparsed: args }) : args;
}

export async function approvedCalls(recall: Recall): Promise<ApprovedCall[]> {
  const waiting = [...recall.memory.waiting.keys()];
  if (waiting.length === 0) return [];
  return recall.write(async (session) => {
    const approved: ApprovedCall[] = [];
    for (const ticket of waiting) {
      const { subject } = await recall.engine.parts.tickets.get(session, ticket);
      const call = await findCall(session, subject as string);
      if (call?.status === "queued") approved.push({ callId: call.id, name: call.tool, args: call.args });
    }
    return approved;
  });
}

/** What became of calls, since the model's last turn, whose results are not in the client's history. */
export function missedOutcomes(recall: Recall, answered: ReadonlySet<string>): string[] {
  const shown = new Set([...answered].map((id) => recall.told(id)));
  return recall.untold.filter(isTold).flatMap((message) => {
    const { tool, args, status } = message.call;
    if (shown.has(message) || (status !== "blocked" && !followsApproval(message))) return [];
    return `A tool call of yours ended as ${status}:\n${fence(`${tool} ${JSON.stringify(args)}\n${message.text}`)}`;
  });
}

async function reportIfClaimed(
  chat: Conversation,
  { id, text, error }: ResultEntry,
  result: Json,
): Promise<{ status: string; content: string } | undefined> {
  try {
    return await chat.report(id, error ? { error: text } : { result });
  } catch (failure) {
    if (failure instanceof GuardError && (failure.code === "NOT_FOUND" || failure.code === "INVALID_INPUT")) return;
    throw failure;
  }
}

/** JSON text with escapes is read as data, because an escape can hide a value from the masks. */
export function dataIn(text: string): Json {
  return (text.includes("\\") && !LONG_NUMBER.test(text) && parseStructure(text)) || text;
}

export function parseObject(text: string): JsonObject | undefined {
  const value = parseStructure(text);
  return isRecord(value) ? value : undefined;
}

function parseStructure(text: string): JsonObject | Json[] | undefined {
  const value = parseJson(text);
  return typeof value === "object" && value !== null ? value : undefined;
}
