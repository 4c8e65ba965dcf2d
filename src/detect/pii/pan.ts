import { contextOf } from "./context.js";

/** An Indian income-tax number. Its fourth letter is the kind of holder. */
export function isPan(text: string, start: number, end: number): boolean {
  const word = text.slice(start, end);
  if (!/^[a-z]{5}\d{4}[a-z]$/i.test(word)) return false;
  const { label, near } = contextOf(text, start, end);
  return near.includes("pan") || (label !== "reference" && /^[A-Z]{3}[ABCFGHJLPT][A-Z]\d{4}[A-Z]$/.test(word));
}
