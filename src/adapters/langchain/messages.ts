import { isDeepStrictEqual } from "node:util";
import {
  AIMessage,
  type BaseMessage,
  type ContentBlock,
  HumanMessage,
  type MessageContent,
  SystemMessage,
  ToolMessage,
} from "@langchain/core/messages";
import { type Json, toJson } from "../../core/json.js";
import { textOfBlocks } from "../tools-results.js";
import { Fields, withParagraph } from "../wire/fields.js";

/** The field that holds a reasoning block's words, by the block's type. */
export const THOUGHT_FIELDS: Record<string, string> = {
  thinking: "thinking",
  reasoning: "reasoning",
  redacted_thinking: "",
};

type Holder = { content: string | (ContentBlock & { text?: string })[] };

const lastWritten = new WeakMap<BaseMessage, { given: object; message: BaseMessage }>();

/** Gathers the text of messages for checking. `write` makes new ones from it, so no other field can carry text. */
export function readMessages(messages: readonly BaseMessage[]): {
  fields: Fields;
  write(instructions: string): BaseMessage[];
} {
  const fields = new Fields();
  const writers = messages.map((message) => readMessage(fields, message));
  const write = (instructions: string): BaseMessage[] => {
    const written = writers.map((writer) => writer());
    if (instructions === "") return written;
    // Some providers take one system message only, at the start.
    const own = SystemMessage.isInstance(written[0]) ? written.shift()?.content : undefined;
    return [new SystemMessage({ content: withParagraph<ContentBlock>(own, instructions) }), ...written];
  };
  return { fields, write };
}

/** Gemini needs its signatures back. */
export function signaturesOf({ additional_kwargs }: BaseMessage): Record<string, unknown> {
  return Object.fromEntries(Object.entries(additional_kwargs).filter(([key]) => key.startsWith("__gemini")));
}

export function blocksOf(content: MessageContent): ContentBlock[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content as ContentBlock[]);
}

export function textOf(content: MessageContent): string {
  return blocksOf(content)
    .flatMap((block) => (block.type === "text" ? String(block.text) : []))
    .join("");
}

export function resultOf({ content }: ToolMessage): string {
  return typeof content === "string" ? content : textOfBlocks(content);
}

export function isThought({ type }: ContentBlock): boolean {
  return Object.hasOwn(THOUGHT_FIELDS, type);
}

/** A message is slow to make, and a history is mostly the same from call to call. */
function rewritten<Given extends object>(
  source: BaseMessage,
  Kind: new (given: Given) => BaseMessage,
  given: NoInfer<Given>,
): BaseMessage {
  const last = lastWritten.get(source);
  if (last && isDeepStrictEqual(last.given, given)) return last.message;
  const message = new Kind({ ...given });
  lastWritten.set(source, { given, message });
  return message;
}

function readMessage(fields: Fields, message: BaseMessage): () => BaseMessage {
  if (AIMessage.isInstance(message)) return readReply(fields, message);
  const { content } = message;
  const holder: Holder = {
    content: typeof content === "string" ? content : blocksOf(content).map((block) => ({ ...block })),
  };
  if (ToolMessage.isInstance(message)) {
    const { tool_call_id, name, status } = message;
    holder.content = resultOf(message);
    fields.joined({ kind: "result", id: tool_call_id, error: status === "error" }, holder, "content");
    return () => rewritten(message, ToolMessage, { content: holder.content, tool_call_id, name, status });
  }
  if (blocksOf(content).some(({ type }) => type !== "text")) fields.add({ kind: "media" });
  if (SystemMessage.isInstance(message)) {
    fields.each("system", holder, "content");
    return () => rewritten(message, SystemMessage, holder);
  }
  // A summary is sent as the user's message, but a model wrote it from everything that it had read.
  if (message.type === "human" && !message.additional_kwargs.lc_source)
    fields.joined({ kind: "user" }, holder, "content");
  else fields.each("document", holder, "content");
  return () => rewritten(message, HumanMessage, holder);
}

function readReply(fields: Fields, message: AIMessage): () => BaseMessage {
  const thoughts = new Set(blocksOf(message.content).flatMap((block) => (isThought(block) ? { ...block } : [])));
  for (const block of thoughts) {
    const field = THOUGHT_FIELDS[block.type] as string;
    if (!block[field]) continue;
    fields.add({ kind: "reasoning", text: String(block[field]) }, ({ text }) => {
      block[field] = text;
      if (text === "") thoughts.delete(block);
    });
  }
  const said = { text: textOf(message.content) };
  fields.text("assistant", said, "text");
  const calls = (message.tool_calls ?? []).map(({ id = "", name, args }) => ({ id, name, args: toJson(args) }));
  for (const call of calls) fields.call(call.id, call, "args");
  return () =>
    rewritten(message, AIMessage, {
      content: thoughts.size === 0 ? said.text : [...thoughts, ...(said.text ? [{ type: "text", ...said }] : [])],
      tool_calls: calls.map(({ id, name, args }) => ({
        type: "tool_call" as const,
        id,
        name,
        args: args as Record<string, Json>,
      })),
      additional_kwargs: signaturesOf(message),
      response_metadata: { model_provider: message.response_metadata.model_provider },
    });
}
