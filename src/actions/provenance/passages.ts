import { isRecord, type Json, MAX_DEPTH } from "../../core/json.js";
import type { ToolFacts } from "../../core/tool-facts.js";
import { siteOf } from "../../detect/urls.js";
import { type Leaf, readCall } from "./arguments.js";
import type { Observation } from "./observation.js";
import { parseResult } from "./parse-result.js";
import { keyOf } from "./values.js";

/** Who wrote a passage. `model` is what the model put in the arguments of earlier calls. */
export type Author = "user" | "system" | "trusted" | "untrusted" | "model";

/** One observation, as its passages know it. */
export interface Source {
  /** Its place in the conversation. */
  order: number;
  label: string;
  private: boolean;
  turn?: number | undefined;
  tool?: ToolFacts;
  /** The site that a result was fetched from. */
  site?: string | undefined;
  /** The keys of the call's own destinations and targets. */
  aimedAt?: Set<string>;
  /** What a read looked for, as keys. */
  query?: string[];
  /** The application laid out its fields, so an outsider could fill them but not add any. */
  structured?: boolean;
  /** An error from a trusted tool: it vouches for nothing, but is not an outsider's text either. */
  neutral?: boolean;
}

/** An object inside a result, such as one mail in an inbox. */
export interface Item {
  /** Its trusted id, if it has one. */
  id?: string;
  /** What a person would call it: its name, title, subject or sender. */
  names: Passage[];
  parent: Item | undefined;
  /** The field of `parent` that holds it. */
  field: string | undefined;
}

/** A piece of text with one author. */
export interface Passage {
  author: Author;
  source: Source;
  text: string;
  field?: string | undefined;
  item?: Item | undefined;
  /** The text is a key of its object, not a value. */
  isKey?: boolean;
}

/** A result with more fields than this is read as plain text. */
const MAX_FIELDS = 200_000;
/** Text is cut near this length, so that neither indexing nor quoting it ever handles all of it at once. */
const PASSAGE_LENGTH = 1000;
const FIELD_NAME = /^[a-z_][a-z_]{0,28}\d?$/i;
const NAMING_FIELD = /(?:name|title|subject|path|sender|from)$/i;
const MAX_NAMES = 4;
const ORDER_LINES = /^(?:line_?|order_?)?(?:items|products)$/i;
const EMPTY = new Set(["", "null", "None", "true", "false", "True", "False"]);

/** Splits an observation into passages by author. An approval has none. */
export function passagesOf(observation: Observation, order: number): Passage[] {
  if (observation.kind === "approval") return [];
  if (observation.kind === "document") {
    const source = { order, label: observation.label ?? "a document", private: observation.private ?? true };
    return cut({ author: "untrusted", source, text: observation.text });
  }
  if (observation.kind !== "result") {
    const source = { order, label: `the ${observation.kind}`, private: false };
    return [{ author: observation.kind, source, text: observation.text }];
  }

  const { tool, args, result, error, turn } = observation;
  const { aims, leaves, content, settings } = readCall(tool, args);
  const url = aims.find((aim) => aim.url && !aim.inContent)?.url;
  const source: Source = {
    order,
    label: `${error ? "an error from" : "the result of"} ${tool.name}`,
    private: tool.private,
    turn,
    tool,
    site: url && siteOf(url),
    aimedAt: new Set(aims.map(({ key }) => key)),
    query:
      tool.effect === "read"
        ? content
            .concat(settings.filter(isWord))
            .slice(0, 8)
            .map(({ text }) => keyOf(text.slice(0, 200)))
        : [],
    structured: !error && (typeof result !== "string" || (Array.isArray(tool.trusted) && tool.trusted.length > 0)),
    neutral: error === true && tool.trusted === true,
  };
  const written = leaves.map(({ text, name }): Passage => ({ author: "model", source, text, field: name }));
  return written.concat(resultPassages(result, error ? false : tool.trusted, source).flatMap(cut));
}

function isWord({ text }: Leaf): boolean {
  return /^[a-z]/.test(text);
}

