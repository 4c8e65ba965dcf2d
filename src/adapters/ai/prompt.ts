import { type Json, toJson } from "../../core/json.js";
import { assertWholeHistory, cannotGate } from "../tools.js";
import { MEDIA_WITHHELD } from "../tools-results.js";
import { Fields } from "../wire/fields.js";
import type { Params, PromptMessage, PromptPart, ToolOutput } from "./types.js";

/** A copy of a model call's parameters, with its text gathered for checking. */
export function readParams(given: Params, allows: (tool: string) => boolean): { fields: Fields; params: Params } {
  for (const settings of Object.values(given.providerOptions ?? {})) assertWholeHistory(settings);
  const fields = new Fields();
  const tools = (given.tools ?? []).flatMap((tool) => {
    if (tool.type !== "function" || !tool.providerOptions?.banister) throw cannotGate(tool.name);
    if (!allows(tool.name)) return [];
    const copy = { ...tool };
    const { description, inputSchema, inputExamples } = tool;
    const author = tool.providerOptions.banister.dynamic ? "server" : undefined;
    fields.add(
      { kind: "definition", value: toJson({ description, inputSchema, inputExamples }), author },
      ({ value }) => Object.assign(copy, value),
    );
    return copy;
  });
  const prompt = given.prompt.map((message) => readMessage(fields, message));
  const offer = tools.length > 0 ? { tools } : { tools: undefined, toolChoice: undefined };
  // Raw chunks would carry the reply past the checks.
  const params = { ...given, ...offer, prompt, includeRawChunks: false };
  if (given.responseFormat?.type === "json") fields.own(params, "responseFormat");
  return { fields, params };
}

/** Some providers take system text only at the start. */
export function withInstructions(params: Params, content: string): Params {
  if (content === "") return params;
  const after = params.prompt.findIndex(({ role }) => role !== "system");
  return { ...params, prompt: params.prompt.toSpliced(after, 0, { role: "system", content }) };
}

/** What a tool's output says, without any media. */
export function dataOf(output: ToolOutput): Json {
  if (output.type === "execution-denied") return output.reason ?? "The call was denied.";
  if (output.type !== "content") return output.value as Json;
  return output.value.map((part) => (part.type === "text" ? part.text : MEDIA_WITHHELD)).join("\n");
}

function readMessage(fields: Fields, given: PromptMessage): PromptMessage {
  if (given.role === "system") {
    const message = { ...given };
    fields.text("system", message, "content");
    return message;
  }
  const message = { ...given, content: given.content.map((part): PromptPart => ({ ...part })) };
  if (given.role === "user") {
    if (message.content.some(({ type }) => type !== "text")) fields.add({ kind: "media" });
    // It stays a list even when it is empty, which the provider needs.
    if (message.content.length > 0) fields.joined({ kind: "user" }, message, "content");
    return message as PromptMessage;
  }
  for (const part of message.content) readPart(fields, message, part);
  return message as PromptMessage;
}

function readPart(fields: Fields, message: { content: PromptPart[] }, part: PromptPart): void {
  if (part.type === "text") fields.text("assistant", part, "text");
  else if (part.type === "tool-call") fields.call(part.toolCallId, part as { input: Json }, "input");
  else if (part.type === "reasoning") {
    if (part.text === "") return;
    fields.add({ kind: "reasoning", text: part.text }, ({ text }) => {
      part.text = text;
      if (text === "") message.content = message.content.filter((other) => other !== part);
    });
  } else if (part.type === "tool-result") {
    const value = dataOf(part.output);
    const text = typeof value === "string" ? value : JSON.stringify(value);
    const error = part.output.type.startsWith("error");
    fields.add({ kind: "result", id: part.toolCallId, text, error }, (checked) => {
      part.output = { type: error ? "error-text" : "text", value: checked.text };
    });
  } else if (part.type !== "tool-approval-response") fields.add({ kind: "media" });
}
