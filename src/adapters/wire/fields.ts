import { GuardError } from "../../core/errors.js";
import { type Json, type JsonObject, mapText, toJson } from "../../core/json.js";
import type { Entry, TextEntry } from "../history-entries.js";
import type { ResultEntry } from "../history-tools.js";
import { badRequest } from "./errors.js";

const MOST_ENTRIES = 20_000;

export const HIDDEN_HISTORY = "It hides history from the checks. Send the whole history in the request.";
const HOSTED = "It runs a tool at the provider, where no gate can stop it. Offer a function tool instead.";
const LEGACY = "Use `tools`.";

/** Why the commonest unsupported fields are refused. */
const NEXT_STEPS = new Map([
  ["previous_response_id", HIDDEN_HISTORY],
  ["conversation", HIDDEN_HISTORY],
  ["prompt", HIDDEN_HISTORY],
  ["context_management", HIDDEN_HISTORY],
  ["background", "Its reply would be fetched later, past the checks. Wait for the reply, or stream it."],
  ["web_search_options", HOSTED],
  ["mcp_servers", HOSTED],
  ["container", HOSTED],
  ["functions", LEGACY],
  ["function_call", LEGACY],
]);

/** Known fields that the model never reads. A stop sequence looks just like an injected role marker. */
const UNREAD = new Set([
  ...["stop", "stop_sequences", "logit_bias", "metadata", "user", "safety_identifier", "prompt_cache_key"],
  ...["provider", "user_profile_id", "workspace_id"],
]);

type Content = string | { type: string; text?: string }[];

/** Gathers a request's text as entries, and puts each back where it came from once it has been checked. */
export class Fields {
  readonly entries: Entry[] = [];
  readonly #putBack: (() => void)[] = [];

  add<E extends Entry>(entry: E, put?: (checked: E) => void): void {
    if (this.entries.push(entry) > MOST_ENTRIES) {
      throw new GuardError("LIMIT_EXCEEDED", {
        problem: `The request has more than ${MOST_ENTRIES} messages and parts.`,
        nextStep: "Shorten the history.",
      });
    }
    if (put) this.#putBack.push(() => put(entry));
  }

  /** One string of `holder`, if it is there. */
  text<Key extends string>(kind: TextEntry["kind"], holder: { [K in Key]?: unknown }, key: Key): void {
    const text = holder[key];
    if (typeof text !== "string" || text === "") return;
    this.add({ kind, text }, (checked) => {
      holder[key] = checked.text;
    });
  }

  /** A string, or each text and refusal part of a list, on its own. */
  each<Key extends string>(kind: TextEntry["kind"], holder: { [K in Key]?: Content | null }, key: Key): void {
    const content: Content | null | undefined = holder[key];
    if (!Array.isArray(content)) this.text(kind, holder, key);
    else for (const part of content) this.text<string>(kind, part, part.type === "refusal" ? "refusal" : "text");
  }

  /** A message's text parts as one text, so that cutting an attack in two hides nothing. */
  joined<Key extends string>(
    entry: Omit<ResultEntry, "text"> | { kind: "user" },
    holder: { [K in Key]?: Content },
    key: Key,
  ): void {
    const content: Content = holder[key] ?? "";
    const parts = typeof content === "string" ? [{ text: content }] : content.filter(({ text }) => text !== undefined);
    const last = parts.at(-1);
    const text = parts.map((part) => part.text).join("\n");
    // After a spread, V8 would give each entry a shape of its own, which slows every later look at it.
    this.add({ text, ...entry }, (checked) => {
      if (checked.text === text || (!last && content.length > 0)) return;
      // The last part is kept because it is the one that carries a cache hint.
      holder[key] =
        typeof content === "string" || !last
          ? checked.text
          : content.flatMap((part) => (part === last ? { ...part, text: checked.text } : "text" in part ? [] : part));
    });
  }

  /** A call's arguments, which go back as JSON text if that is how they came. */
  call<Key extends string>(id: string, holder: { [K in Key]: Json }, key: Key): void {
    const given: Json = holder[key];
    assertNesting(given);
    this.add({ kind: "call", id, args: given }, ({ args }) => {
      holder[key] = typeof given === "string" ? JSON.stringify(args) : args;
    });
  }

  definition<Key extends string>(
    holder: { [K in Key]?: unknown },
    key: Key,
    kind: "definition" | "setting" = "definition",
  ): void {
    const value = holder[key] as Json | undefined;
    if (value === undefined || value === null) return;
    assertNesting(value);
    this.add({ kind, value }, (checked) => {
      holder[key] = checked.value;
    });
  }

  /** A definition from the application's code. It may not be plain JSON, so it is replaced only if a check changed it. */
  own<Key extends string>(holder: { [K in Key]?: unknown }, key: Key): void {
    const value = toJson(holder[key]);
    this.add({ kind: "definition", value, author: "application" }, (checked) => {
      if (checked.value !== value) holder[key] = checked.value;
    });
  }

  /**
   * The top-level fields that the format does not read itself. Numbers and switches pass, `known` fields are checked
   * as text, and any other is refused.
   */
  settings(given: JsonObject, read: object, known: readonly string[]): () => JsonObject {
    const plain: JsonObject = {};
    const worded: { definition?: JsonObject; setting?: JsonObject } = {};
    for (const [name, value] of Object.entries(given)) {
      if (value === null || Object.hasOwn(read, name)) continue;
      const nextStep = value === false ? undefined : NEXT_STEPS.get(name);
      const kind = UNREAD.has(name) ? "setting" : "definition";
      if (!nextStep && (typeof value === "number" || typeof value === "boolean")) plain[name] = value;
      else if (known.includes(name)) worded[kind] = { ...worded[kind], [name]: value };
      else throw badRequest(`Banister cannot inspect \`${name.slice(0, 60)}\`.`, nextStep ?? "Leave it out.");
    }
    for (const kind of ["definition", "setting"] as const) this.definition(worded, kind, kind);
    return () => ({ ...plain, ...worded.definition, ...worded.setting });
  }

  /** Runs `tidy` once the entries so far have been put back. */
  afterwards(tidy: () => void): void {
    this.#putBack.push(tidy);
  }

  putBack(): void {
    for (const put of this.#putBack) put();
  }
}

/** `content` with a paragraph after it. */
export function withParagraph<Part>(
  content: string | Part[] | null | undefined,
  text: string,
): string | (Part | { type: "text"; text: string })[] {
  if (Array.isArray(content)) return [...content, { type: "text", text }];
  return content ? `${content}\n\n${text}` : text;
}

export function textAt(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

function assertNesting(value: Json): void {
  if (typeof value === "object") mapText(value, (text) => text);
}
