import type { Check } from "../../src/core/check.js";
import { Screen } from "../../src/core/screen.js";
import type { Verdict } from "../../src/core/verdict.js";

/** The verdict of one check on a user's message. */
export async function screenText(check: Check, text: string): Promise<Verdict> {
  return (await new Screen([check]).run(text, { stage: "input" })).verdict;
}
