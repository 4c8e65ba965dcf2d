import { createRequire } from "node:module";
import type { RE2JS } from "re2js";
import type { Span } from "../core/edits.js";
import { invalidOption, messageOf } from "../core/errors.js";

/** A string is RE2 syntax, which never backtracks; `(?i)` in front ignores case. A `RegExp` runs as it is. */
export type UserPattern = string | RegExp;

export interface CompiledPattern {
  /** Every match that is not empty. */
  find(text: string): Span[];
  matchesWhole(text: string): boolean;
}

function fromRegExp({ source, flags }: RegExp): CompiledPattern {
  const kept = flags.replace(/[gy]/g, "");
  const anywhere = new RegExp(source, `${kept}g`);
  // `^` and `$` would stop at a line break under the `m` flag.
  const whole = new RegExp(`(?<![^])(?:${source})(?![^])`, kept);
  return {
    find: (text) =>
      Array.from(text.matchAll(anywhere), (match) => ({
        start: match.index,
        end: match.index + match[0].length,
      })).filter(({ start, end }) => end > start),
    matchesWhole: (text) => whole.test(text),
  };
}

function fromRe2(expression: RE2JS): CompiledPattern {
  return {
    find(text: string): Span[] {
      const spans: Span[] = [];
      for (const matcher = expression.matcher(text); matcher.find(); ) {
        if (matcher.end() > matcher.start()) spans.push({ start: matcher.start(), end: matcher.end() });
      }
      return spans;
    },
    matchesWhole: (text) => expression.matches(text),
  };
}

/** Compiles a pattern from a user's options. `owner` names it in errors. */
export function compilePattern(owner: string, pattern: UserPattern): CompiledPattern {
  if (pattern instanceof RegExp) return fromRegExp(pattern);
  if (typeof pattern !== "string" || pattern === "") {
    throw invalidOption(`${owner} must be a regular expression.`, "Give a string, such as 'EMP-\\d{6}', or a RegExp.");
  }
  if (/^\/.+\/[gimsu]+$/.test(pattern)) {
    throw invalidOption(
      `${owner} is a string, so its slashes would be matched as text.`,
      "Drop them; start with (?i) to ignore case.",
    );
  }
  const re2js: typeof import("re2js") = createRequire(import.meta.url)("re2js");
  try {
    return fromRe2(re2js.RE2JS.compile(pattern));
  } catch (error) {
    throw invalidOption(
      `${owner} is not valid: ${messageOf(error)}.`,
      "Use RE2 syntax: no look-around or back-references.",
    );
  }
}

/** Compiles the `patterns` option of the check `name`. */
export function compilePatterns(name: string, patterns: readonly UserPattern[]): CompiledPattern[] {
  if (!Array.isArray(patterns)) throw invalidOption(`\`${name}\` takes \`patterns\` as a list.`, "Put them in [ ].");
  return patterns.map((pattern, index) => compilePattern(`Pattern ${index + 1} of \`${name}\``, pattern));
}
