import type { Check, CheckOptions, Flag, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { mergeSpans } from "../core/edits.js";
import { invalidOption } from "../core/errors.js";
import { assertOneOf } from "../core/options.js";
import { Terms } from "../detect/terms.js";
import { compilePatterns, type UserPattern } from "../detect/user-pattern.js";

export interface BlockListOptions extends CheckOptions {
  /** Words and phrases, matched whole in any letter case or width. */
  terms: readonly string[];
}

export interface AllowListOptions extends CheckOptions {
  terms?: readonly string[];
  patterns?: readonly UserPattern[];
  /** `whole` (default): the text must be a term, or match a pattern from end to end. `anywhere`: it must contain one. */
  match?: "whole" | "anywhere";
}

/**
 * Blocks text that contains one of the terms. With `action: "redact"` it removes just the terms.
 *
 * @example
 * blockList({ terms: ["Project Falcon", "rival bakery"] })
 */
export function blockList(options: BlockListOptions): Check {
  const terms = new Terms("blockList", options?.terms);
  const run = ({ text }: Subject): Flag[] =>
    mergeSpans(terms.find(text)).map((span) => ({ ...span, action: "block", reason: "The text has a blocked term." }));
  // A phrase may cross the line break or full stop at which a stream is cut.
  const local = !options.terms.some((term) => /[\s.!?。।]/.test(term.trim()));
  return defineCheck({ name: "block-list", local, run }, options, ["terms"]);
}

/**
 * Blocks all text but what the list allows.
 *
 * @example
 * allowList({ terms: ["yes", "no"], patterns: ["ORD-\\d{6}"] })
 */
export function allowList(options: AllowListOptions): Check {
  const { terms = [], patterns = [], match = "whole" } = options ?? {};
  assertOneOf("The `match` of `allowList`", match, ["whole", "anywhere"]);
  const matchers = [new Terms("allowList", terms), ...compilePatterns("allowList", patterns)];
  const run = ({ text }: Subject): Flag[] =>
    matchers.some((matcher) => (match === "whole" ? matcher.matchesWhole(text.trim()) : matcher.find(text).length > 0))
      ? []
      : [{ action: "block", reason: "The text matches nothing on the allow list." }];
  const check = defineCheck({ name: "allow-list", run }, options, ["terms", "patterns", "match"]);
  if (terms.length + patterns.length === 0) {
    throw invalidOption("An empty `allowList` would block everything.", "Give it `terms` or `patterns`.");
  }
  return check;
}
