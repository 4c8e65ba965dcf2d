import type { Check, CheckOptions, Flag } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { invalidOption } from "../core/errors.js";
import { assertPositive } from "../core/options.js";

/** Lengths are in UTF-16 units, as `String.length` counts them. */
export interface LengthOptions extends CheckOptions {
  /** Default 1,000,000. */
  max?: number;
  /** White space at either end does not count. */
  min?: number;
}

/** Blocks text that is too long, before any other check reads it, or too short. */
export function length(options: LengthOptions = {}): Check {
  const { max = 1_000_000, min } = options;
  assertPositive("The `max` of `length`", max);
  if (min !== 0) assertPositive("The `min` of `length`", min);
  if (min !== undefined && min > max) throw invalidOption("`length` has a `min` above its `max`.", "Swap them.");

  const outside = (limit: string, count: number): Flag[] => [
    { hazard: "length", action: "block", reason: `The text has ${count} characters; ${limit}.` },
  ];
  const blocks = (options.action ?? "block") === "block";
  const check: Check = {
    name: "length",
    // One sentence may be short when the whole reply is not, and a stream counts its length only to block it.
    local: !min && blocks,
    run({ text }) {
      if (text.length > max) return outside(`the limit is ${max}`, text.length);
      return min && text.trim().length < min ? outside(`the least allowed is ${min}`, text.trim().length) : [];
    },
  };
  // Any other action needs the text to be read and masked.
  if (blocks) check.maxLength = max;
  return defineCheck(check, options, ["max", "min"]);
}
