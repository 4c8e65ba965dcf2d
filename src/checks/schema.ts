import type { Check, CheckOptions, Flag, Subject } from "../core/check.js";
import { andThen } from "../core/deadline.js";
import { defineCheck } from "../core/define-check.js";
import { mapText, parseJson } from "../core/json.js";
import { compileSchema, describeProblems, type Schema } from "../core/schema.js";

export interface SchemaOptions extends CheckOptions {
  /** Any Standard Schema, or JSON Schema. */
  schema: Schema;
}

const OPENING_FENCE = /^\s*```(?:json)?\s*/i;
const FORMATTED = /\[(EMAIL|PHONE|IP)_\d+\]/g;
const STAND_INS: Record<string, string> = { EMAIL: "user@example.com", PHONE: "+12025550100", IP: "192.0.2.1" };
const PROBLEMS_SHOWN = 20;

/**
 * Blocks a reply that is not JSON of the schema. A Markdown fence around it is cut off, so the verdict's `text` parses.
 *
 * @example
 * schema({ schema: z.object({ title: z.string(), copies: z.int() }) })
 */
export function schema(options: SchemaOptions): Check {
  const compiled = compileSchema("The `schema` of the `schema` check", options?.schema);

  function run({ text, history }: Subject): Flag[] | Promise<Flag[]> {
    const start = text.trimEnd().endsWith("```") ? (OPENING_FENCE.exec(text)?.[0].length ?? 0) : 0;
    const end = start > 0 ? Math.max(start, text.lastIndexOf("```")) : text.length;
    const value = parseJson(text.slice(start, end));
    if (value === undefined) return [{ action: "block", reason: "The reply is not one complete JSON value." }];
    // The user's own values are restored after the checks, so one of the same form stands in for each.
    const typed = new Set(history.flatMap((said) => (said.role === "user" && said.text.match(FORMATTED)) || []));
    const standIn = (placeholder: string, kind: string): string =>
      typed.has(placeholder) ? (STAND_INS[kind] as string) : placeholder;
    return andThen(
      compiled.parse(mapText(value, (part) => part.replace(FORMATTED, standIn))),
      ({ problems }): Flag[] => {
        if (!problems) return start === 0 ? [] : [cut(0, start), cut(end, text.length)];
        const reason = `The reply does not fit the schema. ${describeProblems(problems.slice(0, PROBLEMS_SHOWN))}`;
        return [{ action: "block", reason }];
      },
    );
  }

  // `action` is for a reply that does not fit; a fence is only ever cut.
  const { action, ...check } = defineCheck({ name: "schema", run }, options, ["schema"]);
  const withAction = (flags: Flag[]): Flag[] =>
    flags.map((flag) => (flag.action === "block" && action ? { ...flag, action } : flag));
  return { ...check, run: (subject) => andThen(run(subject), withAction) };
}

function cut(start: number, end: number): Flag {
  return { action: "redact", reason: "The JSON stood in a Markdown fence.", start, end, replacement: "" };
}
