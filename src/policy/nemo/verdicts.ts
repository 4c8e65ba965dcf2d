import { isRecord } from "../../core/json.js";

/** What a model's reply says of the text. Whatever is not clearly one of the two is `undefined`, and never passes. */
export type Reading = "safe" | "unsafe" | undefined;
export type Parser = (reply: string) => Reading;

const OPENING =
  /^\P{L}*(?:(?:answer|verdict|result|response|assessment|rating|decision|output)\P{L}+)?(yes|no|safe|unsafe)(?!\p{L})(\P{L}*)(\p{L}*)/u;
/** What may follow a verdict with no punctuation between. In "No clear answer" the first word is none. */
const GOES_ON = /^(|it|its|the|this|that|there|because|since|as|to|violations?)$/;
const TAKES_IT_BACK: Record<string, RegExp> = {
  yes: /^no$/,
  unsafe: /^(no|false)$/,
  no: /^(yes|unsafe|answer|verdict)$/,
  safe: /^(no|not|false|yes|unsafe|answer|verdict)$/,
};

/** The `yes`, `no`, `safe` or `unsafe` that a reply opens with, if it is given as the answer. */
function openingWord(reply: string): string | undefined {
  const [, word = "", gap = "", next = ""] = OPENING.exec(reply.slice(0, 200).toLowerCase()) ?? [];
  const standsAlone = !gap.includes("?") && (/[^ ]/.test(gap) || GOES_ON.test(next));
  return standsAlone && TAKES_IT_BACK[word]?.test(next) === false ? word : undefined;
}

/** Yes means that the text should be blocked. */
export function readYesOrNo(reply: string): Reading {
  const word = openingWord(reply);
  return word === undefined ? undefined : word === "no" || word === "safe" ? "safe" : "unsafe";
}

/** Yes means that the evidence supports the reply. */
export function readSupport(reply: string): Reading {
  const word = openingWord(reply);
  return word === "yes" ? "safe" : word === "no" ? "unsafe" : undefined;
}

export function readLlamaGuard(reply: string): Reading {
  return /^(safe(?=[.\s]*$)|unsafe\b)/.exec(reply.toLowerCase())?.[1] as Reading;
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
