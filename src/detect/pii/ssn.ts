import type { WrittenNumber } from "./number.js";

/** A US Social Security or taxpayer number: by its 3-2-4 grouping, or nine digits that the text calls one. */
export function isSsn(number: WrittenNumber): boolean {
  const { digits, written } = number;
  if (digits.length !== 9 || !/^\d{3}[ .-]{0,3}\d{2}[ .-]{0,3}\d{4}$/.test(written)) return false;
  const { label, near } = number.context;
  if (number.isReference) return near.includes("ssn") && !number.isBare;
  if (near.includes("ssn")) return true;
  return label !== "phone" && /^(?!000)\d{3}([ .-])(?!00)\d{2}\1(?!0000)\d{4}$/.test(written);
}
