import type { Json, JsonObject } from "../../core/json.js";
import { errorObject, type WireError } from "./errors.js";
import {
  type End,
  frame,
  ownId,
  type Part,
  type ReplyEvent,
  type Start,
  type WholeReply,
  type WireFormat,
  type WireRequest,
} from "./format.js";
import { readReply, streamReader } from "./messages-reply.js";
import { readMessagesRequest } from "./messages-request.js";

const NO_USAGE = { input_tokens: 0, output_tokens: 0 };

function opening({ head: given }: Start, { model }: WireRequest): JsonObject {
  const fields = { content: [], stop_reason: null, stop_sequence: null, usage: NO_USAGE };
  return { id: given.id ?? ownId("msg_"), type: "message", role: "assistant", model, ...fields, ...given };
}

function blockOf(part: Part): JsonObject {
  if (part.kind === "call")
    return { type: "tool_use", id: part.id, name: part.name, input: part.args, caller: { type: "direct" } };
  if (part.kind !== "reasoning") return { type: "text", text: part.text, citations: part.citations ?? null };
  return part.item?.type === "thinking"
    ? { type: "thinking", thinking: part.text, signature: part.seal ?? "" }
    : { type: "redacted_thinking", data: part.seal ?? "" };
}

function stopReasonOf(parts: readonly Part[], { finish: [given] }: End): string {
  if (parts.some(({ kind }) => kind === "call")) return "tool_use";
  if (parts.some(({ kind }) => kind === "refusal")) return "refusal";
  return given && given !== "tool_use" ? given : "end_turn";
}

function writeReply({ start, choices, end }: WholeReply, request: WireRequest): JsonObject {
  const parts = choices.flat();
  return {
    ...opening(start, request),
    content: parts.map(blockOf),
    stop_reason: stopReasonOf(parts, end),
    ...end.tail,
  };
}

/** A block as it starts, and the deltas that complete it. */
function piecesOf(part: Part): [JsonObject, JsonObject[]] {
  if (part.kind === "call")
    return [blockOf({ ...part, args: {} }), [{ type: "input_json_delta", partial_json: JSON.stringify(part.args) }]];
  if (part.kind === "reasoning") {
    if (part.item?.type !== "thinking") return [blockOf(part), []];
    const deltas: JsonObject[] = [
      { type: "thinking_delta", thinking: part.text },
      { type: "signature_delta", signature: part.seal ?? "" },
    ];
    return [blockOf({ ...part, text: "", seal: "" }), deltas];
  }
  const cited = ((part.citations ?? []) as Json[]).map((citation) => ({ type: "citations_delta", citation }));
  return [{ type: "text", text: "" }, part.streamed ? cited : [{ type: "text_delta", text: part.text }, ...cited]];
}

function streamWriter(request: WireRequest): (event: ReplyEvent) => string {
  const parts: Part[] = [];
  let open = false;
  const write = ([content_block, deltas]: [JsonObject, JsonObject[]]): string => {
    const index = parts.length;
    const start = open ? "" : frame({ type: "content_block_start", index, content_block });
    open = true;
    return start + deltas.map((piece) => frame({ type: "content_block_delta", index, delta: piece })).join("");
  };
  return (event) => {
    if (event.type === "start") return frame({ type: "message_start", message: opening(event, request) });
    if (event.type === "delta") return write(piecesOf({ kind: "text", text: event.text }));
    if (event.type === "part") {
      const frames = write(piecesOf(event.part)) + frame({ type: "content_block_stop", index: parts.length });
      parts.push(event.part);
      open = false;
      return frames;
    }
    const { stop_sequence = null, ...tail } = event.tail ?? {};
    const stop = { stop_reason: stopReasonOf(parts, event), stop_sequence };
    const usage = event.usage ?? NO_USAGE;
    return frame({ type: "message_delta", delta: stop, usage, ...tail }) + frame({ type: "message_stop" });
  };
}

function writeError(error: WireError): JsonObject {
  return { type: "error", error: errorObject(error) };
}

/** Anthropic Messages. */
export const messages: WireFormat = {
  readRequest: readMessagesRequest,
  readReply,
  streamReader,
  writeReply,
  streamWriter,
  writeError,
  writeStreamError: (error) => frame(writeError(error)),
};
