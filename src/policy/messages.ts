import { z } from "zod";
import { GuardError } from "../core/errors.js";

/** A message as OpenAI's API and NeMo write it. A `context` message may give `relevant_chunks` to answer from. */
export type BotMessage =
  | { role: "system" | "developer" | "user" | "assistant"; content: string | { type: "text"; text: string }[] }
  | { role: "context"; content: { relevant_chunks?: string | string[]; [name: string]: unknown } };

export interface Said {
  role: "user" | "assistant";
  text: string;
}

/** A list of messages, sorted by what is done with each. */
export interface Request {
  system: string[];
  said: Said[];
  chunks: string[];
}

const MAX_MESSAGES = 2000;

const content = z.union([z.string(), z.array(z.object({ type: z.literal("text"), text: z.string() }))], {
  error: "must be text; images and files cannot be checked",
});
const message = z.discriminatedUnion(
  "role",
  [
    z.object({ role: z.enum(["system", "developer", "user", "assistant"]), content }),
    z.object({
      role: z.literal("context"),
      content: z.object({ relevant_chunks: z.union([z.string(), z.array(z.string())]).optional() }),
    }),
  ],
  { error: "must be system, developer, user, assistant or context" },
);
const messages = z.array(message).min(1).max(MAX_MESSAGES);

export function invalidRequest(problem: string, nextStep: string): GuardError {
  return new GuardError("INVALID_INPUT", { problem, nextStep });
}

export function readMessages(given: unknown): Request {
  const { data, error } = messages.safeParse(given);
  if (!data) {
    const { path, message: problem } = error.issues[0] as z.core.$ZodIssue;
    const nextStep = `Give 1 to ${MAX_MESSAGES} messages, each with a \`role\` and \`content\`.`;
    throw invalidRequest(`${z.core.toDotPath(["messages", ...path])}: ${problem}.`, nextStep);
  }
  const request: Request = { system: [], said: [], chunks: [] };
  for (const item of data) {
    if (item.role === "context") {
      request.chunks = [item.content.relevant_chunks ?? request.chunks].flat().filter(Boolean);
      continue;
    }
    const text = typeof item.content === "string" ? item.content : item.content.map((part) => part.text).join("\n");
    if (item.role === "user" || item.role === "assistant") request.said.push({ role: item.role, text });
    else request.system.push(text);
  }
  return request;
}
