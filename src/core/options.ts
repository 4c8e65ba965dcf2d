import { invalidOption } from "./errors.js";
import { isRecord } from "./json.js";

/** Refuses unknown keys: a misspelt option must not quietly switch a protection off. */
export function assertKnownKeys(owner: string, options: unknown, known: readonly string[]): void {
  if (!isRecord(options)) throw invalidOption(`${owner} must be an object.`, `Its keys are ${known.join(", ")}.`);
  for (const key of Object.keys(options)) {
    if (!known.includes(key)) {
      throw invalidOption(`${owner} has no option \`${key}\`.`, `Its options are ${known.join(", ")}.`);
    }
  }
}

/** Passes when `value` is left out or one of `allowed`. */
export function assertOneOf(name: string, value: unknown, allowed: readonly unknown[]): void {
  if (value !== undefined && !allowed.includes(value)) {
    throw invalidOption(`${name} cannot be ${JSON.stringify(value)}.`, `Use one of ${allowed.join(", ")}.`);
  }
}

/** Passes when `value` is left out or a finite number above zero. */
export function assertPositive(name: string, value: unknown): void {
  if (value !== undefined && !isPositive(value)) {
    throw invalidOption(`${name} must be a finite number above zero.`, "Give a number, or leave it out.");
  }
}

export function isPositive(value: unknown): value is number {
  return typeof value === "number" && Number.isFinite(value) && value > 0;
}

export function isProbability(value: unknown): value is number {
  return typeof value === "number" && value >= 0 && value <= 1;
}
