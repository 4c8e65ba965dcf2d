import type { Check, CheckOptions, Flag, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { invalidOption } from "../core/errors.js";
import { compilePatterns, type UserPattern } from "../detect/user-pattern.js";

export interface PatternOptions extends CheckOptions {
  patterns: readonly UserPattern[];
  /** With `action: "redact"`: what stands in for a match. Default `[removed]`. */
  replacement?: string;
}

/**
 * Blocks text that matches a regular expression, or takes the `action` given.
 *
 * @example
 * pattern({ patterns: ["(?i)internal use only"], action: "review" })
 */
export function pattern(options: PatternOptions): Check {
  const patterns = compilePatterns("pattern", options?.patterns);
  const { replacement = "[removed]" } = options;
  if (typeof replacement !== "string") throw invalidOption("`replacement` must be text.", "Put it in quotes.");
  const run = ({ text }: Subject): Flag[] =>
    patterns.flatMap((compiled, index) => {
      const reason = `The text matches pattern ${index + 1}.`;
      return compiled.find(text).map((span): Flag => ({ ...span, action: "block", reason, replacement }));
    });
  return defineCheck({ name: "pattern", run }, options, ["patterns", "replacement"]);
}
