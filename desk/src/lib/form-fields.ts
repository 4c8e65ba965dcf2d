import { isRecord } from "../../../src/core/json.js";

/** One input of the form that edits a call's arguments. */
export interface Field {
  path: string[];
  /** The dotted path, as the server's problems name it. */
  name: string;
  kind: "text" | "number" | "choice" | "json";
  choices: unknown[];
  required: boolean;
  hint: string;
  original: unknown;
}

type Schema = Record<string, unknown>;

const DEEPEST = 3;
const NUMBER = /^-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const LIMITS: Record<string, (limit: unknown) => string> = {
  minimum: (limit) => `At least ${limit}.`,
  exclusiveMinimum: (limit) => `Above ${limit}.`,
  maximum: (limit) => `At most ${limit}.`,
  exclusiveMaximum: (limit) => `Below ${limit}.`,
  maxLength: (limit) => `At most ${limit} characters.`,
  format: (format) => `Format: ${format}.`,
};

/** The schema's properties, then any other arguments. Whatever has no simpler input is edited as JSON. */
export function fieldsOf(schema: unknown, value: unknown, path: string[] = []): Field[] {
  const { properties, required } = recordOf(schema);
  const [described, given] = [recordOf(properties), recordOf(value)];
  return [...new Set([...Object.keys(described), ...Object.keys(given)])].flatMap((key) => {
    const [own, original] = [recordOf(ownValue(described, key)), ownValue(given, key)];
    const here = [...path, key];
    if (isRecord(own.properties) && isRecord(original) && here.length < DEEPEST) return fieldsOf(own, original, here);
    const type = own.type ?? typeof original;
    const choices = Array.isArray(own.enum) ? own.enum : type === "boolean" ? [true, false] : [];
    return {
      path: here,
      name: here.join("."),
      kind: choices.length > 0 ? "choice" : kindOf(type, original),
      choices,
      required: Array.isArray(required) && required.includes(key),
      hint: hintOf(own),
      original,
    };
  });
}

function kindOf(type: unknown, original: unknown): Field["kind"] {
  if (type === "number" || type === "integer") return "number";
  return type === "string" || typeof original === "string" ? "text" : "json";
}

function hintOf(schema: Schema): string {
  // Zod gives every integer these bounds, which would tell a reviewer nothing.
  const telling = (limit: unknown): boolean =>
    limit !== undefined && Math.abs(Number(limit)) !== Number.MAX_SAFE_INTEGER;
  const limits = Object.entries(LIMITS).flatMap(([key, word]) => (telling(schema[key]) ? word(schema[key]) : []));
  return [schema.description ?? [], limits].flat().join(" ");
}

/** A value as its input shows it. */
export function toInput({ kind }: Field, value: unknown): string {
  if (value === undefined) return "";
  return typeof value === "string" && (kind === "text" || kind === "number") ? value : JSON.stringify(value, null, 2);
}

/** What was typed, as a value. An empty input leaves its argument out. */
export function fromInput(field: Field, input: string): { value?: unknown; error?: string } {
  if (input === toInput(field, field.original)) return { value: field.original };
  if (field.kind === "text") return { value: input === "" && !field.required ? undefined : input };
  if (input.trim() === "") return field.required ? { error: "This is required." } : {};
  if (field.kind === "number") {
    // "1,500" is one and a half in some countries, so separators are refused rather than guessed at.
    const valid = NUMBER.test(input.trim()) && Number.isFinite(Number(input));
    return valid ? { value: Number(input) } : { error: "Enter a number such as 1500.25, with no commas or symbols." };
  }
  try {
    return { value: JSON.parse(input) };
  } catch {
    return { error: "This is not valid JSON." };
  }
}

/** A copy of `args` with one value replaced. */
export function withValue(args: unknown, [key, ...rest]: readonly string[], value: unknown): unknown {
  if (key === undefined) return value;
  return { ...recordOf(args), [key]: withValue(ownValue(recordOf(args), key), rest, value) };
}

function recordOf(value: unknown): Schema {
  return isRecord(value) ? value : {};
}

/** An argument may be called `constructor`. */
function ownValue(record: Schema, key: string): unknown {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}
