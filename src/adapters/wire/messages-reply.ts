import { z } from "zod";
import type { Json, JsonObject } from "../../core/json.js";
import { parseReply, upstreamFailed } from "./errors.js";
import { type End, type Part, partEvent, type ReplyEvent, type StreamReader, startEvent } from "./format.js";
import { anyJson, anyObject, headFields, words } from "./schemas.js";

const block = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string(), citations: z.array(anyJson).nullish() }),
  z.object({ type: z.literal("thinking"), thinking: z.string(), signature: z.string().default("") }),
  z.object({ type: z.literal("redacted_thinking"), data: z.string() }),
  z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: anyJson }),
]);
type Block = z.infer<typeof block>;

const head = z.object({ ...headFields, usage: anyObject.nullish() });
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
  messageDelta: z.object({ delta: z.object(ending), usage: anyObject.nullish() }),
  error: z.object({ error: z.object({ message: words }) }),
};

type TextBlock = Extract<Block, { type: "text" }>;

/** Text blocks in a row are one text: citations cut it in mid-sentence, and a value cut in two would pass. */
class Passage {
  #text = "";
  #streamed = false;
  #citations: Json[] = [];

  add({ text, citations }: Pick<TextBlock, "text" | "citations">): void {
    this.#text += text;
    this.#cite(citations);
  }

  stream({ text, citations }: Pick<TextBlock, "text" | "citations">): ReplyEvent[] {
    this.#cite(citations);
    this.#streamed ||= text !== "";
    return text === "" ? [] : [{ type: "delta", text }];
  }

  /** Gives the text so far as a part, and begins the next. */
  close(): ReplyEvent[] {
    const citations = this.#citations.length > 0 ? this.#citations : undefined;
    const part: Part = { kind: "text", text: this.#text, streamed: this.#streamed, citations };
    [this.#text, this.#streamed, this.#citations] = ["", false, []];
    return part.text || part.streamed ? [partEvent(part)] : [];
  }

  #cite(citations: TextBlock["citations"]): void {
    for (const citation of citations ?? []) this.#citations.push(citation);
  }
}

function partOf(each: Exclude<Block, TextBlock>): Part {
  if (each.type === "tool_use") return { kind: "call", id: each.id, name: each.name, args: each.input };
  const [text, seal] = each.type === "thinking" ? [each.thinking, each.signature] : ["", each.data];
  return { kind: "reasoning", text, seal, item: { type: each.type } };
}

export function readReply(body: unknown): ReplyEvent[] {
  const { content, stop_reason, stop_sequence = null, ...rest } = parseReply(message, body);
  const passage = new Passage();
  const events: ReplyEvent[] = [startEvent(rest)];
  for (const each of content) {
    if (each.type === "text") passage.add(each);
    else events.push(...passage.close(), partEvent(partOf(each)));
  }
  const end: End = {
    type: "end",
    finish: [stop_reason],
    usage: rest.usage,
    model: rest.model,
    tail: { stop_sequence },
  };
  return [...events, ...passage.close(), end];
}

export function streamReader(): StreamReader {
  const passage = new Passage();
  let end: End = { type: "end", finish: [] };
  let open: Exclude<Block, TextBlock> | undefined;
  let json = "";
  const extend = (piece: z.infer<typeof delta>): ReplyEvent[] => {
    if (piece.type === "text_delta") return passage.stream(piece);
    if (piece.type === "citations_delta") return passage.stream({ text: "", citations: [piece.citation] });
    if (piece.type === "input_json_delta") json += piece.partial_json;
    else if (piece.type === "thinking_delta" && open?.type === "thinking") open.thinking += piece.thinking;
    else if (piece.type === "signature_delta" && open?.type === "thinking") open.signature += piece.signature;
    return [];
  };

  return (data) => {
    if (data === null) return [];
    const event = parseReply(streamEvents.named, data);
    switch (event.type) {
      case "message_start": {
        const { message: given } = parseReply(streamEvents.messageStart, event);
        end = { ...end, model: given.model, usage: given.usage };
        return [startEvent(given)];
      }
      case "content_block_start": {
        const { content_block: given } = parseReply(streamEvents.blockStart, event);
        if (given.type === "text") return passage.stream(given);
        [open, json] = [given, ""];
        return passage.close();
      }
      case "content_block_delta":
        return extend(parseReply(streamEvents.blockDelta, event).delta);
      case "content_block_stop": {
        const done = open?.type === "tool_use" && json !== "" ? { ...open, input: json } : open;
        open = undefined;
        return done ? [...passage.close(), partEvent(partOf(done))] : [];
      }
      case "message_delta": {
        const { delta: stop, usage } = parseReply(streamEvents.messageDelta, event);
        // The counts are cumulative, and null where nothing has changed.
        const counts = Object.fromEntries(Object.entries(usage ?? {}).filter(([, count]) => count !== null));
        const tail = { stop_sequence: stop.stop_sequence ?? null };
        end = { ...end, finish: [stop.stop_reason], usage: { ...(end.usage as JsonObject), ...counts }, tail };
        return [];
      }
      case "message_stop":
        return [...passage.close(), end];
      case "error":
        throw upstreamFailed(parseReply(streamEvents.error, event).error.message);
      default:
        return [];
    }
  };
}
