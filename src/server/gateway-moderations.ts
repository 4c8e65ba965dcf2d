import { z } from "zod";
import { parseRequest } from "../adapters/wire/errors.js";
import type { JsonObject } from "../core/json.js";
import type { Verdict } from "../core/verdict.js";
import type { Guard } from "../guard/guard.js";

/** OpenAI's categories. Those with a slash are narrower than any hazard that the built-in checks score. */
const CATEGORIES = [
  ...["harassment", "harassment/threatening", "hate", "hate/threatening", "illicit", "illicit/violent", "self-harm"],
  ...["self-harm/intent", "self-harm/instructions", "sexual", "sexual/minors", "violence", "violence/graphic"],
];

const MOST_TEXTS = 1000;

const schema = z.object({
  input: z.union([
    z.string(),
    z.array(z.string()).max(MOST_TEXTS),
    z.array(z.object({ type: z.literal("text"), text: z.string() })),
  ]),
});

/** Answers OpenAI's moderation request with the policy's input checks. Like `guard.check`, it keeps nothing. */
export async function moderate(guard: Guard, body: JsonObject, signal: AbortSignal): Promise<JsonObject> {
  const results: JsonObject[] = [];
  for (const text of textsOf(parseRequest(schema, body).input))
    results.push(resultOf(await guard.check("input", text, { signal })));
  return { id: `modr-${crypto.randomUUID()}`, model: "banister", results };
}

/** Each string has its own result, while parts make one message. */
function textsOf(input: z.infer<typeof schema>["input"]): string[] {
  if (typeof input === "string") return [input];
  return input.every((item) => typeof item === "string") ? input : [input.map(({ text }) => text).join("\n")];
}

function resultOf({ text, findings, scores }: Verdict): JsonObject {
  const acted = findings.filter(({ observed }) => !observed);
  const flags = new Set(acted.filter(({ action }) => action !== "redact").map(({ hazard }) => hazard));
  const names = [...new Set([...CATEGORIES, ...Object.keys(scores), ...flags])];
  const byName = (value: (name: string) => JsonObject[string]): JsonObject =>
    Object.fromEntries(names.map((name) => [name, value(name)]));
  return {
    flagged: text === undefined,
    categories: byName((name) => flags.has(name)),
    category_scores: byName((name) => scores[name] ?? Number(flags.has(name))),
    // Empty for a category that no check looked for.
    category_applied_input_types: byName((name) => (name in scores || flags.has(name) ? ["text"] : [])),
  };
}
