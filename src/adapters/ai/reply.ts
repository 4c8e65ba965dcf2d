import type { Json, JsonObject } from "../../core/json.js";
import { interventionOf } from "../tools-turn.js";
import { type End, type Part, partEvent, type Reply, type ReplyEvent } from "../wire/format.js";
import type { Content, Generated, StreamPart } from "./types.js";

type Ending = Pick<Generated, "finishReason" | "usage" | "providerMetadata">;
type Metadata = Generated["providerMetadata"];

const NOTHING_USED: Generated["usage"] = {
  inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 0, text: 0, reasoning: 0 },
};

/** Only text, reasoning and calls go on: no check can read a generated file, and sources come from ungated tools. */
export function eventsOf(generated: Generated): ReplyEvent[] {
  return [...generated.content.flatMap(partsOf), endOf(generated)];
}

export async function* streamedEventsOf(stream: AsyncIterable<StreamPart>): AsyncGenerator<ReplyEvent> {
  const thoughts = new Map<string, { text: string; providerMetadata: Metadata }>();
  let item: JsonObject | undefined;
  for await (const part of stream) {
    if (part.type === "error") throw part.error;
    if (part.type === "text-start") item = itemOf(part);
    else if (part.type === "text-delta") yield { type: "delta", text: part.delta, item };
    else if (part.type === "text-end") yield partEvent({ kind: "text", text: "", streamed: true });
    else if (part.type === "tool-call") yield* partsOf(part);
    else if (part.type === "finish") yield endOf(part);
    else if (part.type === "stream-start" || part.type === "response-metadata")
      yield { type: "start", head: { part } as unknown as JsonObject };
    else if (part.type === "reasoning-start" || part.type === "reasoning-delta" || part.type === "reasoning-end") {
      const { text = "", providerMetadata } = thoughts.get(part.id) ?? {};
      const thought = {
        text: text + ("delta" in part ? part.delta : ""),
        providerMetadata: part.providerMetadata ?? providerMetadata,
      };
      thoughts.set(part.id, thought);
      if (part.type === "reasoning-end") yield* partsOf({ type: "reasoning", ...thought });
    }
  }
}

export async function generatedOf(reply: Reply): Promise<Pick<Generated, "content"> & Ending> {
  const parts: Part[] = [];
  let end: End = { type: "end", finish: [] };
  for await (const event of reply) {
    if (event.type === "part") parts.push(event.part);
    else if (event.type === "end") end = event;
  }
  return { content: parts.map(contentOf), ...endingOf(end) };
}

/** The SDK calls `onError` for an error that comes as a part, and not for a stream that breaks. */
export async function* streamPartsOf(reply: Reply): AsyncGenerator<StreamPart> {
  try {
    yield* checkedParts(reply);
  } catch (error) {
    yield { type: "error", error };
  }
}

async function* checkedParts(reply: Reply): AsyncGenerator<StreamPart> {
  let id = 0;
  let open = false;
  for await (const event of reply) {
    if (event.type === "start" && event.head.part) yield event.head.part as unknown as StreamPart;
    else if (event.type === "end") yield { type: "finish", ...endingOf(event) };
    else if (event.type === "delta") {
      if (!open) yield { type: "text-start", id: String(++id), providerMetadata: event.item as Metadata };
      open = true;
      yield { type: "text-delta", id: String(id), delta: event.text };
    } else if (event.type === "part" && "streamed" in event.part && event.part.streamed) {
      if (open) yield { type: "text-end", id: String(id) };
      open = false;
    } else if (event.type === "part") yield* inOnePiece(contentOf(event.part), String(++id));
  }
}

function inOnePiece(content: ReturnType<typeof contentOf>, id: string): StreamPart[] {
  if (content.type === "tool-call") return [content];
  const { type, text: delta, providerMetadata } = content;
  return [
    { type: `${type}-start`, id, providerMetadata },
    { type: `${type}-delta`, id, delta },
    { type: `${type}-end`, id },
  ];
}

function partsOf(content: Content): ReplyEvent[] {
  if (content.type === "text" || content.type === "reasoning")
    return [partEvent({ kind: content.type, text: content.text, item: itemOf(content) })];
  if (content.type !== "tool-call" || content.providerExecuted) return [];
  const { toolCallId: id, toolName: name, input: args } = content;
  return [partEvent({ kind: "call", id, name, args, item: itemOf(content) })];
}

function contentOf(part: Part): Extract<Content, { type: "text" | "reasoning" | "tool-call" }> {
  const providerMetadata = part.item as Metadata;
  if (part.kind === "call")
    return {
      type: "tool-call",
      toolCallId: part.id,
      toolName: part.name,
      input: part.args as string,
      providerMetadata,
    };
  return { type: part.kind === "reasoning" ? "reasoning" : "text", text: part.text, providerMetadata };
}

/** Providers need their ids and signatures back. Log probabilities and annotations would spell out unchecked text. */
function itemOf({ providerMetadata }: { providerMetadata?: Metadata }): JsonObject | undefined {
  const entries = Object.entries(providerMetadata ?? {}).map(
    ([provider, { logprobs: _, annotations: __, ...rest }]) => [provider, rest],
  );
  return providerMetadata && Object.fromEntries(entries);
}

function endOf(ending: Ending): End {
  const { finishReason, usage } = ending;
  return { type: "end", finish: [finishReason.unified, finishReason.raw], usage: usage as Json, tail: itemOf(ending) };
}

function endingOf(end: End): Ending {
  const [unified = "other", raw] = end.finish;
  const finishReason = interventionOf(end) ? { unified: "content-filter", raw: undefined } : { unified, raw };
  return { finishReason, usage: end.usage ?? NOTHING_USED, providerMetadata: end.tail } as Ending;
}