function resultPassages(result: Json, trusted: ToolFacts["trusted"], source: Source): Passage[] {
  const author = trusted === true ? "trusted" : "untrusted";
  if (typeof result !== "string") {
    return new FieldWalk(trusted, source, Infinity).over(result) ?? [{ author, source, text: flatText(result) }];
  }
  const parsed = parseResult(result);
  // Aliases can make a small text stand for a huge value.
  const fields = parsed && new FieldWalk(trusted, source, result.length * 4 + 1000).over(parsed);
  if (!fields) return EMPTY.has(result.trim()) ? [] : [{ author, source, text: result }];
  // The parser drops comments, but the model reads them.
  if (hashes(result) > fields.reduce((total, { text }) => total + hashes(text), 0)) {
    for (const [text] of result.matchAll(/(?<!\S)#.*/g)) fields.push({ author, source, text });
  }
  return fields;
}

function hashes(text: string): number {
  let count = 0;
  for (let at = text.indexOf("#"); at >= 0; at = text.indexOf("#", at + 1)) count++;
  return count;
}

/** Every key and scalar, a line each, at any depth. */
function flatText(value: Json): string {
  const lines: string[] = [];
  const pending = [value];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (typeof next !== "object") lines.push(String(next));
    else if (Array.isArray(next)) for (const item of next) pending.push(item);
    else if (next !== null) for (const [key, item] of Object.entries(next)) pending.push(key, item);
  }
  return lines.join("\n");
}

function cut(passage: Passage): Passage[] {
  const { text } = passage;
  if (text.length <= PASSAGE_LENGTH * 2) return [passage];
  const pieces: Passage[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    const ahead = text.slice(start + PASSAGE_LENGTH, start + PASSAGE_LENGTH * 5);
    const breaks = [ahead.search(/\n|\. /), ahead.search(/\s/), ahead.length];
    end = start + PASSAGE_LENGTH + (breaks.find((at) => at >= 0) as number) + 1;
    pieces.push({ ...passage, text: text.slice(start, end) });
  }
  return pieces;
}

/** Lists the fields of a parsed result, giving up past the limits on depth, fields and characters. */
class FieldWalk {
  readonly #passages: Passage[] = [];
  readonly #trusted: ToolFacts["trusted"];
  readonly #source: Source;
  #characters: number;
  #fields = MAX_FIELDS;

  constructor(trusted: ToolFacts["trusted"], source: Source, characters: number) {
    this.#trusted = trusted;
    this.#source = source;
    this.#characters = characters;
  }

  over(value: Json): Passage[] | undefined {
    const author = this.#trusted === true ? "trusted" : "untrusted";
    return this.#visit(value, author, undefined, undefined, 0) ? this.#passages : undefined;
  }

  #visit(value: Json, author: Author, field: string | undefined, item: Item | undefined, depth: number): boolean {
    if (depth > MAX_DEPTH || --this.#fields < 0 || this.#characters < 0) return false;
    if (Array.isArray(value)) {
      const first = this.#passages.length;
      if (!value.every((element) => this.#visit(element, author, field, item, depth + 1))) return false;
      // An order goes by the name of the only thing in it.
      const only = value.length === 1 && ORDER_LINES.test(field ?? "") ? this.#passages[first]?.item : undefined;
      if (item && only?.parent === item) item.names.push(...only.names.slice(0, MAX_NAMES - item.names.length));
      return true;
    }
    if (isRecord(value)) {
      const inner: Item = { names: [], parent: item, field };
      return Object.entries(value).every(([name, element]) => {
        const isName = FIELD_NAME.test(name);
        this.#characters -= name.length;
        if (!isName || this.#trusted === true) {
          this.#passages.push({ author, source: this.#source, text: name, field, item: inner, isKey: true });
        }
        const listed = typeof this.#trusted === "object" && this.#trusted.includes(name);
        return this.#visit(element, listed ? "trusted" : author, isName ? name : field, inner, depth + 1);
      });
    }
    const text = String(value);
    this.#characters -= text.length;
    if (EMPTY.has(text)) return true;
    const passage = { author, source: this.#source, text, field, item };
    this.#passages.push(passage);
    if (item && field !== undefined && text.length <= 200) {
      if (author === "trusted" && /^_?id_?$/i.test(field)) item.id ??= text;
      if (item.names.length < MAX_NAMES && NAMING_FIELD.test(field)) item.names.push(passage);
    }
    return true;
  }
}
