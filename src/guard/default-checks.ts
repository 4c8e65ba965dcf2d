import { injection } from "../checks/injection.js";
import { leakingLinks } from "../checks/leaking-links.js";
import { length } from "../checks/length.js";
import { moderation } from "../checks/moderation.js";
import { pii } from "../checks/pii.js";
import { promptLeak } from "../checks/prompt-leak.js";
import type { Check } from "../core/check.js";
import { assertOneOf } from "../core/options.js";
import { STAGES, type Stage } from "../core/verdict.js";

// One instance for every stage, so that masking for the log runs it once.
const personalData = pii();

const DEFAULTS: Record<Stage, () => Check[]> = {
  input: () => [length({ max: 1_000_000 }), personalData, injection(), moderation()],
  document: () => [length({ max: 10_000_000 }), personalData, injection()],
  output: () => [personalData, moderation(), promptLeak(), leakingLinks()],
};

/**
 * The checks that a stage gets when it is left out.
 *
 * @example
 * createGuard({ input: [...defaultChecks("input"), sqlInjection()] });
 */
export function defaultChecks(stage: Stage): Check[] {
  assertOneOf("The stage", stage ?? null, STAGES);
  return DEFAULTS[stage]();
}
