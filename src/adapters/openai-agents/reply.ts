import { type AgentOutputItem, type ModelResponse, type protocol, type StreamEvent, Usage } from "@openai/agents";
import { type JsonObject, toJson } from "../../core/json.js";
import { interventionOf } from "../tools-turn.js";
import { type End, type Part, partEvent, type Reply, type ReplyEvent } from "../wire/format.js";
import { signatureOf, thoughtOf, withThought, wordsOf } from "./request.js";

type Ended = Pick<ModelResponse, "output" | "responseId" | "requestId" | "providerData"> & {
  usage: protocol.UsageData;
};

/** `spoken` says that the text has come already, as deltas. */
export function eventsOf(ended: Ended, spoken = false, finish = finishIn(ended.providerData)): ReplyEvent[] {
  const { output, usage, responseId, requestId } = ended;
  const parts = output.flatMap(partsOf).filter(({ kind }) => !spoken || kind !== "text");
  const order = output.map((item) => ({ id: item.id, phase: "phase" in item ? item.phase : undefined }));
  const tail = toJson({ responseId, requestId, order }) as JsonObject;
  return [...parts.map((part) => partEvent(part)), { type: "end", finish: [finish], usage: toJson(usage), tail }];
}

/** The provider's own events are left out: they carry the text unchecked. */
export async function* streamedEventsOf(stream: AsyncIterable<StreamEvent>): AsyncGenerator<ReplyEvent> {
  let item: { id: string | null } | undefined;
  let finish: string | undefined;
  for await (const event of stream) {
    if (event.type === "model") finish = finishIn(event.event) ?? finish;
    else if (event.type === "output_text_delta") {
      const id = event.itemId ?? null;
      if (item && item.id !== id) yield partEvent({ kind: "text", text: "", streamed: true });
      item = { id };
      yield { type: "delta", text: event.delta, item };
    } else if (event.type === "response_done")
      yield* eventsOf({ ...event.response, responseId: event.response.id }, item !== undefined, finish);
  }
}

/** Gives the checked deltas, and returns the whole response. */
export async function* deliver(reply: Reply): AsyncGenerator<StreamEvent, ModelResponse> {
  const parts: Part[] = [];
  let end: End = { type: "end", finish: [] };
  for await (const event of reply) {
    if (event.type === "delta") yield { type: "output_text_delta", delta: event.text, itemId: idOf(event) };
    else if (event.type === "part") parts.push(event.part);
    else if (event.type === "end") end = event;
  }
  const { order = [], ...ids } = (end.tail ?? {}) as Pick<Ended, "responseId" | "requestId"> & { order?: JsonObject[] };
  // A provider wants its reasoning back before the text that it led to, though it arrives last in a stream.
  const rank = (part: Part): number => order.findIndex(({ id }) => id !== undefined && id === part.item?.id);
  const ranked = parts.every((part) => rank(part) >= 0);
  const sorted = parts.toSorted((a, b) =>
    ranked ? rank(a) - rank(b) : Number(b.kind === "reasoning") - Number(a.kind === "reasoning"),
  );
  const banister = interventionOf(end);
  return {
    output: sorted.map((part) => itemOf(part, order[rank(part)]?.phase)),
    usage: new Usage((end.usage ?? undefined) as protocol.UsageData | undefined),
    responseId: ids.responseId,
    requestId: ids.requestId,
    providerData: banister && { banister },
  };
}

/** Only Chat Completions' own reply says that it was cut short. With Responses, the SDK throws. */
function finishIn(raw: { choices?: { finish_reason?: string }[] } | undefined): string | undefined {
  return raw?.choices?.[0]?.finish_reason;
}

function partsOf(item: AgentOutputItem): Part[] {
  const id = item.id ?? null;
  if (item.type === "reasoning")
    return [{ kind: "reasoning", text: thoughtOf(item), item: toJson(withThought(item, "")) as JsonObject }];
  if (item.type === "function_call") {
    const kept = toJson({ id: item.id, namespace: item.namespace, providerData: signatureOf(item) }) as JsonObject;
    return [{ kind: "call", id: item.callId, name: item.name, args: item.arguments, item: kept }];
  }
  if (!("role" in item) || item.role !== "assistant") return [];
  const kind = item.content.some(({ type }) => type === "refusal") ? "refusal" : "text";
  return [{ kind, text: wordsOf(item), item: { id } }];
}

function itemOf(part: Part, phase: unknown): AgentOutputItem {
  if (part.kind === "reasoning") return withThought(part.item as protocol.ReasoningItem, part.text);
  if (part.kind === "call") {
    const { id: callId, name, args } = part;
    return { ...part.item, type: "function_call", callId, name, arguments: args as string, status: "completed" };
  }
  const { kind, text } = part;
  return {
    type: "message",
    role: "assistant",
    status: "completed",
    id: idOf(part),
    phase: phase as protocol.AssistantMessageItem["phase"],
    content: [kind === "refusal" ? { type: "refusal", refusal: text } : { type: "output_text", text }],
  };
}

function idOf({ item }: { item?: JsonObject | undefined }): string | undefined {
  return typeof item?.id === "string" ? item.id : undefined;
}
