import type { Json, JsonObject } from "../../core/json.js";
import { errorObject } from "./errors.js";
import {
  type End,
  frame,
  ownId,
  type Part,
  type ReplyEvent,
  type Start,
  type WireFormat,
  type WireRequest,
} from "./format.js";
import { readReply, streamReader } from "./responses-reply.js";
import { readResponsesRequest, reasoningFields } from "./responses-request.js";

/** What a response repeats of its request. The upstream's copy would show the masked text and Banister's notices. */
const ECHOED: JsonObject = {
  instructions: null,
  metadata: {},
  tools: [],
  tool_choice: "auto",
  parallel_tool_calls: true,
  temperature: null,
  top_p: null,
  max_output_tokens: null,
  reasoning: null,
  text: { format: { type: "text" } },
};

const NO_USAGE = {
  input_tokens: 0,
  input_tokens_details: { cached_tokens: 0 },
  output_tokens: 0,
  output_tokens_details: { reasoning_tokens: 0 },
  total_tokens: 0,
};

function opening({ head }: Start, { given, model }: WireRequest): JsonObject {
  const echoed = Object.entries(ECHOED).map(([name, fallback]) => [name, given[name] ?? fallback]);
  return {
    id: head.id ?? ownId("resp_"),
    object: "response",
    created_at: Math.floor(Date.now() / 1000),
    model,
    ...Object.fromEntries(echoed),
    ...head,
    status: "in_progress",
    error: null,
    incomplete_details: null,
    output: [],
    usage: null,
  };
}

function closing(opened: JsonObject, output: JsonObject[], { finish, usage, tail }: End): JsonObject {
  const status = finish[0] === "incomplete" ? "incomplete" : "completed";
  return { ...opened, status, output, usage: usage ?? NO_USAGE, ...tail };
}

function contentOf(kind: "text" | "refusal", text: string, logprobs: Json = []): JsonObject {
  return kind === "text"
    ? { type: "output_text", text, annotations: [], logprobs }
    : { type: "refusal", refusal: text };
}

function itemOf(part: Part): JsonObject {
  const { field, ...ids } = part.item ?? {};
  if (part.kind === "reasoning")
    return { type: "reasoning", id: ownId("rs_"), ...ids, ...reasoningFields(field, part.text) } as JsonObject;
  if (part.kind === "call") {
    const { id: call_id, name, args } = part;
    const fields = { call_id, name, arguments: JSON.stringify(args), status: "completed" };
    return { type: "function_call", id: ownId("fc_"), ...ids, ...fields };
  }
  const content = [contentOf(part.kind, part.text, part.logprobs)];
  return { type: "message", id: ownId("msg_"), ...ids, role: "assistant", status: "completed", content };
}

function streamWriter(request: WireRequest): (event: ReplyEvent) => string {
  const output: JsonObject[] = [];
  let opened: JsonObject = {};
  let current: JsonObject | undefined;
  let sequence_number = 0;
  const emit = (type: string, fields: object): string =>
    frame({ type: `response.${type}`, sequence_number: sequence_number++, ...fields });
  const emitInItem = (type: string, fields: object): string =>
    emit(type, { item_id: current?.id, output_index: output.length, ...fields });
  const add = (done: JsonObject, empty: JsonObject): string => {
    current = done;
    return emit("output_item.added", { output_index: output.length, item: { ...done, ...empty } });
  };
  const openMessage = (kind: "text" | "refusal", ids: JsonObject | undefined): string =>
    current
      ? ""
      : add(itemOf({ kind, text: "", item: ids }), { status: "in_progress", content: [] }) +
        emitInItem("content_part.added", { content_index: 0, part: contentOf(kind, "") });
  const textDelta = (delta: string): string =>
    emitInItem("output_text.delta", { content_index: 0, delta, logprobs: [] });

  const fill = (part: Part): string[] => {
    if (part.kind === "reasoning") {
      const added = add(itemOf(part), { summary: [] });
      if (part.item?.field !== "summary" || part.text === "") return [added];
      const summary = (type: string, fields: object): string =>
        emitInItem(`reasoning_summary_${type}`, { summary_index: 0, ...fields });
      return [
        added,
        summary("part.added", { part: { type: "summary_text", text: "" } }),
        summary("text.delta", { delta: part.text }),
        summary("text.done", { text: part.text }),
        summary("part.done", { part: { type: "summary_text", text: part.text } }),
      ];
    }
    if (part.kind === "call") {
      const text = JSON.stringify(part.args);
      return [
        add(itemOf(part), { status: "in_progress", arguments: "" }),
        emitInItem("function_call_arguments.delta", { delta: text }),
        emitInItem("function_call_arguments.done", { name: part.name, arguments: text }),
      ];
    }
    const { kind, text, streamed } = part;
    const frames = [openMessage(kind, part.item)];
    if (kind === "refusal") {
      frames.push(emitInItem("refusal.delta", { content_index: 0, delta: text }));
      frames.push(emitInItem("refusal.done", { content_index: 0, refusal: text }));
    } else {
      if (!streamed) frames.push(textDelta(text));
      frames.push(emitInItem("output_text.done", { content_index: 0, text, logprobs: [] }));
    }
    current = { ...current, content: [contentOf(kind, text)] };
    return [...frames, emitInItem("content_part.done", { content_index: 0, part: contentOf(kind, text) })];
  };

  return (event) => {
    if (event.type === "start") {
      opened = opening(event, request);
      return emit("created", { response: opened }) + emit("in_progress", { response: opened });
    }
    if (event.type === "delta") return openMessage("text", event.item) + textDelta(event.text);
    if (event.type === "end") {
      const closed = closing(opened, output, event);
      return emit(String(closed.status), { response: closed });
    }
    const frames = fill(event.part).join("") + emit("output_item.done", { output_index: output.length, item: current });
    output.push(current as JsonObject);
    current = undefined;
    return frames;
  };
}

/** OpenAI Responses. */
export const responses: WireFormat = {
  readRequest: readResponsesRequest,
  readReply,
  streamReader,
  writeReply: ({ start, choices, end }, request) => closing(opening(start, request), choices.flat().map(itemOf), end),
  streamWriter,
  writeError: (error) => ({ error: errorObject(error) }),
  // The official clients raise only on an `error` field; the event's own type has the fields at its top.
  writeStreamError: (error) => frame({ ...errorObject(error), type: "error", error: errorObject(error) }),
};
