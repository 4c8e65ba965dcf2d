import { CHECK_OPTION_KEYS, type Check, type CheckLike, type CheckOptions } from "./check.js";
import { invalidOption } from "./errors.js";
import { assertKnownKeys, assertOneOf, assertPositive } from "./options.js";
import { FINDING_ACTIONS } from "./verdict.js";

/**
 * Finishes a check factory: refuses options that are neither common nor in `ownKeys`, and applies the common ones.
 *
 * @example
 * const shouting = (options: CheckOptions = {}) => defineCheck({ name: "shouting", run }, options);
 */
export function defineCheck(check: Check, options: CheckOptions = {}, ownKeys: readonly string[] = []): Check {
  assertKnownKeys(`The \`${check.name}\` check`, options, [...ownKeys, ...CHECK_OPTION_KEYS]);
  const given = CHECK_OPTION_KEYS.filter((key) => options[key] !== undefined).map((key) => [key, options[key]]);
  return toCheck({ ...check, ...Object.fromEntries(given) });
}

function toCheck(given: CheckLike): Check {
  const check = typeof given === "function" ? { name: given.name || "custom", run: given } : given;
  if (typeof check?.name !== "string" || typeof check.run !== "function") {
    throw invalidOption("A check must be a function, or have a `name` and a `run` function.", "Try `pii()`.");
  }
  assertOneOf(`The action of \`${check.name}\``, check.action, FINDING_ACTIONS);
  assertPositive(`The timeout of \`${check.name}\``, check.timeoutMs);
  return check;
}

/** Validates a list of checks as users give it. */
export function toChecks(owner: string, given: readonly CheckLike[]): Check[] {
  if (!Array.isArray(given)) throw invalidOption(`${owner} must be a list of checks.`, "Write `[]` for none.");
  return given.map(toCheck);
}
