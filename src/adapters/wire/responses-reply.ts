import { z } from "zod";
import type { Json, JsonObject } from "../../core/json.js";
import { parseReply, upstreamFailed } from "./errors.js";
import {
  type End,
  type Part,
  partEvent,
  type ReplyEvent,
  type Start,
  type StreamReader,
  startEvent,
} from "./format.js";
import { reasoningItem, reasoningOf } from "./responses-request.js";
import { anyJson, headFields, logprobsOf, words } from "./schemas.js";

const item = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("message"),
    id: words,
    phase: words,
    content: z
      .array(
        z.discriminatedUnion("type", [
          z.object({ type: z.literal("output_text"), text: z.string(), logprobs: anyJson.optional() }),
          z.object({ type: z.literal("refusal"), refusal: z.string() }),
        ]),
      )
      .default([]),
  }),
  z.object({
    type: z.literal("function_call"),
    id: words,
    call_id: z.string(),
    name: z.string(),
    arguments: z.string().default(""),
  }),
  reasoningItem,
]);
type Item = z.infer<typeof item>;

const response = z.object({
  ...headFields,
  created_at: z.number().nullish(),
  service_tier: words,
  status: words,
  error: z.object({ message: words }).nullish(),
  incomplete_details: z.object({ reason: words }).nullish(),
  usage: anyJson.optional(),
});
type UpstreamResponse = z.infer<typeof response>;

const whole = response.extend({ output: z.array(item) });
const streamEvent = z.object({
  type: z.string(),
  delta: anyJson.optional(),
  message: words,
  error: response.shape.error,
  item: item.optional(),
  response: response.extend({ output: z.array(item).nullish() }).optional(),
});

function startOf({ id, model, created_at, service_tier }: UpstreamResponse): Start {
  return startEvent({ id, model, created_at, service_tier });
}

function endOf({ status, error, incomplete_details, usage, model }: UpstreamResponse): End {
  if (error || status === "failed") throw upstreamFailed(error?.message);
  const tail = { incomplete_details: (incomplete_details ?? null) as Json };
  return { type: "end", finish: [status], usage, model, tail };
}

function idsOf(each: Item): JsonObject {
  return { ...(each.id && { id: each.id }), ...(each.type === "message" && each.phase && { phase: each.phase }) };
}

function partsOf(each: Item, streamed = false): Part[] {
  const ids = idsOf(each);
  if (each.type === "function_call")
    return [{ kind: "call", id: each.call_id, name: each.name, args: each.arguments, item: ids }];
  if (each.type === "reasoning") {
    const { field, text } = reasoningOf(each);
    const { encrypted_content } = each;
    const seal = encrypted_content ?? each.id ?? undefined;
    return [
      { kind: "reasoning", text, seal, item: { ...ids, field, ...(encrypted_content && { encrypted_content }) } },
    ];
  }
  const texts = each.content.filter((part) => part.type === "output_text");
  const text = texts.map((part) => part.text).join("");
  const refusal = each.content.map((part) => (part.type === "refusal" ? part.refusal : "")).join("");
  const parts: Part[] = [];
  if (text || streamed)
    parts.push({ kind: "text", text, streamed, item: ids, logprobs: logprobsOf(texts[0]?.logprobs, text) });
  if (refusal) parts.push({ kind: "refusal", text: refusal, item: parts.length > 0 ? undefined : ids });
  return parts;
}

export function readReply(body: unknown): ReplyEvent[] {
  const reply = parseReply(whole, body);
  return [
    startOf(reply),
    ...reply.output.flatMap((each) => partsOf(each).map((part) => partEvent(part))),
    endOf(reply),
  ];
}

/** Each text is read once, from its deltas if it has any. The events that repeat it are written anew. */
export function streamReader(): StreamReader {
  let open: JsonObject | undefined;
  let streamed = false;
  let finished = 0;
  const finish = (each: Item): ReplyEvent[] => {
    const parts = partsOf(each, streamed);
    if (each.type === "message") streamed = false;
    finished++;
    return parts.map((part) => partEvent(part));
  };
  return (data) => {
    if (data === null || data === "[DONE]") return [];
    const event = parseReply(streamEvent, data);
    switch (event.type) {
      case "response.created":
        return [startOf(event.response ?? {})];
      case "response.output_item.added":
        open = event.item && idsOf(event.item);
        return [];
      case "response.output_text.delta":
        streamed = true;
        return [{ type: "delta", text: String(event.delta), item: open }];
      case "response.output_item.done":
        return event.item ? finish(event.item) : [];
      case "response.completed":
      case "response.incomplete":
        // An item that was cut short has no event of its own to finish it.
        return [...(event.response?.output ?? []).slice(finished).flatMap(finish), endOf(event.response ?? {})];
      case "response.failed":
        return [endOf({ ...event.response, status: "failed" })];
      case "error":
        throw upstreamFailed(event.message ?? event.error?.message);
      default:
        return [];
    }
  };
}
