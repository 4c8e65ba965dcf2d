import { z } from "zod";
import { isRecord, type JsonObject } from "../../core/json.js";
import { parseRequest } from "./errors.js";
import { Fields, textAt, withParagraph } from "./fields.js";
import { OWN_ID_MARK, type WireRequest } from "./format.js";
import { cacheHint, sealed, textOr, token } from "./schemas.js";

const textParts = [
  z.object({ type: z.literal("input_text"), text: z.string(), prompt_cache_breakpoint: cacheHint }),
  z.object({ type: z.literal("output_text"), text: z.string() }),
] as const;
// An image or a file is refused unless the application allows it, and then goes on as it is.
const media = z.looseObject({
  type: z.enum(["input_image", "input_file", "input_audio"]),
  text: z.undefined().optional(),
});
const refusal = z.object({ type: z.literal("refusal"), refusal: z.string() });
const itemFields = { id: token.nullish(), status: token.nullish() };

export const reasoningItem = z.object({
  type: z.literal("reasoning"),
  id: token.nullish(),
  summary: z.array(z.object({ type: z.literal("summary_text"), text: z.string() })).default([]),
  content: z.array(z.object({ type: z.literal("reasoning_text"), text: z.string() })).nullish(),
  encrypted_content: sealed.nullish(),
});
type ReasoningItem = z.infer<typeof reasoningItem>;

const item = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("message").optional(),
    ...itemFields,
    role: z.enum(["system", "developer", "user", "assistant"]),
    phase: token.nullish(),
    content: textOr(z.discriminatedUnion("type", [...textParts, refusal, media])),
  }),
  z.object({ type: z.literal("function_call"), ...itemFields, call_id: token, name: token, arguments: z.string() }),
  z.object({
    type: z.literal("function_call_output"),
    ...itemFields,
    call_id: token,
    output: textOr(z.discriminatedUnion("type", [...textParts, media])),
  }),
  reasoningItem,
]);
type Item = z.infer<typeof item>;

const schema = z.object({
  model: z.string().optional(),
  instructions: z.string().nullish(),
  input: textOr(item),
  stream: z.boolean().nullish(),
  stream_options: z.record(token, z.boolean()).nullish(),
  tools: z.array(z.looseObject({ type: z.literal("function"), name: token })).nullish(),
});

const SETTINGS = [
  ...["tool_choice", "text", "reasoning", "include", "truncation", "metadata", "user", "safety_identifier"],
  ...["prompt_cache_key", "prompt_cache_options", "prompt_cache_retention", "service_tier"],
];

/** Reads a Responses request. */
export function readResponsesRequest(given: JsonObject): WireRequest {
  const fields = new Fields();
  const settings = fields.settings(given, schema.shape, SETTINGS);
  const body = parseRequest(schema, given);
  const format = isRecord(given.text) && given.text.format;
  fields.definition(body, "tools");
  fields.text("system", body, "instructions");
  if (typeof body.input === "string") fields.text("user", body, "input");
  else for (const each of body.input) readItem(fields, each);
  return {
    given,
    model: body.model ?? "",
    stream: body.stream === true,
    structured: isRecord(format) && format.type !== "text",
    offered: given.tool_choice === "none" ? [] : (body.tools ?? []).map(({ name }) => name),
    user: textAt(given.safety_identifier) ?? textAt(given.user),
    entries: fields.entries,
    write(more) {
      fields.putBack();
      const input = typeof body.input === "string" ? body.input : forUpstream(body.input);
      const instructions = more ? withParagraph(body.instructions, more) : body.instructions;
      return { ...settings(), ...body, input, instructions } as JsonObject;
    },
  };
}

/** A reasoning item's text, from its summary or else its content. */
export function reasoningOf({ summary, content }: ReasoningItem): { field: "summary" | "content"; text: string } {
  const field = summary.length > 0 || !content?.length ? "summary" : "content";
  return { field, text: (field === "summary" ? summary : (content ?? [])).map(({ text }) => text).join("\n\n") };
}

export function reasoningFields(field: unknown, text: string): Pick<ReasoningItem, "summary" | "content"> {
  if (text === "") return { summary: [] };
  return field === "content"
    ? { summary: [], content: [{ type: "reasoning_text", text }] }
    : { summary: [{ type: "summary_text", text }] };
}

function readItem(fields: Fields, each: Item): void {
  if (each.type === "function_call") fields.call(each.call_id, each, "arguments");
  else if (each.type === "reasoning") {
    const { field, text } = reasoningOf(each);
    fields.add({ kind: "reasoning", text, seal: each.encrypted_content ?? each.id ?? undefined }, (checked) =>
      Object.assign(each, { content: undefined }, reasoningFields(field, checked.text)),
    );
  } else {
    const content = each.type === "function_call_output" ? each.output : each.content;
    const parts = typeof content === "string" ? [] : content;
    if (parts.some((part) => media.safeParse(part).success)) fields.add({ kind: "media" });
    if (each.type === "function_call_output") fields.joined({ kind: "result", id: each.call_id }, each, "output");
    else if (each.role !== "user") fields.each(each.role === "assistant" ? "assistant" : "system", each, "content");
    else {
      for (const part of parts) if (part.type === "refusal") fields.text("document", part, "refusal");
      fields.joined({ kind: "user" }, each, "content");
    }
  }
}

/** The upstream knows no id of Banister's, and refuses reasoning whose next item was withheld. */
function forUpstream(items: Item[]): Item[] {
  const isOwn = (each: Item | undefined): boolean => each?.id?.includes(OWN_ID_MARK) ?? false;
  return items.flatMap((each, index) => {
    if (each.type === "reasoning" && isOwn(items[index + 1])) return [];
    return isOwn(each) ? { ...each, id: undefined } : each;
  });
}
