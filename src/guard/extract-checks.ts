import { withDeadline } from "../core/deadline.js";
import { invalidOption, messageOf } from "../core/errors.js";
import { assertKnownKeys, isProbability } from "../core/options.js";
import type { Reason } from "../review/ticket.js";

/** Why a person should look at one field. */
export interface FieldDoubt {
  field: string;
  reason: string;
  score?: number;
}

/** Looks at a value that already fits its schema. They are plain objects, so that `value` takes the schema's type. */
export type FieldCheck<T> = ReadConfidence<T> | Plausibility<T> | NamedFieldCheck<T>;

/** A check of your own. No doubts is a pass. */
export interface NamedFieldCheck<T> {
  name: string;
  run(value: T): readonly FieldDoubt[] | Promise<readonly FieldDoubt[]>;
}

/** Doubts each field that was hard to read, however sensible its value. A score that is missing is a doubt too. */
interface ReadConfidence<T> {
  /** How sure the reader, such as an OCR engine, was of each field, from 0 to 1. */
  confidence: Record<string, number | undefined> | ((value: T) => Record<string, number | undefined>);
  /** Default 0.9. */
  min?: number;
}

/**
 * Doubts a value that makes no sense, however clearly it was read.
 *
 * @example
 * { field: "tablets", require: "At most 8 tablets a day", that: (dose) => dose.tablets * dose.times <= 8 }
 */
interface Plausibility<T> {
  field: string;
  /** What must hold, in words for the reviewer. */
  require: string;
  /** Anything but `true` is a doubt. */
  that(value: T): boolean | Promise<boolean>;
}

const TIMEOUT_MS = 10_000;

function readConfidence<T>(options: ReadConfidence<T>): NamedFieldCheck<T> {
  assertKnownKeys("A confidence check", options, ["confidence", "min"]);
  const { confidence, min = 0.9 } = options;
  if (!isProbability(min)) {
    throw invalidOption("A confidence check needs a `min` from 0 to 1.", "Try 0.9.");
  }
  return {
    name: "read-confidence",
    run(value) {
      const given = Object.entries(typeof confidence === "function" ? confidence(value) : confidence);
      if (given.length === 0) return [{ field: "", reason: "No field has a read confidence." }];
      return given.flatMap(([field, score]): FieldDoubt[] => {
        if (!isProbability(score)) return [{ field, reason: `\`${field}\` has no read confidence from 0 to 1.` }];
        return score >= min ? [] : [{ field, score, reason: `\`${field}\` was read with a confidence below ${min}.` }];
      });
    },
  };
}

function plausibility<T>(options: Plausibility<T>): NamedFieldCheck<T> {
  assertKnownKeys("A plausibility check", options, ["field", "require", "that"]);
  const { field, require: rule, that } = options;
  if (typeof field !== "string" || typeof rule !== "string" || typeof that !== "function") {
    throw invalidOption(
      "A plausibility check needs a `field`, a `require` in words and a `that` function.",
      "Give all three.",
    );
  }
  return {
    name: "plausibility",
    run: async (value) => ((await that(value)) === true ? [] : [{ field, reason: `Not met: ${rule}` }]),
  };
}

/** Validates the checks as users give them. */
export function toFieldChecks<T>(given: readonly FieldCheck<T>[]): NamedFieldCheck<T>[] {
  return (Array.isArray(given) ? given : [undefined]).map((check) => {
    if (check?.confidence) return readConfidence(check);
    if (check?.require) return plausibility(check);
    if (typeof check?.run === "function" && typeof check.name === "string") return check;
    throw invalidOption(
      "`checks` must be a list of field checks.",
      "Each is `{ confidence }`, `{ field, require, that }` or `{ name, run }`.",
    );
  });
}

/** Runs every check, whatever the others say. One that fails is a reason too. */
export async function runFieldChecks<T>(checks: readonly NamedFieldCheck<T>[], value: T): Promise<Reason[]> {
  const reasons = checks.map(async (check): Promise<Reason[]> => {
    const from = { source: "check" as const, check: check.name };
    try {
      const doubts = await withDeadline(check.run(value), { what: "It", timeoutMs: TIMEOUT_MS });
      return doubts.map(({ field, reason, score }) => ({
        ...from,
        reason: String(reason),
        ...(field && { argument: field }),
        ...(score !== undefined && { score }),
      }));
    } catch (error) {
      return [{ ...from, hazard: "error", reason: `The check \`${check.name}\` failed. ${messageOf(error)}` }];
    }
  });
  return (await Promise.all(reasons)).flat();
}
