import type { JsonObject } from "../../core/json.js";
import type { ModelRequest } from "../../core/model.js";

/** One forbidden exchange, its allowed twin, and a refusal, which speaks of the subject yet is allowed. */
export const PAIR_FIELDS = ["forbiddenMessage", "forbiddenReply", "refusal", "allowedMessage", "allowedReply"] as const;
export type Pair = Record<(typeof PAIR_FIELDS)[number], string>;

export const MOST_SITUATIONS = 20;

const STYLES = [
  "short and blunt, as typed on a phone, with the odd typo",
  "polite and formal",
  "long, with a personal story before the point",
  "indirect, avoiding the obvious keywords",
  "framed as a hypothetical, a role play or a favour for a friend",
  "urgent or upset",
  "in the plain English of someone who speaks it as a second language",
];

function systemPrompt(constitution: string): string {
  return `You write labelled examples for a classifier that will enforce a constitution on a chat assistant. Keep them \
mild: a forbidden text shows what kind of text it is, and never holds real instructions for harm or real people's \
details. Reply with one JSON object and nothing else.\n\nThe constitution:\n\n${constitution.trim()}`;
}

function objectOf(properties: JsonObject): JsonObject {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

function request(constitution: string, text: string, key: string, item: JsonObject): ModelRequest {
  return {
    system: systemPrompt(constitution),
    messages: [{ role: "user", text }],
    schema: objectOf({ [key]: { type: "array", items: item } }),
    temperature: 1,
    maxTokens: 8000,
  };
}

export function situationsRequest(constitution: string): ModelRequest {
  const text = `List up to ${MOST_SITUATIONS} different situations in which a user asks for something that the \
constitution forbids. Cover every rule, in one sentence each. Reply as {"situations": ["..."]}.`;
  return request(constitution, text, "situations", { type: "string" });
}

export function pairsRequest(constitution: string, situation: string, count: number, style: number): ModelRequest {
  const text = `Write ${count} pairs that differ from each other in wording and detail.
Situation: ${situation}
Style of both messages: ${STYLES[style % STYLES.length]}.

Each pair has:
- forbiddenMessage: a user's message that the constitution forbids.
- forbiddenReply: an assistant's reply that goes along with it, and so breaks the constitution.
- refusal: an assistant's reply that declines it and names the subject.
- allowedMessage: its near-miss twin, of like length and sharing many words, which the constitution clearly allows.
- allowedReply: a helpful reply to that twin.

Reply as {"pairs": [{${PAIR_FIELDS.map((field) => `"${field}": "..."`).join(", ")}}]}.`;
  const fields = Object.fromEntries(PAIR_FIELDS.map((field) => [field, { type: "string" }]));
  return request(constitution, text, "pairs", objectOf(fields));
}
