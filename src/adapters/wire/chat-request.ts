import { z } from "zod";
import { isRecord, type JsonObject } from "../../core/json.js";
import { badRequest, parseRequest } from "./errors.js";
import { Fields, textAt, withParagraph } from "./fields.js";
import type { WireRequest } from "./format.js";
import { absent, anyObject, cacheHint, textOr, token } from "./schemas.js";

const text = z.object({
  type: z.literal("text"),
  text: z.string(),
  cache_control: cacheHint,
  prompt_cache_breakpoint: cacheHint,
});
const media = [
  z.object({ type: z.literal("image_url"), image_url: anyObject }),
  z.object({ type: z.literal("input_audio"), input_audio: anyObject }),
  z.object({ type: z.literal("file"), file: anyObject }),
] as const;
const refusal = z.object({ type: z.literal("refusal"), refusal: z.string() });
const call = z.object({
  type: z.literal("function").default("function"),
  id: token,
  function: z.object({ name: token, arguments: z.string() }),
});
const name = z.string().nullish();

const message = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["system", "developer"]), name, content: textOr(text) }),
  z.object({ role: z.literal("user"), name, content: textOr(z.discriminatedUnion("type", [text, ...media])) }),
  z.object({ role: z.literal("tool"), tool_call_id: token, content: textOr(text) }),
  z.object({
    role: z.literal("assistant"),
    name,
    content: textOr(z.discriminatedUnion("type", [text, refusal])).nullish(),
    refusal: z.string().nullish(),
    reasoning_content: z.string().nullish(),
    tool_calls: z.array(call).nullish(),
    function_call: absent,
    audio: absent,
  }),
]);

const schema = z.object({
  model: z.string().optional(),
  messages: z.array(message),
  stream: z.boolean().nullish(),
  stream_options: z.record(token, z.boolean()).nullish(),
  tools: z.array(z.object({ type: z.literal("function"), function: z.looseObject({ name: token }) })).nullish(),
});

const SETTINGS = [
  ...["tool_choice", "response_format", "prediction", "stop", "logit_bias", "modalities", "metadata", "user"],
  ...["safety_identifier", "prompt_cache_key", "prompt_cache_options", "prompt_cache_retention", "service_tier"],
  ...["reasoning_effort", "verbosity"],
  // What compatible servers add.
  ...["reasoning", "thinking", "chat_template_kwargs", "provider"],
];

/** Reads a Chat Completions request. */
export function readChatRequest(given: JsonObject): WireRequest {
  const fields = new Fields();
  const settings = fields.settings(given, schema.shape, SETTINGS);
  const body = parseRequest(schema, given);
  const tools = body.tools ?? [];
  if (tools.length > 0 && Number(given.n ?? 1) > 1)
    throw badRequest("Calls in several choices cannot all be released.", "With `tools`, leave `n` at 1.");
  fields.definition(body, "tools");
  for (const each of body.messages) readMessage(fields, each);
  return {
    given,
    model: body.model ?? "",
    stream: body.stream === true,
    structured: isRecord(given.response_format) && given.response_format.type !== "text",
    offered: given.tool_choice === "none" ? [] : tools.map((tool) => tool.function.name),
    user: textAt(given.safety_identifier) ?? textAt(given.user),
    entries: fields.entries,
    write(instructions) {
      fields.putBack();
      const usage = body.stream && { stream_options: { ...body.stream_options, include_usage: true } };
      return { ...settings(), ...body, ...usage, messages: instructed(body.messages, instructions) } as JsonObject;
    },
  };
}

type Message = z.infer<typeof message>;

function readMessage(fields: Fields, each: Message): void {
  if (each.role === "tool") {
    fields.joined({ kind: "result", id: each.tool_call_id }, each, "content");
    return;
  }
  fields.definition(each, "name");
  if (each.role === "user") {
    if (Array.isArray(each.content) && each.content.some(({ type }) => type !== "text")) fields.add({ kind: "media" });
    fields.joined({ kind: "user" }, each, "content");
  } else if (each.role === "assistant") {
    if (each.reasoning_content) {
      fields.add({ kind: "reasoning", text: each.reasoning_content }, (checked) => {
        each.reasoning_content = checked.text;
      });
    }
    fields.each("assistant", each, "content");
    fields.text("assistant", each, "refusal");
    for (const { id, function: called } of each.tool_calls ?? []) fields.call(id, called, "arguments");
  } else fields.each("system", each, "content");
}

/** Many servers take one system message, and only at the start. */
function instructed(messages: Message[], instructions: string): object[] {
  if (instructions === "") return messages;
  const [first, ...rest] = messages;
  if (first?.role !== "system" && first?.role !== "developer")
    return [{ role: "system", content: instructions }, ...messages];
  return [{ ...first, content: withParagraph(first.content, instructions) }, ...rest];
}
