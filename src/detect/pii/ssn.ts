import type { WrittenNumber } from "./number.js";

/** A US Social Security or taxpayer number: by its 3-2-4 grouping, or nine digits that the text calls one. */
export function isSsn(number: WrittenNumber): boolean {
  const { digits, written } = number;
  if (digits.length !== 9 || !/^\d{3}[ .-]{0,3}\d{2}[ .-]{0,3}\d{4}$/.test(written)) return false;
  const { context } = number;
  if (number.isReference) return context.isNear("ssn") && !number.isBare;
  if (context.isNear("ssn")) return true;
  return context.label !== "phone" && /^(?!000)\d{3}([ .-])(?!00)\d{2}\1(?!0000)\d{4}$/.test(written);
}
