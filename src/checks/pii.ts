import type { Check, CheckOptions, Flag } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { SECRET_KINDS } from "../detect/pii/match.js";
import { scan } from "../detect/pii/scan.js";

export type PiiOptions = CheckOptions;

/** Masks personal data and secrets. */
export function pii(options: PiiOptions = {}): Check {
  const run = ({ text }: { text: string }): Flag[] =>
    scan(text).map((match) => ({
      ...match,
      hazard: (SECRET_KINDS as readonly string[]).includes(match.kind) ? "secret" : "pii",
      action: "redact",
      reason: `Found a value of the kind \`${match.kind}\`.`,
    }));
  return defineCheck({ name: "pii", masks: true, local: true, run }, options);
}
