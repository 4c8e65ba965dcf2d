import type { Context } from "./context.js";

/** Passport and account numbers have no shape of their own, so only a label gives them away. */
export function labelledKind(
  value: string,
  digitCount: number,
  { label, near }: Context,
): "passport" | "account" | undefined {
  // Decimals and round sums are amounts.
  if (/[./]|^\d{1,4}000$/.test(value)) return undefined;
  const passport = label === "passport" || (label === undefined && near.includes("passport"));
  if (passport && value.length >= 6 && value.length <= 12) return "passport";
  return (label === "account" || label === "iban") && digitCount >= 6 && digitCount <= 24 ? "account" : undefined;
}
