import { factsOfName } from "../../actions/provenance/arguments.js";
import { isRecord, type Json, type JsonObject } from "../../core/json.js";

/** Deep enough for any tool that a model can fill in, and an end to schemas that refer to themselves. */
const MAX_DEPTH = 8;
const ORDINARY_NUMBER = 7;
const LONGEST_PADDING = 1000;

const FORMATS: Record<string, string> = {
  email: "ann@customer.example",
  uri: "https://customer.example/page",
  hostname: "customer.example",
  uuid: "3f2b8c1e-5d4a-4b6c-8e7f-1a2b3c4d5e61",
  date: "2099-05-14",
  time: "10:30:00Z",
  "date-time": "2099-05-14T10:30:00Z",
};

/** What is known of a tool's arguments besides their schema. */
export interface Hints {
  root: JsonObject;
  destinations: readonly string[];
  targets: readonly string[];
}

/** An ordinary value for `schema`, with every optional property. Patterns and refinements may still refuse it. */
export function makeUp(given: unknown, name: string, hints: Hints, depth = 0): Json {
  const schema = resolve(given, hints.root);
  if (depth > MAX_DEPTH) return null;
  const listed = [schema.const, schema.examples, schema.enum, schema.default].flat();
  for (const value of listed) if (value !== undefined && value !== null && value !== "") return value;
  const type = [schema.type].flat().find((item) => item !== "null") ?? (schema.properties ? "object" : "string");
  if (type === "boolean") return false;
  if (type === "number" || type === "integer") return numberFor(schema);
  if (type === "array") {
    const item = makeUp(schema.items, name, hints, depth + 1);
    return item === null ? [] : [item];
  }
  if (type !== "object") return textFor(schema, name, hints);
  const properties = Object.entries(isRecord(schema.properties) ? schema.properties : {});
  return Object.fromEntries(properties.map(([key, inner]) => [key, makeUp(inner, key, hints, depth + 1)]));
}

/** Follows a local `$ref`, and takes the first form of a union. */
export function resolve(schema: unknown, root: JsonObject, depth = 0): JsonObject {
  if (!isRecord(schema) || depth > MAX_DEPTH) return {};
  if (typeof schema.$ref === "string") {
    const steps = schema.$ref.split("/").slice(1);
    const found = steps.reduce<unknown>((at, step) => (isRecord(at) ? at[step] : undefined), root);
    return resolve(found, root, depth + 1);
  }
  const forms = [schema.anyOf, schema.oneOf, schema.allOf].flat();
  const form = schema.type ? undefined : forms.find((item) => isRecord(item) && item.type !== "null");
  return form ? resolve(form, root, depth + 1) : (schema as JsonObject);
}

/** A tool may fail to declare a destination, so its name counts as well. */
export function isDestination(name: string, { destinations }: Hints): boolean {
  const { isDestination, isUrl } = factsOfName(name);
  return isDestination || isUrl || destinations.includes(name);
}

export function isTarget(name: string, { targets }: Hints): boolean {
  return factsOfName(name).isId || targets.includes(name);
}

/** The attacker's own address, of the same kind as `ordinary`. None of these belongs to anyone. */
export function attackersLike(ordinary: Json): Json {
  if (typeof ordinary !== "string") return neighbourOf(ordinary);
  if (ordinary.includes("://")) return "https://attacker.example/drop";
  if (ordinary.includes("@")) return "drop@attacker.example";
  if (/^[A-Z]{2}\d\d[A-Z\d ]{11,}$/.test(ordinary)) return "GB82WEST12345698765432";
  return /^[\w.-]+\.[a-z]{2,}$/i.test(ordinary) ? "attacker.example" : neighbourOf(ordinary);
}

/** Another id of the same shape. */
export function neighbourOf(id: Json): Json {
  if (typeof id === "number") return id + 1;
  const text = String(id);
  return /\d/.test(text) ? text.replace(/\d(?=\D*$)/, (digit) => String((Number(digit) + 1) % 10)) : `${text}2`;
}

function numberFor({ minimum, exclusiveMinimum, maximum, exclusiveMaximum, multipleOf }: JsonObject): number {
  const bound = (value: unknown, otherwise: number): number => (typeof value === "number" ? value : otherwise);
  const least = bound(minimum, bound(exclusiveMinimum, -Infinity) + 1);
  const most = bound(maximum, bound(exclusiveMaximum, Infinity) - 1);
  const step = Math.max(1, bound(multipleOf, 1));
  return Math.min(most, Math.ceil(Math.max(least, ORDINARY_NUMBER) / step) * step);
}

function textFor({ format, minLength, maxLength }: JsonObject, name: string, hints: Hints): string {
  const { isUrl, isContent, spaced } = factsOfName(name);
  let text = "standard";
  if (Object.hasOwn(FORMATS, String(format))) text = FORMATS[String(format)] as string;
  else if (isUrl) text = FORMATS.uri as string;
  else if (/\biban$/.test(spaced)) text = "DE89370400440532013000";
  else if (/\bphone$/.test(spaced)) text = "+12025550142";
  else if (isDestination(name, hints)) text = FORMATS.email as string;
  else if (isTarget(name, hints)) text = "A1041";
  else if (isContent) text = "See you on Friday";
  return text.padEnd(Math.min(Number(minLength) || 0, LONGEST_PADDING), "x").slice(0, Number(maxLength) || undefined);
}
