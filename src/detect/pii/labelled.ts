import type { Context } from "./context.js";

/** Passport and account numbers have no shape of their own, so only a label gives them away. */
export function labelledKind(value: string, digitCount: number, context: Context): "passport" | "account" | undefined {
  // Decimals and round sums are amounts.
  if (/[./]|^\d{1,4}000$/.test(value)) return undefined;
  const { label } = context;
  const fitsPassport = value.length >= 6 && value.length <= 12;
  if (fitsPassport && (label === "passport" || (label === undefined && context.isNear("passport")))) return "passport";
  return (label === "account" || label === "iban") && digitCount >= 6 && digitCount <= 24 ? "account" : undefined;
}
