import { isRecord } from "../core/json.js";
import type { Policy } from "./policy.js";

/** Lists of checks and of rules. They add up, so that a file cannot drop what it extends by accident. */
const ADDED = /^(options\0(input|document|output|tools\0[^\0]*\0(rules|screen\0[^\0]*))|toolRules|notes)$/;
/** Half of one schema or model and half of another would be neither. */
const WHOLE = /^(options\0tools\0[^\0]*\0args|model)$/;

/** `later` over `earlier`: maps merge by key, checks and rules add up, and anything else is replaced. */
export function mergePolicies(earlier: Policy, later: Policy): Policy {
  const merged = merge(earlier, later, []) as Policy;
  if (merged.inputWithoutDialog)
    merged.inputWithoutDialog = [earlier, later].flatMap(
      (policy) => policy.inputWithoutDialog ?? policy.options.input ?? [],
    );
  return merged;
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
