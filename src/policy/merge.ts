import { isRecord } from "../core/json.js";
import type { GuardOptions } from "../guard/options.js";

/** Lists of checks and of rules. They add up, so that a file cannot drop what it extends by accident. */
const ADDED = /^(input|document|output|tools\0[^\0]*\0(rules|screen\0[^\0]*))$/;
/** Half of one schema and half of another would be neither. */
const WHOLE = /^tools\0[^\0]*\0args$/;

/** `later` over `earlier`: maps merge by key, checks and rules add up, and anything else is replaced. */
export function mergeOptions(earlier: GuardOptions, later: GuardOptions): GuardOptions {
  return merge(earlier, later, []) as GuardOptions;
}

function merge(earlier: unknown, later: unknown, path: string[]): unknown {
  const at = path.join("\0");
  if (Array.isArray(earlier) && Array.isArray(later) && ADDED.test(at)) return [...earlier, ...later];
  if (!isRecord(earlier) || !isRecord(later) || WHOLE.test(at)) return later;
  const merged = Object.entries(later).map(([key, value]) => [
    key,
    Object.hasOwn(earlier, key) ? merge(earlier[key], value, [...path, key]) : value,
  ]);
  return { ...earlier, ...Object.fromEntries(merged) };
}
