import { type AIMessage, AIMessageChunk, type ContentBlock, type UsageMetadata } from "@langchain/core/messages";
import { type JsonObject, toJson } from "../../core/json.js";
import { parseObject } from "../history-tools.js";
import { interventionOf } from "../tools-turn.js";
import { type End, type Part, partEvent, type Reply, type ReplyEvent } from "../wire/format.js";
import { blocksOf, isThought, signaturesOf, THOUGHT_FIELDS, textOf } from "./messages.js";

type Answer = AIMessage | AIMessageChunk;

/** The rest of a reply's metadata can repeat its unchecked text. */
const PLAIN_METADATA = ["model_name", "model", "model_provider", "finish_reason", "stop_reason"];

/** A call to a tool that `isAnswer` is the reply itself, in a structure, so it is checked as text. */
export function eventsOf(answer: Answer, isAnswer: (tool: string) => boolean): ReplyEvent[] {
  return [
    ...thoughtsOf(answer),
    partEvent({ kind: "text", text: textOf(answer.content) }),
    ...restOf(answer, isAnswer),
  ];
}

export async function* streamedEventsOf(
  chunks: AsyncIterable<AIMessageChunk>,
  isAnswer: (tool: string) => boolean,
): AsyncGenerator<ReplyEvent> {
  let whole: AIMessageChunk | undefined;
  let speaking = false;
  for await (const chunk of chunks) {
    whole = whole?.concat(chunk) ?? chunk;
    const text = textOf(chunk.content);
    if (text === "") continue;
    // Providers want reasoning back before the text.
    if (!speaking) yield* thoughtsOf(whole);
    speaking = true;
    yield { type: "delta", text };
  }
  if (whole && !speaking) yield* thoughtsOf(whole);
  if (whole) yield* restOf(whole, isAnswer);
}

export async function* chunksOf(reply: Reply): AsyncGenerator<AIMessageChunk> {
  let thoughts = 0;
  let calls = 0;
  // Text merges into one block after reasoning only if it has an index.
  const words = (text: string): AIMessageChunk =>
    new AIMessageChunk({ content: thoughts === 0 ? text : [{ type: "text", text, index: thoughts }] });
  const call = (id: string, name: string, args: string): AIMessageChunk =>
    new AIMessageChunk({
      content: "",
      tool_call_chunks: [{ type: "tool_call_chunk", index: calls++, id, name, args }],
    });
  const chunkOf = (part: Part): AIMessageChunk => {
    if (part.kind === "call") return call(part.id, part.name, JSON.stringify(part.args));
    if (part.kind === "reasoning") {
      const block = part.item as ContentBlock;
      const field = THOUGHT_FIELDS[block.type];
      return new AIMessageChunk({ content: [{ ...block, ...(field && { [field]: part.text }), index: thoughts++ }] });
    }
    const answer = part.kind === "text" && part.item;
    return answer ? call(String(answer.id), String(answer.name), part.text) : words(part.text);
  };
  for await (const event of reply) {
    if (event.type === "delta") yield words(event.text);
    else if (event.type === "end") yield lastChunk(event);
    else if (event.type === "part" && !("streamed" in event.part && event.part.streamed)) yield chunkOf(event.part);
  }
}

function thoughtsOf({ content }: Answer): ReplyEvent[] {
  return blocksOf(content)
    .filter(isThought)
    .map((block) => {
      const { [THOUGHT_FIELDS[block.type] as string]: text = "", ...item } = block;
      return partEvent({ kind: "reasoning", text: String(text), item: item as JsonObject });
    });
}

function restOf(answer: Answer, isAnswer: (tool: string) => boolean): ReplyEvent[] {
  // LangChain completes arguments that were cut short, so that 1000 could become 10.
  const pieces = "tool_call_chunks" in answer ? (answer.tool_call_chunks ?? []) : [];
  const broken = new Set(pieces.filter(({ args }) => args && !parseObject(args)).map(({ id }) => id));
  const calls = (answer.tool_calls ?? [])
    .filter(({ id }) => !broken.has(id))
    .map(({ id = "", name, args }) =>
      isAnswer(name)
        ? partEvent({ kind: "text", text: JSON.stringify(args), item: { id, name } })
        : partEvent({ kind: "call", id, name, args: toJson(args) }),
    );
  const metadata: Record<string, unknown> = answer.response_metadata;
  const plain = Object.fromEntries(PLAIN_METADATA.map((key) => [key, metadata[key]]));
  const model = [plain.model_name, plain.model].find((name) => typeof name === "string");
  const tail = toJson({ metadata: plain, signatures: signaturesOf(answer) }) as JsonObject;
  return [
    ...calls,
    {
      type: "end",
      finish: [String(plain.finish_reason ?? plain.stop_reason ?? "")],
      model,
      usage: toJson(answer.usage_metadata),
      tail,
    },
  ];
}

function lastChunk(end: End): AIMessageChunk {
  const { metadata, signatures } = (end.tail ?? {}) as Record<string, JsonObject | undefined>;
  const banister = interventionOf(end);
  return new AIMessageChunk({
    content: "",
    usage_metadata: (end.usage ?? undefined) as UsageMetadata | undefined,
    additional_kwargs: signatures,
    response_metadata: { ...metadata, ...(banister && { banister }) },
  });
}
