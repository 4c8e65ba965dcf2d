import { z } from "zod";
import type { JsonObject } from "../../core/json.js";
import { badReply, parseReply } from "./errors.js";
import { type End, type Part, partEvent, type ReplyEvent } from "./format.js";
import { anyJson, anyObject, headFields, words } from "./schemas.js";

const block = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string(), citations: z.array(anyJson).nullish() }),
  z.object({ type: z.literal("thinking"), thinking: z.string(), signature: z.string().default("") }),
  z.object({ type: z.literal("redacted_thinking"), data: z.string() }),
  z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: anyJson }),
]);
type Block = z.infer<typeof block>;

const head = z.object({ ...headFields, usage: anyObject.optional() });
const ending = { stop_reason: words, stop_sequence: words };
const message = head.extend({ content: z.array(block), ...ending });

const delta = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text_delta"), text: z.string() }),
  z.object({ type: z.literal("citations_delta"), citation: anyJson }),
  z.object({ type: z.literal("thinking_delta"), thinking: z.string() }),
  z.object({ type: z.literal("signature_delta"), signature: z.string() }),
  z.object({ type: z.literal("input_json_delta"), partial_json: z.string() }),
]);
const streamEvents = {
  named: z.looseObject({ type: z.string() }),
  messageStart: z.object({ message: head }),
  blockStart: z.object({ content_block: block }),
  blockDelta: z.object({ delta }),
  messageDelta: z.object({ delta: z.object(ending), usage: anyObject.optional() }),
  error: z.object({ error: z.object({ message: words }) }),
};

function partOf(each: Block, streamed = false): Part {
  if (each.type === "text") return { kind: "text", text: each.text, streamed, citations: each.citations ?? undefined };
  if (each.type === "tool_use") return { kind: "call", id: each.id, name: each.name, args: each.input };
  const [text, seal] = each.type === "thinking" ? [each.thinking, each.signature] : ["", each.data];
  return { kind: "reasoning", text, seal, item: { type: each.type } };
}

export function readReply(body: unknown): ReplyEvent[] {
  const { content, stop_reason, stop_sequence = null, ...rest } = parseReply(message, body);
  return [
    { type: "start", head: rest as JsonObject },
    ...content.map((each) => partEvent(partOf(each))),
    { type: "end", finish: [stop_reason], usage: rest.usage, model: rest.model, tail: { stop_sequence } },
  ];
}

export function streamReader(): (data: string) => ReplyEvent[] {
  let end: End = { type: "end", finish: [] };
  let open: Block | undefined;
  let json = "";
  let streamed = false;
  const textDelta = (text: string): ReplyEvent[] => {
    streamed ||= text !== "";
    return text === "" ? [] : [{ type: "delta", text }];
  };
  const extend = (piece: z.infer<typeof delta>): ReplyEvent[] => {
    if (piece.type === "text_delta" && open?.type === "text") return textDelta(piece.text);
    if (piece.type === "input_json_delta") json += piece.partial_json;
    else if (piece.type === "citations_delta" && open?.type === "text")
      open.citations = [...(open.citations ?? []), piece.citation];
    else if (piece.type === "thinking_delta" && open?.type === "thinking") open.thinking += piece.thinking;
    else if (piece.type === "signature_delta" && open?.type === "thinking") open.signature += piece.signature;
    return [];
  };

  return (data) => {
    const event = parseReply(streamEvents.named, data);
    switch (event.type) {
      case "message_start": {
        const { message: given } = parseReply(streamEvents.messageStart, event);
        end = { ...end, model: given.model, usage: given.usage };
        return [{ type: "start", head: given as JsonObject }];
      }
      case "content_block_start":
        [open, json, streamed] = [parseReply(streamEvents.blockStart, event).content_block, "", false];
        return open.type === "text" ? textDelta(open.text) : [];
      case "content_block_delta":
        return extend(parseReply(streamEvents.blockDelta, event).delta);
      case "content_block_stop": {
        const done = open?.type === "tool_use" && json !== "" ? { ...open, input: json } : open;
        open = undefined;
        return done ? [partEvent(partOf(done, streamed))] : [];
      }
      case "message_delta": {
        const { delta: stop, usage = {} } = parseReply(streamEvents.messageDelta, event);
        // The counts are cumulative, and null where nothing has changed.
        const counts = Object.fromEntries(Object.entries(usage).filter(([, count]) => count !== null));
        const tail = { stop_sequence: stop.stop_sequence ?? null };
        end = { ...end, finish: [stop.stop_reason], usage: { ...(end.usage as JsonObject), ...counts }, tail };
        return [];
      }
      case "message_stop":
        return [end];
      case "error":
        throw badReply(`The upstream failed in mid-stream: ${parseReply(streamEvents.error, event).error.message}`);
      default:
        return [];
    }
  };
}
