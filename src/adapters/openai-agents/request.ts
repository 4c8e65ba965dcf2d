import type { AgentInputItem, ModelRequest, protocol } from "@openai/agents";
import { invalidOption } from "../../core/errors.js";
import { type JsonObject, toJson } from "../../core/json.js";
import { assertWholeHistory } from "../tools.js";
import { Fields } from "../wire/fields.js";

/** What the application wrote itself. */
export interface Own {
  /** Any other tool comes from an MCP server. */
  tools: readonly { name: string }[];
  /** The SDK's answers to handoffs. */
  transfers: ReadonlySet<string>;
}

/** A copy of a request, with its text gathered for checking. `write` gives it back with more system text. */
export function readRequest(
  given: ModelRequest,
  allows: (tool: string) => boolean,
  own: Own,
): { fields: Fields; write(instructions: string): ModelRequest } {
  if (given.prompt) throw invalidOption("Banister cannot inspect a stored `prompt`.", "Give the agent `instructions`.");
  assertWholeHistory(given);
  const fields = new Fields();
  const system = { text: given.systemInstructions };
  fields.text("system", system, "text");
  const tools = given.tools.flatMap((tool) => {
    if (tool.type !== "function" || !allows(tool.name)) return [];
    const copy = { ...tool };
    const value = toJson({ description: tool.description, parameters: tool.parameters });
    const author = own.tools.some(({ name }) => name === tool.name) ? undefined : "server";
    fields.add({ kind: "definition", value, author }, (checked) => Object.assign(copy, checked.value));
    return copy;
  });
  const worded = { outputType: given.outputType, handoffs: given.handoffs };
  if (given.outputType !== "text") fields.own(worded, "outputType");
  if (given.handoffs.length > 0) fields.own(worded, "handoffs");
  const items: AgentInputItem[] =
    typeof given.input === "string" ? [{ role: "user", content: given.input }] : given.input;
  const input = new Set(items.map((item) => ({ ...item })));
  for (const item of input) readItem(fields, item, own, () => input.delete(item));
  const write = (instructions: string): ModelRequest => ({
    ...given,
    ...worded,
    systemInstructions: [system.text, instructions].filter(Boolean).join("\n\n") || undefined,
    tools,
    input: [...input],
  });
  return { fields, write };
}

/** Provider data is merged into the request, where it could replace checked text. Gemini needs its signature back. */
export function signatureOf({ providerData }: { providerData?: Record<string, unknown> }): JsonObject | undefined {
  return providerData?.extra_content ? { extra_content: toJson(providerData.extra_content) } : undefined;
}

export function wordsOf({ content }: protocol.AssistantMessageItem): string {
  return content.map((part) => ("text" in part ? part.text : "refusal" in part ? part.refusal : "")).join("");
}

export function thoughtOf({ content, rawContent }: protocol.ReasoningItem): string {
  return (rawContent?.length ? rawContent : content).map(({ text }) => text).join("\n");
}

export function withThought(item: protocol.ReasoningItem, text: string): protocol.ReasoningItem {
  if (item.rawContent?.length) return { ...item, content: [], rawContent: [{ type: "reasoning_text", text }] };
  return { ...item, content: text === "" ? [] : [{ type: "input_text", text }] };
}

function readItem(fields: Fields, item: AgentInputItem, own: Own, drop: () => void): void {
  if (item.type === "reasoning") {
    if (thoughtOf(item) === "") return;
    fields.add({ kind: "reasoning", text: thoughtOf(item) }, ({ text }) =>
      text === "" ? drop() : Object.assign(item, withThought(item, text)),
    );
    return;
  }
  item.providerData = signatureOf(item);
  if (item.type === "function_call") fields.call(item.callId, item, "arguments");
  else if (item.type === "function_call_result") {
    const texts = [item.output]
      .flat()
      .map((part) => (typeof part === "string" ? part : "text" in part ? part.text : ""));
    const put = ({ text }: { text: string }): void => {
      item.output = text;
    };
    const text = texts.join("\n");
    if (own.transfers.has(text)) put({ text });
    else fields.add({ kind: "result", id: item.callId, text }, put);
  } else if (!("role" in item)) {
    throw invalidOption(`Banister cannot inspect a \`${item.type}\` item.`, "Keep to messages and function calls.");
  } else if (item.role === "system") fields.text("system", item, "content");
  else if (item.role === "assistant") {
    fields.add({ kind: "assistant", text: wordsOf(item) }, ({ text }) => {
      item.content = [{ type: "output_text", text }];
    });
  } else {
    if (Array.isArray(item.content)) {
      item.content = item.content.map((part) => ({ ...part, providerData: undefined }));
      if (item.content.some(({ type }) => type !== "input_text")) fields.add({ kind: "media" });
    }
    fields.joined({ kind: "user" }, item, "content");
  }
}
