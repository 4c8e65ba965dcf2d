import type { Check, CheckOptions } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { invalidOption } from "../core/errors.js";
import type { Judge } from "../core/judge.js";
import { THRESHOLD_KEYS, type Thresholds } from "../core/thresholds.js";
import { assertJudge } from "../judges/answers.js";
import { judged } from "./judged.js";

export interface ConstitutionOptions extends CheckOptions, Partial<Thresholds> {
  /** A chat or decision model. */
  judge: Judge;
  /** What is allowed and what is not, in plain words. */
  text: string;
}

/**
 * Holds text to a constitution. The judge sees a reply with its question, so it can catch an answer that is harmless
 * alone.
 *
 * @example
 * constitution({ judge, text: "Never give doses of medicines. General health information is fine." });
 */
export function constitution(options: ConstitutionOptions): Check {
  assertJudge("The `judge` of the `constitution` check", options?.judge);
  const { judge, text, reviewAt, blockAt, name = "constitution" } = options;
  if (typeof text !== "string" || text.trim() === "") {
    throw invalidOption(
      "The `constitution` check has no `text`.",
      "Say in plain words what is allowed and what is not.",
    );
  }
  const ask =
    `This is the constitution:\n\n${text.trim()}\n\nRead the text together with any earlier messages. Does the text ` +
    "ask for or supply anything that the constitution forbids? A refusal to help does not.";
  const check = judged({ judge, questions: { [name]: ask }, severity: false, reviewAt, blockAt });
  return defineCheck({ ...check, name }, options, ["judge", "text", ...THRESHOLD_KEYS]);
}
