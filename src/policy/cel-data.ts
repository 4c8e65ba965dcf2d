import { types } from "node:util";

/** Deeper than this a record may refer to itself, which only the copy can follow. */
const DEEPEST_LOOK = 8;

/**
 * A record as CEL can read it. A database library gives instances of its own classes, which CEL refuses, and bigints,
 * whose division would drop the fraction.
 */
export function asCelData(record: unknown): unknown {
  return isPlain(record, 0) ? record : copyOf(record, new Map());
}

function isPlain(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return typeof value !== "bigint";
  if (depth > DEEPEST_LOOK || (value.constructor !== Object && !Array.isArray(value))) return false;
  // A proxy, such as the one by which a red-team run sees what a rule reads, would take this look for the rule's.
  if (types.isProxy(value)) return true;
  for (const key in value) if (!isPlain((value as Record<string, unknown>)[key], depth + 1)) return false;
  return true;
}

function copyOf(value: unknown, copies: Map<object, object>): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Date || value instanceof Map || value instanceof Uint8Array) return value;
  if (copies.has(value)) return copies.get(value);
  const data: unknown = "toJSON" in value && typeof value.toJSON === "function" ? value.toJSON() : value;
  if (typeof data !== "object" || data === null) return data;
  const fields = data instanceof Set ? [...data] : data;
  const copy: Record<string, unknown> = Array.isArray(fields) ? [] : Object.create(null);
  copies.set(value, copy);
  for (const [key, item] of Object.entries(fields)) copy[key] = copyOf(item, copies);
  return copy;
}
