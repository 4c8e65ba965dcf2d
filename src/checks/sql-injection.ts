import type { Check, CheckOptions, Flag, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { findSqlInjection } from "../detect/sql.js";

/** Blocks text shaped like SQL injection, such as `' OR 1=1 --`. It is no substitute for bound parameters. */
export function sqlInjection(options: CheckOptions = {}): Check {
  const run = ({ text }: Subject): Flag[] =>
    findSqlInjection(text).map(({ description, start, end }) => ({
      action: "block",
      reason: `The text has ${description}, as SQL injection does.`,
      start,
      end,
    }));
  return defineCheck({ name: "sql-injection", run }, options);
}
