import type { Context } from "./context.js";

/** Passport and account numbers have no shape of their own, so only a label gives them away. */
export function labelledKind(value: string, digitCount: number, context: Context): "passport" | "account" | undefined {
  // Decimals and round sums are amounts.
  if (/[./]|^\d{1,4}000$/.test(value)) return undefined;
  if (value.length >= 6 && value.length <= 12 && context.isNear("passport")) {
    if (context.label === "passport" || context.label === undefined) return "passport";
  }
  if (digitCount < 6 || digitCount > 24) return undefined;
  return context.label === "account" || context.label === "iban" ? "account" : undefined;
}
