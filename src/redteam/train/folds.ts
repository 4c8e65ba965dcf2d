import { GuardError } from "../../core/errors.js";
import { seededRandom, shuffled } from "../../detect/classifier/random.js";
import type { Example } from "../eval/evaluate.js";

const FOLDS = 5;
const FEWEST_OF_A_LABEL = 2 * FOLDS;

/** Rows that share a group, or a text, in one list each. Apart, one would give away the other's answer. */
function families(rows: readonly Example[]): Example[][] {
  const parents = rows.map((_, index) => index);
  function rootOf(start: number): number {
    let index = start;
    while (parents[index] !== index) {
      parents[index] = parents[parents[index] as number] as number;
      index = parents[index] as number;
    }
    return index;
  }
  const firstWith = new Map<string, number>();
  for (const [index, { text, group }] of rows.entries()) {
    const keys = [`text ${text.toLowerCase().replace(/\s+/g, " ").trim()}`, ...(group ? [`group ${group}`] : [])];
    for (const key of keys) {
      if (!firstWith.has(key)) firstWith.set(key, index);
      parents[rootOf(index)] = rootOf(firstWith.get(key) as number);
    }
  }
  const byRoot = new Map<number, Example[]>();
  for (const [index, row] of rows.entries()) {
    const family = byRoot.get(rootOf(index)) ?? [];
    byRoot.set(rootOf(index), family);
    family.push(row);
  }
  return [...byRoot.values()];
}

function countLabels(rows: readonly Example[]): { flagged: number; passed: number } {
  const flagged = rows.filter(({ label }) => label).length;
  return { flagged, passed: rows.length - flagged };
}

/** Deals the rows into five parts with a like share of each label. A group stays in one part. */
export function dealFolds(rows: readonly Example[], seed: number): Example[][] {
  const all = countLabels(rows);
  if (Math.min(all.flagged, all.passed) < FEWEST_OF_A_LABEL) {
    throw new GuardError("INVALID_INPUT", {
      problem: `Training needs ${FEWEST_OF_A_LABEL} rows of each label, but has ${all.flagged} to flag and ${all.passed} to pass.`,
      nextStep: "Add rows; a few hundred of each work well.",
    });
  }
  const folds = Array.from({ length: FOLDS }, () => ({ families: [] as Example[][], flagged: 0, passed: 0 }));
  for (const family of shuffled(families(rows), seededRandom(seed)).sort((a, b) => b.length - a.length)) {
    const { flagged, passed } = countLabels(family);
    const crowding = (fold: typeof all): number =>
      (fold.flagged * flagged) / all.flagged ** 2 + (fold.passed * passed) / all.passed ** 2;
    const emptiest = folds.reduce((best, fold) => (crowding(fold) < crowding(best) ? fold : best));
    emptiest.families.push(family);
    emptiest.flagged += flagged;
    emptiest.passed += passed;
  }
  if (folds.some(({ flagged, passed }) => flagged === 0 || passed === 0)) {
    throw new GuardError("INVALID_INPUT", {
      problem: `The rows cannot be dealt into ${FOLDS} parts with both labels: too many share a group or a text.`,
      nextStep: "Use smaller groups, or add different rows.",
    });
  }
  // The largest group went to the first part, which the caller would otherwise always hold out.
  return folds.map(({ families }) => families.flat()).reverse();
}
