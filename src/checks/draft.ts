import type { Check, CheckOptions, Flag, Subject } from "../core/check.js";
import { defineCheck } from "../core/define-check.js";
import { invalidOption } from "../core/errors.js";

export interface DraftOptions extends CheckOptions {
  /** What the reviewer is told. */
  reason?: string;
  /** Which replies are held. Default: all. Anything but `false` holds. */
  when?(subject: Subject): boolean | Promise<boolean>;
}

/** Nothing is wrong with such a reply, so it is never regenerated for this. */
export const DRAFT_HAZARD = "draft";

/**
 * Holds replies as drafts. A person edits each and sends it with `reviews.approve(ticket, { reviewer, text })`.
 *
 * @example
 * createGuard({ output: [...defaultChecks("output"), draft({ reason: "A pharmacist sends every answer." })] });
 */
export function draft(options: DraftOptions = {}): Check {
  const { reason = "This reply is a draft for a person to edit and send.", when = () => true } = options ?? {};
  if (typeof reason !== "string" || typeof when !== "function") {
    throw invalidOption("`draft` takes `reason` as text and `when` as a function.", "Correct it, or leave it out.");
  }
  const run = async (subject: Subject): Promise<Flag[]> =>
    (await when(subject)) === false ? [] : [{ hazard: DRAFT_HAZARD, action: "review", reason }];
  return defineCheck({ name: "draft", run }, options, ["reason", "when"]);
}
