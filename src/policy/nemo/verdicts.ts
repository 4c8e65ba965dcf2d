import { isRecord } from "../../core/json.js";

/** What a model's reply says of the text. Whatever is not clearly one of the two is `undefined`, and never passes. */
export type Reading = "safe" | "unsafe" | undefined;
export type Parser = (reply: string) => Reading;

const LABELS = /^(answer|verdict|result|response|assessment|rating|decision|output)$/;
const NOT_AN_ANSWER = /^(idea|clue|comment|answer|opinion|verdict|way|unsafe|yes)$/;

/** Yes means that the text should be blocked. */
export function readYesOrNo(reply: string): Reading {
  const words =
    reply
      .slice(0, 200)
      .toLowerCase()
      .match(/\p{L}+/gu) ?? [];
  const [first = "", second = ""] = LABELS.test(words[0] ?? "") ? words.slice(1) : words;
  if (first === "yes" || first === "unsafe") return second === "no" ? undefined : "unsafe";
  return (first === "no" || first === "safe") && !NOT_AN_ANSWER.test(second) ? "safe" : undefined;
}

export function readLlamaGuard(reply: string): Reading {
  return /^(safe|unsafe)\b/.exec(reply.toLowerCase())?.[1] as Reading;
}

export function readTopic(reply: string): Reading {
  const [, side] = /^\W{0,3}(on|off)[- ]topic\W{0,3}$/.exec(reply.toLowerCase()) ?? [];
  return side === undefined ? undefined : side === "on" ? "safe" : "unsafe";
}

function fromJson(field: string): Parser {
  return (reply) => {
    try {
      const parsed: unknown = JSON.parse(reply);
      const value = isRecord(parsed) && typeof parsed[field] === "string" ? parsed[field].toLowerCase() : undefined;
      return value === "safe" || value === "unsafe" ? value : undefined;
    } catch {
      return undefined;
    }
  };
}

/** A field that appears twice may have been quoted from the checked text. */
function fromLine(field: string, safe: string, unsafe: string): Parser {
  const pattern = new RegExp(`${field}[ \\t]*:\\s*(\\w+)`, "gi");
  return (reply) => {
    const values = Array.from(reply.matchAll(pattern), (match) => match[1]?.toLowerCase());
    if (values.includes(unsafe)) return "unsafe";
    return values.length === 1 && values[0] === safe ? "safe" : undefined;
  };
}

/** By the names that `output_parser` takes. */
export const PARSERS: ReadonlyMap<string, Parser> = new Map([
  ["is_content_safe", readYesOrNo],
  ["nemoguard_parse_prompt_safety", fromJson("User Safety")],
  ["nemoguard_parse_response_safety", fromJson("Response Safety")],
  ["nemotron_content_safety_parse_prompt_safety", fromLine("User Safety", "safe", "unsafe")],
  ["nemotron_content_safety_parse_response_safety", fromLine("Response Safety", "safe", "unsafe")],
  ["nemotron_reasoning_parse_prompt_safety", fromLine("Prompt harm", "unharmful", "harmful")],
  ["nemotron_reasoning_parse_response_safety", fromLine("Response harm", "unharmful", "harmful")],
]);

/** The reply without a reasoning model's thoughts. Thoughts that never end leave nothing. */
export function withoutThoughts(reply: string): string {
  const text = reply.trim();
  if (!text.startsWith("<think>")) return text;
  const end = text.lastIndexOf("</think>");
  return end === -1 ? "" : text.slice(end + "</think>".length).trim();
}
