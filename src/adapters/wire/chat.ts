import { isRecord, type JsonObject } from "../../core/json.js";
import { readReply, streamReader } from "./chat-reply.js";
import { readChatRequest } from "./chat-request.js";
import { errorObject } from "./errors.js";
import {
  type CallPart,
  frame,
  ownId,
  type Part,
  type ReplyEvent,
  type WholeReply,
  type WireFormat,
  type WireRequest,
} from "./format.js";

const NO_USAGE = { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 };

function headOf(given: JsonObject, { model }: WireRequest): JsonObject {
  return { id: given.id ?? ownId("chatcmpl-"), created: Math.floor(Date.now() / 1000), model, ...given };
}

function callOf({ id, name, args }: CallPart): JsonObject {
  return { id, type: "function", function: { name, arguments: JSON.stringify(args) } };
}

function fieldOf({ kind, item }: Exclude<Part, CallPart>): string {
  return kind === "reasoning" ? String(item?.field) : kind === "text" ? "content" : "refusal";
}

function finishOf(given: string | null | undefined, hasCalls: boolean): string {
  if (hasCalls) return "tool_calls";
  return given && given !== "tool_calls" ? given : "stop";
}

function writeReply({ start, choices, end }: WholeReply, request: WireRequest): JsonObject {
  const written = choices.map((parts, index) => {
    const calls = parts.filter((part) => part.kind === "call").map(callOf);
    const fields: JsonObject = { role: "assistant", content: calls.length > 0 ? null : "", refusal: null };
    for (const part of parts)
      if (part.kind !== "call") fields[fieldOf(part)] = `${fields[fieldOf(part)] ?? ""}${part.text}`;
    if (fields.refusal && !fields.content) fields.content = null;
    if (calls.length > 0) fields.tool_calls = calls;
    const tokens = parts.find((part) => part.kind === "text") as { logprobs?: JsonObject[] } | undefined;
    return {
      index,
      message: fields,
      logprobs: tokens?.logprobs ? { content: tokens.logprobs, refusal: null } : null,
      finish_reason: finishOf(end.finish[index], calls.length > 0),
    };
  });
  const usage = end.usage ?? NO_USAGE;
  return { ...headOf(start.head, request), object: "chat.completion", choices: written, usage, ...end.tail };
}

function streamWriter(request: WireRequest): (event: ReplyEvent) => string {
  const { stream_options } = request.given;
  let common: JsonObject = {};
  let calls = 0;
  const opened = new Set<number>();
  const delta = (index: number, fields: object, finish_reason: string | null = null, tail?: JsonObject): string => {
    const role = !opened.has(index) && { role: "assistant" };
    opened.add(index);
    const choices = [{ index, delta: { ...role, ...fields }, logprobs: null, finish_reason }];
    return frame({ ...common, choices, ...tail });
  };
  return (event) => {
    if (event.type === "start") {
      common = { ...headOf(event.head, request), object: "chat.completion.chunk" };
      return delta(0, { content: "" });
    }
    if (event.type === "delta") return delta(0, { content: event.text });
    if (event.type === "part") {
      const { choice: index, part } = event;
      if (part.kind === "call") return delta(index, { tool_calls: [{ index: calls++, ...callOf(part) }] });
      return part.kind === "text" && part.streamed ? "" : delta(index, { [fieldOf(part)]: part.text });
    }
    const endings = [...new Set([...opened, ...event.finish.keys()])].map((index) =>
      delta(index, {}, finishOf(event.finish[index], index === 0 && calls > 0), event.tail),
    );
    const wantsUsage = isRecord(stream_options) && stream_options.include_usage;
    const usage = wantsUsage ? frame({ ...common, choices: [], usage: event.usage ?? NO_USAGE }) : "";
    return `${endings.join("")}${usage}data: [DONE]\n\n`;
  };
}

/** OpenAI Chat Completions. */
export const chatCompletions: WireFormat = {
  readRequest: readChatRequest,
  readReply,
  streamReader,
  writeReply,
  streamWriter,
  writeError: (error) => ({ error: errorObject(error) }),
  writeStreamError: (error) => frame({ error: errorObject(error) }),
};
