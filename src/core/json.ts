import { GuardError } from "./errors.js";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

/** The deepest nesting accepted in arguments and results. */
export const MAX_DEPTH = 200;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Any value as plain JSON, the way `JSON.stringify` sees it, keeping bigints, maps and sets too. */
export function toJson(value: unknown): Json {
  if (typeof value === "string") return value;
  const text = JSON.stringify(value, (_key, item: unknown) => {
    if (typeof item === "bigint") return item.toString();
    if (item instanceof Map) return Object.fromEntries(item);
    return item instanceof Set ? [...item] : item;
  });
  return text === undefined ? null : JSON.parse(text);
}

/** Undefined if `text` is not JSON. The parser's own message is dropped: it would quote the text, which may be private. */
export function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function assertDepth(depth: number): void {
  if (depth > MAX_DEPTH) {
    throw new GuardError("LIMIT_EXCEEDED", {
      problem: `The value is nested more than ${MAX_DEPTH} levels deep.`,
      nextStep: "Flatten it.",
    });
  }
}

/** Rewrites one piece of text; `key` names the nearest enclosing field. */
export type Rewrite = (text: string, key: string | undefined) => string;

/** A copy with every string and key rewritten. A number becomes a string only if its digits were rewritten. */
export function mapText(value: Json, rewrite: Rewrite, key?: string, depth = 0): Json {
  if (typeof value === "string") return rewrite(value, key);
  if (typeof value === "number") {
    const digits = String(value);
    const rewritten = rewrite(digits, key);
    return rewritten === digits ? value : rewritten;
  }
  if (value === null || typeof value === "boolean") return value;
  assertDepth(depth);
  if (Array.isArray(value)) return value.map((item) => mapText(item, rewrite, key, depth + 1));
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [rewrite(name, undefined), mapText(item, rewrite, name, depth + 1)]),
  );
}
