import { z } from "zod";
import { isRecord, type JsonObject } from "../../core/json.js";
import { DetailedRefusal, parseRequest } from "./errors.js";
import { Fields, HIDDEN_HISTORY, textAt, withParagraph } from "./fields.js";
import type { WireRequest } from "./format.js";
import { anyObject, cacheHint, sealed, textOr, token, words } from "./schemas.js";

const cache_control = cacheHint;
const citations = z.object({ enabled: z.boolean().optional() }).nullish();
const text = z.object({ type: z.literal("text"), text: z.string(), cache_control });
const image = z.object({ type: z.literal("image"), source: anyObject, cache_control });
const document = z.object({
  type: z.literal("document"),
  source: z.discriminatedUnion("type", [
    z.object({ type: z.literal("text"), media_type: token, data: z.string() }),
    z.object({ type: z.literal("content"), content: textOr(text) }),
    z.looseObject({ type: z.enum(["base64", "url", "file"]) }),
  ]),
  title: words,
  context: words,
  citations,
  cache_control,
});
const searchResult = z.object({
  type: z.literal("search_result"),
  source: z.string(),
  title: z.string(),
  content: z.array(text),
  citations,
  cache_control,
});
const attachment = z.discriminatedUnion("type", [text, image, document, searchResult]);
const toolResult = z.object({
  type: z.literal("tool_result"),
  tool_use_id: token,
  content: textOr(attachment).optional(),
  is_error: z.boolean().optional(),
  status: z.enum(["completed", "failed"]).optional(),
  cache_control,
});
const replyBlock = z.discriminatedUnion("type", [
  text,
  z.object({ type: z.literal("thinking"), thinking: z.string(), signature: sealed }),
  z.object({ type: z.literal("redacted_thinking"), data: sealed }),
  z.object({ type: z.literal("tool_use"), id: token, name: token, input: anyObject, cache_control }),
]);

const message = z.discriminatedUnion("role", [
  z.object({ role: z.literal("system"), content: textOr(text) }),
  z.object({ role: z.literal("user"), content: textOr(z.discriminatedUnion("type", [attachment, toolResult])) }),
  z.object({ role: z.literal("assistant"), content: textOr(replyBlock) }),
]);
type Message = z.infer<typeof message>;

/** Anthropic defines these tools, but the client runs them. */
const CLIENT_TOOL_TYPE = /^(custom|(bash|text_editor|memory)_\d+)$/;

const schema = z.object({
  model: z.string().optional(),
  system: textOr(text).nullish(),
  messages: z.array(message),
  stream: z.boolean().nullish(),
  tools: z.array(z.looseObject({ type: z.string().regex(CLIENT_TOOL_TYPE).nullish(), name: token })).nullish(),
});

const SETTINGS = [
  ...["tool_choice", "output_config", "output_format", "thinking", "stop_sequences", "metadata", "cache_control"],
  ...["service_tier", "speed", "inference_geo", "user_profile_id", "workspace_id"],
];

const NO_THREADS = { error_code: "thread_unsupported_request", unsupported: ["thread"] };

/** Reads an Anthropic Messages request. */
export function readMessagesRequest(given: JsonObject): WireRequest {
  // Told this, the official tool runner sends the whole history from then on.
  if (given.thread) throw new DetailedRefusal("Banister cannot inspect `thread`.", HIDDEN_HISTORY, NO_THREADS);
  const fields = new Fields();
  const settings = fields.settings(given, schema.shape, SETTINGS);
  const body = parseRequest(schema, given);
  const { tool_choice, output_config, output_format, metadata } = given;
  fields.definition(body, "tools");
  fields.each("system", body, "system");
  for (const each of body.messages) {
    if (each.role === "user") readUser(fields, each);
    else if (each.role === "assistant") readAssistant(fields, each);
    else fields.each("system", each, "content");
  }
  return {
    given,
    model: body.model ?? "",
    stream: body.stream === true,
    structured: Boolean(output_format ?? (isRecord(output_config) && output_config.format)),
    offered: isRecord(tool_choice) && tool_choice.type === "none" ? [] : (body.tools ?? []).map(({ name }) => name),
    user: isRecord(metadata) ? textAt(metadata.user_id) : undefined,
    entries: fields.entries,
    write(instructions) {
      fields.putBack();
      const system = instructions ? withParagraph(body.system, instructions) : body.system;
      return { ...settings(), ...body, system } as JsonObject;
    },
  };
}

function readUser(fields: Fields, each: Extract<Message, { role: "user" }>): void {
  const blocks = typeof each.content === "string" ? [] : each.content;
  for (const block of blocks) {
    if (block.type !== "tool_result") readAttachment(fields, block);
    else {
      for (const inner of Array.isArray(block.content) ? block.content : []) readAttachment(fields, inner);
      const error = block.is_error || block.status === "failed";
      fields.joined({ kind: "result", id: block.tool_use_id, error }, block, "content");
    }
  }
  // Results travel in a user message, but the user has said nothing.
  const onlyResults = blocks.some(({ type }) => type === "tool_result") && !blocks.some(({ type }) => type === "text");
  if (!onlyResults) fields.joined({ kind: "user" }, each, "content");
}

function readAttachment(fields: Fields, block: z.infer<typeof attachment>): void {
  if (block.type === "text") return;
  if (block.type === "image") fields.add({ kind: "media" });
  else if (block.type === "search_result") {
    for (const key of ["title", "source"] as const) fields.text("document", block, key);
    fields.each("document", block, "content");
  } else {
    for (const key of ["title", "context"] as const) fields.text("document", block, key);
    const { source } = block;
    if (source.type === "text") fields.text("document", source, "data");
    else if (source.type === "content") fields.each("document", source, "content");
    else fields.add({ kind: "media" });
  }
}

function readAssistant(fields: Fields, each: Extract<Message, { role: "assistant" }>): void {
  const { content } = each;
  const unfit = new Set<object>();
  fields.text("assistant", each, "content");
  for (const block of typeof content === "string" ? [] : content) {
    if (block.type === "text") fields.text("assistant", block, "text");
    else if (block.type === "tool_use") fields.call(block.id, block, "input");
    else if (block.type === "redacted_thinking") fields.add({ kind: "reasoning", text: "", seal: block.data });
    else {
      fields.add({ kind: "reasoning", text: block.thinking, seal: block.signature }, (checked) => {
        // Its signature would not fit, and the upstream would refuse this history for ever.
        if (checked.text === "" && block.thinking !== "") unfit.add(block);
        block.thinking = checked.text;
      });
    }
  }
  if (typeof content === "string") return;
  fields.afterwards(() => {
    each.content = content.filter((block) => !unfit.has(block));
  });
}
